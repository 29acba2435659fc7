import asyncio
import base64
import io

import pytest
from markdown_it import MarkdownIt
from PIL import Image

from bot.export import pictures, render, save_load
from bot.game.errors import Refused
from bot.game.settings import Settings
from bot.llm.queue.scheduler import Priority
from bot.media.options import Address, MediaOptions
from bot.narrator.request import Message, Request
from bot.table import privacy
from bot.table.facades.views import Views
from bot.table.moves import Moves
from tests.conftest import eventually
from tests.stories import CRYPT
from tests.support.table_fixture import ANN, BOB
from tests.table.campaigns.playing import first_adventure, sequel, take
from tests.table.campaigns.stories import FERRY, campaign_model

STORY = Request((Message("user", "Tell a story."),), 50)


@pytest.fixture
async def shared(table_fixture):
    """The narrator's KoboldCpp paints."""
    queue = table_fixture.services.queue
    queue.idle_work, queue.drafting = True, False
    await queue.server.connect()
    return table_fixture


@pytest.fixture
def apart(table_fixture, easel):
    table_fixture.services.media_options = MediaOptions(picture_server=Address(easel.url, model="brush"))
    return table_fixture


async def painted(table):
    """The numbers of the turns that have a picture, once nothing more is on its way."""
    await eventually(lambda: not table.media.is_busy)
    store = table.services.store
    return [(await store.games.turn(table.game.id, t)).number for t in await store.pictures.sizes(table.game.id)]


async def stored(fixture):
    return [game for (game,) in await fixture.services.store.database.read("SELECT game FROM pictures")]


async def test_each_new_scene_and_the_ending_get_one_picture_and_a_campaigns_book_has_them(apart, easel, script):
    script.answer = campaign_model()
    first = await apart.tables.open(FERRY.but(picture_style="linocut"), ANN.person, Settings(length="short"), seed="7")
    await first.begin(ANN)
    for option in ("1", "a1-0"):
        await painted(first)
        await take(first, option)
    assert await painted(first) == [0, 1, 2]
    table = await sequel(apart.tables, first)
    await painted(table)
    await take(table, "3")
    assert not table.turn.plan.new_scene
    assert await painted(table) == [0]
    assert [(body["model"], body["prompt"][:7]) for body in easel.pictures] == [("brush", "linocut")] * 4
    assert script.pictures == []

    save, plates = (
        await save_load.snapshot(table, table.game, table.scenario, ANN),
        await pictures.gather(table, table.game),
    )
    assert [len(each) for each in plates] == [3, 1]
    inline = f'<img src="data:image/jpeg;base64,{base64.b64encode(plates[1][1].data).decode()}" alt="An illustration'
    assert render.export(save, "book", plates).decode().count(inline) == 4
    assert MarkdownIt().render(render.export(save, "markdown", plates).decode()).count(inline) == 4
    spread = await pictures.gather(table, table.game, room=2 * len(plates[1][1].data))
    assert [len(each) for each in spread] == [1, 1]


@pytest.mark.parametrize("kind", ["koboldcpp", "openai"])
async def test_a_server_that_was_not_set_up_for_media_is_never_asked(table_fixture, script, kind):
    script.kind, script.has_media = kind, kind == "openai"
    table_fixture.services.queue.idle_work = True
    table = await table_fixture.start(voice="on")
    await table_fixture.play(table)
    assert not table.media.is_busy
    assert [call for call in script.calls if "images" in call or "audio" in call] == []
    assert not Views(table).allowed(ANN).picture
    assert not {"pictures", "voice"} & Views(table).settings().keys()
    with pytest.raises(Refused, match="nothing to paint with"):
        Moves(table, ANN).ask_for_a_picture()


async def test_a_picture_keeps_nothing_of_its_prompt_and_requests_are_rationed(shared, script):
    table = await shared.start(CRYPT, avoid="quokkas")
    for _ in range(3):
        picture = await Moves(table, ANN).ask_for_a_picture()
    assert "quokkas" in script.pictures[-1]["negative_prompt"]
    assert b"quokka" not in picture.data
    assert Image.open(io.BytesIO(picture.data)).format == "JPEG"
    assert await painted(table) == [0]
    with pytest.raises(Refused, match="Try again in"):
        Moves(table, ANN).ask_for_a_picture()
    with pytest.raises(Refused, match="seat"):
        Moves(table, BOB).ask_for_a_picture()


