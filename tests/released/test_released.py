"""What each release stored opens whole and plays on. Its `seen.json` is what that release itself showed of it."""

import asyncio
import json
import re
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from bot.export import save_load
from bot.export.save_format import read_save
from bot.game.course.course import Course
from bot.game.game import Actor
from bot.game.person import Person
from bot.game.play import voting
from bot.game.rules import fights
from bot.game.settings import Settings
from bot.library.catalog import Catalog
from bot.library.guild_library import GuildLibrary
from bot.library.parsing.scenario_file import read_scenario
from bot.llm.client.server import ModelServer
from bot.llm.queue.scheduler import GpuQueue
from bot.store.store import Store
from bot.table.campaigns import CampaignMoves, open_sequel
from bot.table.facades.generation import Editor, ScenarioGeneration, scenario_of
from bot.table.facades.views import Views
from bot.table.free_moves import FreeMoves
from bot.table.moves import Moves
from bot.table.registry import Tables
from bot.table.services import Services
from tests.released import seen
from tests.table.campaigns.stories import campaign_model

GUILD, FREE_CHANNEL, STOPPED_AT = 900, 200, 1_750_000_000
ANN, ZOE = Actor(Person(id=1, name="Ann")), Actor(Person(id=3, name="Zoë 🎲"))


FAULTS = {
    # Spending one took a chamber off the gun.
    "decided": {"five shooter": "six shooter"},
    # What the host had just added for heroes with no seat in the loaded game went into the pack.
    "market.save": {', "4 × chalk", "one tonic", "eleven': ', "eleven', ", 4 × chalk, one tonic": ""},
    # A gift to such a hero came back.
    "campaign.save": {
        '"6 × torch", "3 tonics", "four candles"]': '"4 × torch", "3 tonics", "four candles"]',
        "ten coins, 6 × torch": "ten coins, 4 × torch",
    },
}


class Release(NamedTuple):
    folder: Path
    seen: dict

    @classmethod
    def named(cls, name):
        folder = Path(__file__).parent / name
        return cls(folder, json.loads((folder / "seen.json").read_text("utf-8")))

    def put_right(self, part, name):
        """What it showed, less its faults."""
        shown = json.dumps(self.seen[part][name], ensure_ascii=False)
        for wrong, right in FAULTS.get(name, {}).items():
            shown = shown.replace(wrong, right)
        return json.loads(shown)

    def read(self, name):
        return (self.folder / name).read_bytes()


def assert_same_cards(now, then):
    """Goals are sized afresh, which may bring the party nearer the end, and never further from it."""
    for new, old in zip(now.get("cards", []), then.get("cards", []), strict=True):
        assert new["gauges"].pop("progress", 0) >= old["gauges"].pop("progress", 0)
    for new, old in zip(now.pop("goals", []), then.pop("goals", []), strict=True):
        assert new[0] == old[0] and new[2] - new[1] <= old[2] - old[1]
    for option in [*now.get("ballot", []), *then.get("ballot", [])]:
        option[1] = re.findall(r"\d+%", option[1])
    assert now == then


FIRST, SECOND = RELEASES = Release.named("0.1.0"), Release.named("0015a3c")


def of(*releases):
    return pytest.mark.parametrize("release", releases, ids=lambda release: release.folder.name)


def each(part, only=None):
    """Every entry that any release has in that part of its `seen.json`."""
    cases = [
        pytest.param(release, name, id=f"{release.folder.name} {name}")
        for release in RELEASES
        for name in release.seen.get(part, ())
        if only is None or name in only
    ]
    return pytest.mark.parametrize(("release", "name"), cases)


@pytest.fixture
async def tables(release, tmp_path, script, no_errors_logged):
    database = shutil.copyfile(release.folder / "hearthtale.db", tmp_path / "hearthtale.db")
    services = Services(await Store.open(database), GpuQueue(ModelServer(script.url)), now=lambda: STOPPED_AT)
    services.queue.idle_work = False
    await services.store.database.read("PRAGMA synchronous = OFF")
    yield Tables(services)
    await services.close()


async def told(table):
    await asyncio.wait_for(table.until(lambda game: game.telling is None or game.telling.error), 60)
    assert table.game.telling is None
    return await seen.of_game(table.services.store, table.game.id)


async def vote_for(table, option):
    head = table.game.head
    for seat in table.game.active:
        if table.game.head == head and not table.game.telling:
            await Moves(table, Actor(seat.player)).vote(option.id)


