import asyncio
import itertools
import random
import time
from contextlib import AsyncExitStack

import pytest

from bot.game.game import Actor
from bot.game.person import Person
from bot.game.plot import Goal, Scene
from bot.game.scenario import Choice
from bot.game.settings import Settings
from bot.llm.client.server import ModelServer
from bot.llm.engine import embedded
from bot.llm.queue.scheduler import GpuQueue
from bot.narrator import block_prompt
from bot.store.store import Store
from bot.table import registry
from bot.table.facades.views import Views
from bot.table.moves import Moves
from bot.table.services import Services
from tests.conftest import eventually
from tests.scripted_server import Drop
from tests.stories import CLINIC, CRYPT, is_summary, reply
from tests.support.table_fixture import is_at_rest

pytestmark = pytest.mark.usefixtures("no_errors_logged")
ANN, BOB, CY, DEE = (Actor(Person(id=n, name=name)) for n, name in enumerate(("Ann", "Bob", "Cy", "Dee"), 1))
CARVINGS, WATER, ALTAR = (choice.text for choice in CRYPT.choices)
STAIR = Scene(goals=(Goal(text="Get down", obstacles=("Deep water", "A grille")),))
WRITTEN_OUT = CRYPT.but(scenes=(STAIR, *CRYPT.scenes[1:]))


def asked(body):
    return body["messages"][-1]["content"]


_CALLERS = random.Random(1)


def calls(count):
    """A long scene that repeats neither itself nor an earlier one."""
    return " ".join(f"Call {_CALLERS.getrandbits(64):016x}." for _ in range(count))


class DraftingFixture:
    def __init__(self, services, script):
        self.services, self.queue, self.script = services, services.queue, script
        self.tables = registry.Tables(services)
        self._channels = itertools.count(1)

    async def start(self, *players, scenario=CRYPT, **settings):
        channel, host = next(self._channels), players[0]
        table = await self.tables.open(scenario, host.person, Settings(**settings), channel=channel, seed="7")
        for player in players[1:]:
            await Moves(table, player).join()
        await table.begin(host)
        return table

    async def idle(self):
        """Until the tables have asked for all that they want, and the server has done it."""

        def resting():
            drafting = any(t._tasks.is_busy(job) for t in self.tables.by_id.values() for job in ("ruling", "drafts"))
            return not (drafting or self.queue._attempts)

        await eventually(resting)

    def written(self, since=0):
        """The action of each turn that the server was asked to write."""
        lines = (asked(body).splitlines() for body in self.script.requests[since:])
        return [
            next(line for line in each if line.startswith(("Attempt", "Action"))).partition(": ")[2] for each in lines
        ]


@pytest.fixture
async def open_drafting(tmp_path):
    async with AsyncExitStack() as stack:

        async def start(server, script=None):
            services = Services(await Store.open(tmp_path / "games.db"), GpuQueue(server))
            stack.push_async_callback(services.close)
            return DraftingFixture(services, script)

        yield start


@pytest.fixture
async def drafting(script, open_drafting):
    return await open_drafting(ModelServer(script.url), script)


async def vote(table, option, *players):
    for player in players:
        await Moves(table, player).vote(option)


async def told(table):
    await eventually(lambda: table.game.telling is None and is_at_rest(table.game))
    return table.turn


async def test_a_finished_draft_is_the_turn_and_nothing_of_it_shows_before(drafting):
    table = await drafting.start(ANN, BOB)
    await drafting.idle()
    assert sorted(drafting.written()) == sorted([CARVINGS, WATER, ALTAR])
    assert (table.streamed, table.turn_writer.job, table.turn.number) == ("", None, 0)
    assert await drafting.services.store.passages.holding(table.game.id, ["scene"], range(9), 9) == [[]]
    drafting.script.hold(0)
    await vote(table, "2", ANN, BOB)
    assert (await told(table)).narration.startswith(f"Scene {drafting.written().index(WATER) + 1}.")


async def test_a_draft_has_the_prompt_grammar_and_roll_of_the_live_turn(drafting):
    drafted = await drafting.start(ANN)
    await drafting.idle()
    draft = drafting.script.requests[drafting.written().index(ALTAR)]
    drafting.queue.idle_work = False
    live = await drafting.start(ANN)
    for table in (drafted, live):
        await vote(table, "3", ANN)
    assert (await told(drafted)).plan == (await told(live)).plan
    assert len(drafting.script.requests) == 4
    assert drafting.script.requests[-1] | {"genkey": ""} == draft | {"genkey": ""}


