"""Every table waits for one connection, so the work in any one use of it must not grow with what is stored."""

import gc
import json
import sqlite3
from contextlib import asynccontextmanager, closing

import pytest

from bot.game.game import Game
from bot.game.person import Speech
from bot.game.scenario import Lore
from bot.game.settings import Settings
from bot.store import saves
from bot.store.database import migrations
from bot.store.scenarios import size_of
from bot.store.store import Store
from bot.table import privacy
from tests.stories import CRYPT
from tests.support.game_states import ANN, at_the_opening
from tests.support.saved_games import VERSION_1, ZOE, tables_at


@pytest.fixture
async def tables(tmp_path, script):
    async with tables_at(tmp_path / "games.db", script.url) as tables:
        yield tables


async def most_steps(database, work):
    """The most hundreds of SQLite's instructions that are run under one hold of the lock."""
    steps, exclusively = [0], database._exclusively

    def step():
        steps[-1] += 1

    @asynccontextmanager
    async def counted():
        async with exclusively() as connection:
            steps.append(0)
            yield connection

    await database._connection.set_progress_handler(step, 100)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(database, "_exclusively", counted)
        await work
    return max(steps)


async def long_game(store, length):
    game = Game(guild=5, host=ZOE.person, seed="", settings=Settings(), status="shelved")
    game, turn = await store.games.create(game, CRYPT), at_the_opening(ANN)[1]
    turn = turn.but(plan=turn.plan.but(said=(Speech(author=ZOE.person, hero=None, text="Behold my marzipan"),)))
    await saves.write_turns(store, game.id, [turn.but(id=n + 1, number=n) for n in range(length)], None)


@pytest.mark.parametrize("deed", ["forget", "leave"])
async def test_erasing_a_longer_game_takes_more_steps_and_not_longer_ones(tables, tmp_path, deed):
    store, most = tables.services.store, []

    async def erase():
        if deed == "forget":
            await privacy.forget(tables, ZOE.person, tables.discard)
        else:
            await store.erasure.delete_guild(5)
            await store.erasure.leave_no_trace()

    for length in (200, 800):
        await long_game(store, length)
        most.append(await most_steps(store.database, erase()))
        assert b"marzipan" not in b"".join(file.read_bytes() for file in tmp_path.glob("games.db*"))
    assert most[1] < 2 * most[0]


async def test_what_a_sequel_needs_is_found_without_reading_every_turn(tables):
    store, most = tables.services.store, []
    plain = at_the_opening(ANN)[1].but(narration="Rain.")
    fall = plain.but(narration="Old Obb and Will look on.", state=plain.state.but(health={"Ann": 0, "Bob": 10}))
    hearsay = plain.but(plan=plain.plan.but(said=(Speech(author=ZOE.person, hero=None, text="Old Obb!"),)))

    async def look(game, length):
        assert await store.campaigns.fallen(game) == {"Ann"}
        assert await store.campaigns.last_told_of(game, "Old Obb", length) == fall.narration
        assert await store.campaigns.last_told_of(game, "Old Obb", 1) == ""
        assert await store.campaigns.last_told_of(game, "Tam", length) == ""

    for length in (100, 800):
        game = await store.games.create(Game(host=ZOE.person, seed="", settings=Settings(), status="ended"), CRYPT)
        turns = [{1: fall, 2: hearsay}.get(n, plain).but(id=n + 1, number=n) for n in range(length)]
        await saves.write_turns(store, game.id, turns, None)
        most.append(await most_steps(store.database, look(game.id, length)))
        # The search index leaves out common words.
        assert await store.campaigns.last_told_of(game.id, "Will", length) == fall.narration
    assert most[1] < most[0] + 10


async def test_a_merge_of_many_steps_leaves_no_deleted_word_in_the_index(tables, tmp_path):
    store, insert = tables.services.store, "INSERT INTO passages (rowid, terms, text) VALUES (?, ?, '')"
    await store.database.write((insert, (1, "zzmarzipan")))
    for row in range(2, 40):
        await store.database.write((insert, (row, " ".join(f"w{n}x{row}" for n in range(2000)))))
    await store.database.write(("DELETE FROM passages WHERE rowid = 1", ()))
    await store.erasure.leave_no_trace()
    assert b"marzipan" not in b"".join(file.read_bytes() for file in tmp_path.glob("games.db*"))


def big():
    return CRYPT.but(lore=tuple(Lore(keys=[f"rune {n}"], text="é" * 1000) for n in range(1000)))


async def test_a_big_scenario_is_stored_in_parts_and_comes_back_whole(tables):
    store = tables.services.store
    await store.scenarios.upload(5, "big", big())
    upload = (await store.scenarios.uploads(5))["big"]
    [(longest,)] = await store.database.read("SELECT max(length(body)) FROM scenarios")
    assert longest < 300_000
    assert upload.size == await size_of(big()) == len(big().model_dump_json().encode())
    assert await store.scenarios.load(upload.digest) == big()


async def test_a_removed_scenario_can_still_begin_a_game_and_its_lore_goes_with_the_last(tables):
    store = tables.services.store
    await store.scenarios.upload(5, "big", scenario := big())
    await store.scenarios.remove(5, "big")
    game = await store.games.create(Game(host=ANN, seed="", settings=Settings()), scenario)
    del scenario
    gc.collect()
    await store.scenarios.sweep_lore()
    assert (await store.games.load(game.id))[1] == big()
    gc.collect()
    await store.erasure.delete_game(game.id)
    assert await store.database.read("SELECT count(*) FROM lore") == [(0,)]


async def test_saves_loaded_under_the_second_schema_are_counted(tmp_path):
    game, saved = Game(host=ANN, seed="1", settings=Settings()), json.loads(VERSION_1)
    scenario, opening = json.dumps(saved["scenario"], separators=(",", ":")), saved["turns"][0]
    with closing(sqlite3.connect(tmp_path / "old.db")) as old, old:
        old.executescript(f"{''.join(migrations()[:2])} PRAGMA user_version = 2;")
        old.execute("INSERT INTO scenarios VALUES ('abc', ?)", [scenario])
        for number, luck in ((1, game.seed), (2, "forked")):
            turn = json.dumps(opening | {"state": opening["state"] | {"luck": luck}})
            old.execute("INSERT INTO games VALUES (?, 'abc', 7, NULL, 'shelved', ?)", [number, game.model_dump_json()])
            old.execute("INSERT INTO turns VALUES (?, 1, 0, 1, ?)", [number, turn])
    store = await Store.open(tmp_path / "old.db")
    try:
        assert await store.loads.of(7) == [(2, CRYPT.title, len(scenario) + len(turn), ANN.id)]
    finally:
        await store.close()