async def play_to_an_ending(table, story=()):
    for _ in range(60):
        if (now := await told(table))["ending"]:
            break
        threats = fights.threats(Course(table.scenario, table.game.settings), table.turn.state)
        await vote_for(table, table.game.ballot.options[any(each.kind == "heavy" for each in threats)])
    assert now["status"] == "ended"
    # Any fight can end in the rules' own defeat.
    assert (
        now["ending"] in ["The Last to Fall", *(each.title for each in table.scenario.endings)]
        or not table.scenario.endings
    )
    assert now["story"][: len(story)] == list(story)
    assert len(now["story"]) > len(story)


async def reopened(tables, release, name):
    await tables.reopen()
    return tables.at(release.seen["games"][name]["channel"])


@each("games")
async def test_a_stored_game_shows_what_it_showed(tables, release, name):
    assert await seen.of_game(tables.services.store, release.seen["ids"][name]) == release.seen["games"][name]


@each("games", only=["mid-vote", "decided", "no dice", "sequel"])
async def test_a_running_game_plays_on_to_an_ending(tables, release, name):
    await play_to_an_ending(await reopened(tables, release, name), release.seen["games"][name]["story"])


@of(*RELEASES)
async def test_a_lobby_begins_and_plays_to_an_ending(tables, release):
    table = await reopened(tables, release, "lobby")
    await Moves(table, ANN).begin()
    await play_to_an_ending(table)


@of(*RELEASES)
async def test_a_shelved_game_is_picked_up_and_played_to_an_ending(tables, release):
    table = await tables.pick_up(release.seen["ids"]["shelved"], ANN, FREE_CHANNEL)
    await play_to_an_ending(table, release.seen["games"]["shelved"]["story"])


@of(*RELEASES)
async def test_a_finale_is_undone_and_reached_again(tables, release):
    was = release.seen["games"]["finished"]
    async with tables.after_the_finale(release.seen["ids"]["finished"], was["channel"]) as table:
        await Moves(table, ANN).undo()
    await play_to_an_ending(table, was["story"][:-1])


@of(*RELEASES)
async def test_a_decided_turn_is_told_with_the_roll_that_it_had(tables, release):
    was, now = release.seen["games"]["decided"], await told(await reopened(tables, release, "decided"))
    assert now["story"][:-1] == was["story"]
    assert [deed[1:3] for deed in now["story"][-1]["deeds"]] == was["decided"]


@of(FIRST)
async def test_an_open_vote_closes_with_its_votes_speech_and_memory(tables, release, script):
    was, table = release.seen["games"]["mid-vote"], await reopened(tables, release, "mid-vote")
    await Moves(table, ZOE).write_in(written := "Lash the rope to the bell and swing across")
    await table.until(lambda game: not voting.awaits_a_ruling(game.ballot))
    turn = (await told(table))["story"][-1]
    assert ([deed[1] for deed in turn["deeds"]], turn["said"]) == ([written], was["said"])
    [prompt] = [text for body in script.requests if written in (text := str(body["messages"]))][:1]
    assert [text in prompt for text, _ in was["facts"]] == [pinned for _, pinned in was["facts"]]


@of(*RELEASES)
async def test_every_turn_of_a_stored_game_can_be_undone(tables, release):
    story, table = release.seen["games"]["mid-vote"]["story"], await reopened(tables, release, "mid-vote")
    while Views(table).allowed(ANN).uncorrect:
        await Moves(table, ANN).undo()
    for left in range(len(story) - 1, 0, -1):
        await Moves(table, ANN).undo()
        assert (await told(table))["story"] == story[:left]


@of(*RELEASES)
async def test_a_servers_upload_rules_and_cards_are_kept(tables, release, tmp_path):
    store = tables.services.store
    [name] = await store.scenarios.uploads(GUILD)
    upload = await GuildLibrary(Catalog(tmp_path), store.scenarios).open(GUILD, name)
    assert seen.of_scenario(upload) == release.seen["scenarios"]["upload.json"]
    assert (await store.guilds.rules())[GUILD].start == (77,)
    assert [(post.channel, post.messages) for post in await store.posts.owed(release.seen["ids"]["mid-vote"])] == [
        (101, [5001])
    ]