async def test_a_half_written_draft_streams_on(drafting):
    drafting.script.answer = lambda body: ["The altar cracks. ", reply("It falls.")]
    drafting.script.hold()
    table = await drafting.start(ANN, BOB)
    await vote(table, "3", ANN)
    await eventually(lambda: drafting.script.parked and drafting.written()[-1] == ALTAR)
    assert table.streamed == ""
    await vote(table, "3", BOB)
    await eventually(lambda: "The altar cracks." in table.streamed)
    drafting.queue.idle_work = False
    drafting.script.release()
    assert (await told(table)).narration == "The altar cracks. It falls."
    assert drafting.written().count(ALTAR) == 1


async def test_the_leader_is_written_first_and_lost_causes_not_at_all(drafting):
    drafting.queue.drafting = False
    table = await drafting.start(ANN, BOB, CY, DEE)
    await vote(table, "1", ANN)
    await vote(table, "3", BOB)
    await drafting.idle()
    drafting.queue.drafting = True
    await vote(table, "3", CY)
    await drafting.idle()
    assert drafting.written() == [ALTAR, CARVINGS]


async def test_a_new_leader_interrupts_the_draft_of_the_old(drafting):
    drafting.script.hold()
    table = await drafting.start(ANN, BOB, CY, DEE)
    await vote(table, "1", ANN)
    await eventually(lambda: drafting.script.parked and drafting.written()[-1] == CARVINGS)
    await vote(table, "2", BOB, CY)
    await eventually(lambda: drafting.written()[-1] == WATER)


async def test_a_written_action_is_drafted_once_it_is_ruled_and_with_that_ruling(drafting):
    table = await drafting.start(ANN, BOB)
    await drafting.idle()
    drafting.script.rule = lambda body: ["For: Get down the stair", " | bold | charm"]
    drafting.script.hold()
    await Moves(table, ANN).write_in("Sing to the sea")
    await eventually(lambda: drafting.script.parked and not table._tasks.is_busy("drafts"))
    waiting = [job.request.messages[-1].content for job in drafting.queue._idle]
    assert len(drafting.script.requests) == 3 and not any("Sing" in text for text in waiting)
    drafting.script.release()
    await drafting.idle()
    assert drafting.written(3) == ['"Sing to the sea"']
    drafting.script.hold(0)
    await vote(table, "w1", BOB)
    turn = await told(table)
    assert turn.narration.startswith("Scene 4.") and turn.plan.acts[0].option.ruling.risk == "bold"


async def test_an_impossible_action_is_not_drafted(drafting):
    table = await drafting.start(ANN, BOB)
    await drafting.idle()
    drafting.script.rule = lambda body: "Means: impossible powers"
    await Moves(table, ANN).write_in("Eat the moon")
    await drafting.idle()
    assert table.game.ballot.option("w1").is_impossible and '"Eat the moon"' not in drafting.written()


async def test_a_written_action_is_drafted_and_so_is_its_rewording(drafting):
    table = await drafting.start(ANN, BOB)
    await drafting.idle()
    for action in ("Sing to the sea", "Bribe the eel"):
        await Moves(table, ANN).write_in(action)
        await drafting.idle()
        assert drafting.written()[-1] == f'"{action}"'
    drafts = len(drafting.script.requests)
    drafting.script.hold(0)
    await vote(table, "w1", BOB)
    assert (await told(table)).narration.startswith(f"Scene {drafts}.")


@pytest.mark.parametrize(
    ("change", "sign"),
    [
        (lambda table: Moves(table, BOB).say("Mind the step"), "Mind the step"),
        (lambda table: Moves(table, BOB).avoid("spiders"), "spiders"),
        (lambda table: Moves(table, ANN).remember("Oswin is left-handed"), "left-handed"),
        (lambda table: table.correct(ANN, table.game.head, "The door stays shut."), "stays shut"),
    ],
)
async def test_drafts_are_written_again_when_what_they_rest_on_changes(drafting, change, sign):
    table = await drafting.start(ANN, BOB)
    await drafting.idle()
    await change(table)
    await drafting.idle()
    assert [sign in str(body["messages"]) for body in drafting.script.requests] == [False] * 3 + [True] * 3
    drafting.script.hold(0)
    await vote(table, "1", ANN, BOB)
    assert (await told(table)).narration.startswith(f"Scene {drafting.written(3).index(CARVINGS) + 4}.")


async def test_a_retold_turn_is_not_its_draft_again(drafting):
    table = await drafting.start(ANN)
    await drafting.idle()
    await vote(table, "1", ANN)
    first = await told(table)
    await Moves(table, ANN).retry()
    second = await told(table)
    assert second.plan == first.plan and second.narration != first.narration