async def test_a_picture_waits_for_a_gap_in_every_tables_vote(shared, script):
    clock = [1000.0]
    shared.services.now = lambda: clock[0]
    slow = await shared.start(CRYPT.but(opening="The stair goes down a long way. " * 30))
    hasty = await shared.start(CRYPT, pictures="off")
    await eventually(lambda: shared.services.queue.can_lend)
    await asyncio.sleep(0.1)
    assert script.pictures == []
    await Moves(hasty, ANN).pause(True)
    assert await painted(slow) == [0]


async def test_a_picture_waits_for_the_queue_and_then_has_the_server_to_itself(shared, script, quick):
    queue = shared.services.queue
    script.hold()
    script.may_finish.clear()
    job = queue.submit(STORY, table=0, guild=0, priority=Priority.IDLE)
    table = await shared.start(CRYPT)
    await asyncio.sleep(0.1)
    assert script.pictures == []
    job.prioritise(Priority.SPARE)
    await eventually(lambda: script.pictures)
    assert (script.parked, job.done) == (0, False)
    script.release()
    live = queue.submit(STORY, table=0, guild=0, priority=Priority.LIVE)
    await asyncio.sleep(0.05)
    assert not (live.running or live.done)
    script.may_finish.set()
    assert all(await asyncio.gather(live.result(), job.result()))
    assert await painted(table) == [0]


async def test_an_empty_answer_is_reported_and_the_game_goes_on(shared, script, quick):
    script.fails = True
    table = await shared.start(CRYPT, voice="on")
    assert await Moves(table, ANN).ask_for_a_picture() == "No picture could be made. The server sent no picture."
    await eventually(lambda: script.clips)
    await shared.play(table)
    assert (await painted(table), len(script.pictures), table.media.take_clip()) == ([], 1, None)


@pytest.mark.parametrize("in_flight", [False, True])
@pytest.mark.parametrize("move", ["undo", "strike"])
async def test_a_picture_goes_with_its_scene(apart, easel, script, move, in_flight):
    table = await apart.start(CRYPT)
    await painted(table)
    await apart.play(table)
    if in_flight:
        easel.may_finish.clear()
    Moves(table, ANN).ask_for_a_picture()
    await eventually(lambda: len(easel.pictures) == 2)
    assert in_flight or await painted(table) == [0, 1]
    script.hold()
    await getattr(Moves(table, ANN), move)()
    easel.may_finish.set()
    assert await painted(table) == [0]


async def test_a_picture_is_painted_again_if_a_topic_is_added_meanwhile(apart, easel):
    easel.may_finish.clear()
    table = await apart.start(CRYPT.but(opening="A spider waits. The lamp burns."))
    await eventually(lambda: easel.pictures)
    await Moves(table, ANN).avoid("spiders")
    easel.may_finish.set()
    assert await painted(table) == [0]
    assert ["spider" in body["prompt"] for body in easel.pictures] == [True, False]
    assert "spider" not in (await table.media.picture(table.game.head)).alt


async def test_the_oldest_pictures_make_room(table_fixture):
    tables = [await table_fixture.start(pictures="off") for _ in range(3)]
    for table in tables:
        await table.services.store.pictures.keep(table.game.id, table.game.head, "", bytes(100), 250)
    assert sorted(await stored(table_fixture)) == [table.game.id for table in tables[1:]]


async def test_pictures_go_with_a_forgotten_players_own_game_and_with_a_guild(apart):
    private = await first_adventure(apart.tables, win=False)
    shared = await apart.tables.open(CRYPT, BOB.person, Settings(), guild=5, channel=6)
    await shared.begin(BOB)
    assert await painted(private)
    assert await painted(shared)
    await privacy.forget(apart.tables, ANN.person, apart.tables.discard)
    assert await stored(apart) == [shared.game.id]
    for day in (0, 31):
        apart.services.now = lambda day=day: day * 86400
        await privacy.follow_guilds(apart.tables, lambda guild: False, apart.tables.discard)
    assert await stored(apart) == []


async def test_the_lobby_says_when_scenes_are_sent_off_the_machine(table_fixture):
    table_fixture.services.media_options = MediaOptions(speech_server=Address("https://speech.example"))
    assert Views(await table_fixture.tables.open(CRYPT, ANN.person, Settings())).lobby().remote
