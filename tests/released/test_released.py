"""What release 0.1.0 stored opens whole and plays on. `seen.json` is what that release itself showed of it."""

import asyncio
import json
import shutil
from pathlib import Path

import pytest

from bot.export import save_load
from bot.export.save_format import read_save
from bot.game.game import Actor
from bot.game.play import voting
from bot.game.settings import Settings
from bot.game.turn import Person
from bot.library.catalog import Catalog
from bot.library.guild_library import GuildLibrary
from bot.library.parsing.scenario_file import read_scenario
from bot.llm.client.server import ModelServer
from bot.llm.queue.scheduler import GpuQueue
from bot.store.store import Store
from bot.table.moves import Moves
from bot.table.registry import Tables
from bot.table.services import Services
from tests.released import seen

FILES = Path(__file__).parent / "0.1.0"
SEEN = json.loads((FILES / "seen.json").read_text("utf-8"))
GUILD, FREE_CHANNEL = 900, 200
ANN, ZOE = Actor(Person(id=1, name="Ann")), Actor(Person(id=3, name="Zoë 🎲"))


@pytest.fixture
async def tables(tmp_path, script, no_errors_logged):
    database = shutil.copyfile(FILES / "hearthtale.db", tmp_path / "hearthtale.db")
    services = Services(await Store.open(database), GpuQueue(ModelServer(script.url)))
    services.queue.idle_work = False
    await services.store.database.read("PRAGMA synchronous = OFF")
    yield Tables(services)
    await services.close()


async def told(table):
    await asyncio.wait_for(table.until(lambda game: game.telling is None or game.telling.error), 60)
    assert table.game.telling is None
    return await seen.of_game(table.services.store, table.game.id)


async def play_to_an_ending(table, story=()):
    for _ in range(60):
        if (now := await told(table))["ending"]:
            break
        head, option = table.game.head, table.game.ballot.options[0].id
        for seat in table.game.active:
            if table.game.head == head and not table.game.telling:
                await Moves(table, Actor(seat.player)).vote(option)
    assert now["status"] == "ended"
    assert now["ending"] in [ending.title for ending in table.scenario.endings] or not table.scenario.endings
    assert now["story"][: len(story)] == list(story)
    assert len(now["story"]) > len(story)


async def reopened(tables, name):
    await tables.reopen()
    return tables.at(SEEN["games"][name]["channel"])


@pytest.mark.parametrize("name", SEEN["games"])
async def test_a_stored_game_shows_what_it_showed(tables, name):
    assert await seen.of_game(tables.services.store, SEEN["ids"][name]) == SEEN["games"][name]


@pytest.mark.parametrize("name", ["mid-vote", "decided", "no dice"])
async def test_a_running_game_plays_on_to_an_ending(tables, name):
    await play_to_an_ending(await reopened(tables, name), SEEN["games"][name]["story"])


async def test_a_lobby_begins_and_plays_to_an_ending(tables):
    table = await reopened(tables, "lobby")
    await Moves(table, ANN).begin()
    await play_to_an_ending(table)


async def test_a_shelved_game_is_picked_up_and_played_to_an_ending(tables):
    table = await tables.pick_up(SEEN["ids"]["shelved"], ANN, FREE_CHANNEL)
    await play_to_an_ending(table, SEEN["games"]["shelved"]["story"])


async def test_a_finale_is_undone_and_reached_again(tables):
    was = SEEN["games"]["finished"]
    async with tables.after_the_finale(SEEN["ids"]["finished"], was["channel"]) as table:
        await Moves(table, ANN).undo()
    await play_to_an_ending(table, was["story"][:-1])


async def test_a_decided_turn_is_told_with_the_roll_that_it_had(tables):
    was, now = SEEN["games"]["decided"], await told(await reopened(tables, "decided"))
    assert now["story"][:-1] == was["story"]
    assert [deed[1:3] for deed in now["story"][-1]["deeds"]] == was["decided"]


async def test_an_open_vote_closes_with_its_votes_speech_and_memory(tables, script):
    was, table = SEEN["games"]["mid-vote"], await reopened(tables, "mid-vote")
    await Moves(table, ZOE).write_in(written := "Lash the rope to the bell and swing across")
    await table.until(lambda game: not voting.awaits_a_ruling(game.ballot))
    turn = (await told(table))["story"][-1]
    assert ([deed[1] for deed in turn["deeds"]], turn["said"]) == ([written], was["said"])
    [prompt] = [text for body in script.requests if written in (text := str(body["messages"]))][:1]
    assert [text in prompt for text, _ in was["facts"]] == [pinned for _, pinned in was["facts"]]


async def test_every_turn_of_a_stored_game_can_be_undone(tables):
    story, table = SEEN["games"]["mid-vote"]["story"], await reopened(tables, "mid-vote")
    for left in range(len(story) - 1, 0, -1):
        await Moves(table, ANN).undo()
        assert (await told(table))["story"] == story[:left]


async def test_a_servers_upload_rules_and_cards_are_kept(tables, tmp_path):
    store = tables.services.store
    upload = await GuildLibrary(Catalog(tmp_path), store.scenarios).open(GUILD, "the-crypt")
    assert seen.of_scenario(upload) == SEEN["scenarios"]["upload.json"]
    assert (await store.guilds.rules())[GUILD].start == (77,)
    assert [(post.channel, post.messages) for post in await store.posts.owed(SEEN["ids"]["mid-vote"])] == [
        (101, [5001])
    ]


@pytest.mark.parametrize("name", SEEN["saves"])
async def test_a_save_opens_whole_and_plays_to_an_ending(tables, name):
    table = await save_load.load(tables, read_save((FILES / name).read_bytes()), ANN, seed="1")
    assert await seen.of_game(tables.services.store, table.game.id) == SEEN["saves"][name]
    await play_to_an_ending(table, SEEN["saves"][name]["story"])


@pytest.mark.parametrize("name", SEEN["scenarios"])
async def test_a_scenario_opens_whole_and_plays_to_an_ending(tables, name):
    scenario = read_scenario((FILES / name).read_bytes())
    assert seen.of_scenario(scenario) == SEEN["scenarios"][name]
    table = await tables.open(scenario, ANN.person, Settings(length="short"), seed="1")
    await Moves(table, ANN).begin()
    await play_to_an_ending(table)