async def test_another_model_does_not_inherit_the_drafts(drafting):
    table = await drafting.start(ANN)
    await drafting.idle()
    drafting.script.model, drafting.script.context = "grander", 8193
    drafting.script.replies.append(reply("A grander telling."))
    await vote(table, "1", ANN)
    assert (await told(table)).narration == "A grander telling."


@pytest.mark.parametrize("failure", [Drop("Half"), "[ACTIONS]"])
async def test_a_draft_that_failed_is_left_to_the_live_turn(drafting, failure):
    drafting.script.replies.extend([failure] * 3)
    table = await drafting.start(ANN)
    await drafting.idle()
    await vote(table, "1", ANN)
    assert (await told(table)).narration.startswith("Scene 1.")


async def test_a_vote_costs_the_server_nothing_once_the_drafts_are_written(drafting):
    table = await drafting.start(ANN, BOB)
    await drafting.idle()
    drafting.script.calls.clear()
    for option in "1232":
        await vote(table, option, ANN)
        await drafting.idle()
    assert drafting.script.calls == []


async def test_a_larger_table_drafts_an_option_once_and_only_when_it_has_a_vote(drafting):
    table = await drafting.start(ANN, BOB, CY, DEE)
    await drafting.idle()
    assert drafting.written() == []
    for player, option in ((ANN, "1"), (BOB, "2"), (ANN, "2"), (CY, "1")):
        await vote(table, option, player)
        await drafting.idle()
    assert drafting.written() == [CARVINGS, WATER]


async def test_nothing_is_done_ahead_when_switched_off_or_paid_for(drafting, open_drafting):
    drafting.queue.idle_work = False
    drafting.script.kind = "openai"
    paid = await open_drafting(ModelServer(drafting.script.url), drafting.script)
    paid.queue.server._http.public = True
    for each in (drafting, paid):
        await vote(await each.start(ANN, BOB), "1", ANN)
        await each.idle()
        await each.tables.by_id.popitem()[1].change(lambda game: game.but(status="ended"))
    assert drafting.script.requests == drafting.script.warmups == []


async def test_with_drafts_off_the_leading_prompt_is_read_ahead(drafting):
    drafting.queue.drafting = False
    table = await drafting.start(ANN, BOB, scenario=WRITTEN_OUT)
    await vote(table, "2", ANN)
    await drafting.idle()
    assert drafting.script.requests == []
    warmed = drafting.script.warmups[-1]
    await vote(table, "2", BOB)
    await told(table)
    assert drafting.script.requests[0]["messages"] == warmed["messages"]


async def test_when_everyone_acts_the_story_is_read_ahead_but_not_written(drafting):
    table = await drafting.start(ANN, BOB, mode="everyone")
    await vote(table, "2", ANN)
    await drafting.idle()
    assert drafting.script.requests == [] and WATER in asked(drafting.script.warmups[-1])


async def test_a_chapter_leaves_the_story_cached(drafting):
    drafting.queue.drafting = False
    table = await drafting.start(ANN, BOB, scenario=CLINIC, length="endless")
    while not any(map(is_summary, drafting.script.requests)):
        await vote(table, "1", ANN, BOB)
        await told(table)
        await drafting.idle()
    await vote(table, "2", ANN)
    await drafting.idle()
    read = drafting.script.tokens_read
    drafting.queue.idle_work = False
    drafting.script.replies.append(reply('"Next, please," the nurse says to you.'))
    await vote(table, "2", BOB)
    await told(table)
    assert drafting.script.tokens_read - read < 5


async def test_a_paused_table_stops_its_drafts(drafting):
    drafting.script.hold()
    table = await drafting.start(ANN, BOB)
    await eventually(lambda: drafting.script.requests)
    await Moves(table, ANN).pause(True)
    await drafting.idle()
    assert len(drafting.script.requests) == 1 and drafting.script.aborts


async def test_a_dormant_table_lets_go_of_its_drafts(drafting, monkeypatch):
    monkeypatch.setattr(registry, "BEAT_SECONDS", 0.01)
    await drafting.tables.reopen()
    table = await drafting.start(ANN)
    await drafting.idle()
    drafting.services.now = lambda: time.time() + 86400
    await eventually(lambda: table.turn_writer.context_builder.revision)
    await vote(table, "1", ANN)
    assert (await told(table)).narration.startswith("Scene 4.")