@each("saves")
async def test_a_save_opens_whole_and_plays_to_an_ending(tables, release, name):
    table = await save_load.load(tables, read_save(release.read(name)), ANN, seed="1")
    now = await seen.of_game(tables.services.store, table.game.id)
    # A wounded party is now offered a rest.
    now["options"] = now["options"] and [each for each in now["options"] if not each[0].startswith("Rest, and")]
    assert now == release.seen["saves"][name]
    await play_to_an_ending(table, release.seen["saves"][name]["story"])


@each("scenarios")
async def test_a_scenario_opens_whole_and_plays_to_an_ending(tables, release, name):
    scenario = read_scenario(release.read(name))
    assert seen.of_scenario(scenario) == release.seen["scenarios"][name]
    table = await tables.open(scenario, ANN.person, Settings(length="short"), seed="1")
    await Moves(table, ANN).begin()
    await play_to_an_ending(table)


@each("cards")
async def test_a_stored_game_has_the_cards_and_sheets_that_it_had(tables, release, name, script):
    script.hold(0)
    table = await tables.as_it_was(release.seen["ids"][name])
    assert_same_cards(await seen.of_cards(table), release.put_right("cards", name))
    assert seen.of_sheets(table) == release.put_right("sheets", name)


@each("cards of saves")
async def test_a_save_has_the_cards_that_it_had(tables, release, name):
    table = await save_load.load(tables, read_save(release.read(name)), ANN, seed="1")
    assert_same_cards(await seen.of_cards(table), release.put_right("cards of saves", name))


@each("party after")
async def test_a_stored_ruling_spends_or_gives_what_it_would_have(tables, release, name):
    table = await reopened(tables, release, "mid-vote")
    await vote_for(table, next(option for option in table.game.ballot.options if option.text == name))
    assert (await told(table))["story"][-1]["said"] == release.seen["games"]["mid-vote"]["said"]
    assert (await seen.of_cards(table))["party"] == release.seen["party after"][name]


@of(SECOND)
async def test_the_corrections_on_an_open_vote_can_be_undone(tables, release):
    table, was = await reopened(tables, release, "mid-vote"), release.seen["cards"]["mid-vote"]["cards"]
    by_the_host = [line for line in was[-1]["asides"] if line.startswith(("Corrected by Ann", "Ann sent"))]
    for _ in by_the_host:
        await FreeMoves(Moves(table, ANN)).undo_correction()
    card = (await seen.of_cards(table))["cards"][-1]
    assert not set(by_the_host) & set(card["asides"])
    assert card["location"] == "The gallery"


@of(SECOND)
async def test_a_sequels_vote_closes_and_the_sequel_plays_to_an_ending(tables, release, script):
    script.answer = campaign_model()
    table = await reopened(tables, release, "sequel's vote")
    await CampaignMoves(Moves(table, ZOE)).vote("1")
    await asyncio.wait_for(table.until(lambda game: game.interlude is None), 60)
    await Moves(table, ANN).begin()
    assert (await seen.of_cards(table))["cards"][0]["carried"] == release.seen["cards"]["before the vote"]["cards"][-1][
        "carried"
    ]
    await play_to_an_ending(table)


@of(*RELEASES)
async def test_a_finished_game_can_have_a_sequel(tables, release, script):
    script.answer = campaign_model()
    table = await open_sequel(
        tables, *await tables.services.store.games.load(release.seen["ids"]["finished"]), ANN, FREE_CHANNEL
    )
    await asyncio.wait_for(table.until(lambda game: game.interlude.stage == "voting"), 60)
    assert (await seen.of_cards(table))["campaign"][:2] == [release.seen["games"]["finished"]["title"], 2]


@of(SECOND)
async def test_a_campaigns_save_has_the_adventure_before_it(tables, release):
    table = await save_load.load(tables, read_save(release.read("campaign.save")), ANN, seed="1")
    [earlier] = table.game.campaign.earlier
    story = (await seen.of_game(tables.services.store, earlier))["story"]
    assert story == release.seen["games"]["before the sequel"]["story"]


@of(SECOND)
async def test_a_draft_opens_whole_and_plays_to_an_ending(tables, release):
    [draft] = await ScenarioGeneration(tables).drafts(Editor(ANN.person.id, GUILD, FREE_CHANNEL))
    assert seen.of_draft(draft) == release.seen["draft"]
    table = await tables.open(scenario_of(draft), ANN.person, Settings(length="short"), seed="1")
    await Moves(table, ANN).begin()
    await play_to_an_ending(table)