async def test_a_live_turn_interrupts_another_tables_draft_and_those_behind_see_their_place(drafting):
    tables = [await drafting.start(ANN) for _ in range(3)]
    await drafting.idle()
    drafting.script.hold()
    await drafting.start(BOB)
    await eventually(lambda: drafting.script.parked)
    for table in tables:
        await Moves(table, ANN).say("Hush")
        await vote(table, "1", ANN)
        await eventually(lambda table=table: table.turn_writer.job)
    await eventually(lambda: tables[0].turn_writer.job.text)
    assert [Views(table).telling().waiting for table in tables[1:]] == [
        f"Waiting for the narrator: {place} ahead of you, about 5 s." for place in (1, 2)
    ]


async def test_llama_cpp_writes_for_several_tables_at_once(small_model, open_drafting, monkeypatch):
    monkeypatch.setattr("bot.narrator.prompt.reply_tokens", lambda *_: block_prompt.BLOCK_TOKENS + 70)
    drafting = await open_drafting(ModelServer(*embedded.start_engine(small_model, 4096, parallel=2)))
    desk = Scene(location="The desk", goals=(Goal(text="Get through the morning", obstacles=("A phone", "A queue")),))
    scenario = CLINIC.but(choices=(Choice(text="Answer the phone"),), scenes=(desk,))
    tables = [await drafting.start(ANN, BOB, scenario=scenario, reply="brief", length="short") for _ in range(2)]
    await eventually(lambda: sum(bool(job.text and job.request.reserve) for job in drafting.queue._attempts) == 2, 60)
    drafts = set(drafting.queue._attempts)
    adopted = set()
    for table in tables:
        table.watchers.append(lambda table: adopted.add(table.turn_writer.job))
    await asyncio.gather(*(vote(table, "1", ANN, BOB) for table in tables))
    assert all(await asyncio.gather(*(draft.result() for draft in drafts)))
    await eventually(lambda: drafts <= adopted)


async def test_only_the_tables_played_last_keep_their_drafts(drafting, monkeypatch):
    monkeypatch.setattr("bot.table.services._READY_TABLES", 1)
    monkeypatch.setattr("bot.table.services._READY_FOR_A_REQUEST", 0)
    first = await drafting.start(ANN)
    await drafting.idle()
    second = await drafting.start(BOB)
    await drafting.idle()
    drafting.script.answer = lambda body: reply("Written afresh.")
    for table, player in ((second, BOB), (first, ANN)):
        await vote(table, "1", player)
    assert [(await told(table)).narration == "Written afresh." for table in (first, second)] == [True, False]


async def test_history_shortens_as_tables_crowd_the_server(drafting):
    drafting.script.slots, drafting.queue.idle_work = 3, False
    drafting.script.answer = lambda body: reply(calls(80))
    table = await drafting.start(ANN, scenario=CLINIC, length="endless")
    for _ in range(10):
        await Moves(table, ANN).write_in("Wait")
        await told(table)
    quoted = []
    for other in range(100, 104):
        table.turn_writer.release_caches()
        quoted.append(len((await table.turn_writer.context_builder.past(table.game, table.turn)).turns))
        drafting.services.tables_beside(other)
    assert 10 == quoted[0] == quoted[1] > quoted[2] > quoted[3]


async def test_a_busy_server_closes_a_chapter_before_its_turns_leave_the_cache(drafting, monkeypatch):
    monkeypatch.setattr(drafting.queue, "_next_idle", lambda: None)
    drafting.script.slots, drafting.queue.idle_work = 3, False
    drafting.script.answer = lambda body: reply(calls(90))
    table = await drafting.start(ANN, scenario=CLINIC, length="endless")
    drafting.services.tables_beside(100)
    while table.turn.window == 1:
        await Moves(table, ANN).write_in("Wait")
        await told(table)
        await asyncio.sleep(0)
        await eventually(
            lambda: any(not job.done for job in drafting.queue._idle) or not table._tasks.is_busy("chapters")
        )
    [(turn, summary)] = (pair for pair in itertools.pairwise(drafting.script.requests) if is_summary(pair[1]))
    assert summary["messages"][:-3] == turn["messages"][:-1]


async def test_long_shots_are_not_prepared_while_the_server_is_backed_up(drafting):
    drafting.script.hold(0)
    for _ in range(4):
        await vote(table := await drafting.start(ANN), "1", ANN)
        await eventually(lambda table=table: table.turn_writer.job or table.turn_writer.preparing)
    table = await drafting.start(ANN, BOB, scenario=WRITTEN_OUT)
    await vote(table, "2", ANN)
    await eventually(lambda: not table._tasks.is_busy("drafts"))
    [job] = (job for job in drafting.queue._idle if job.table == table.game.id)
    assert WATER in job.request.messages[-1].content
