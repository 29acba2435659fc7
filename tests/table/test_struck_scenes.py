"""A struck scene is gone at once, even if it is never retold."""

import asyncio

import pytest

from bot.export import render, save_load
from bot.export.save_format import read_save, write_save
from bot.game.play import revision
from bot.memory.summariser import Summariser
from bot.narrator.chapters import MOST_TURNS
from bot.table.facades.views import Views
from bot.table.moves import Moves
from bot.table.registry import Tables
from tests.conftest import eventually
from tests.scripted_server import Status
from tests.stories import is_summary
from tests.support.table_fixture import ANN, QUIET, prompt_of

SCENE = "Zanzibar the pedlar slips Ann a jade whistle."
REPLY = f"{SCENE}\n[STATS]\nmet: Zanzibar, a pedlar\n[ACTIONS]\n1. Thank Zanzibar\n2. Run off\n3. Sit down"


async def told(table_fixture, script, turns):
    """The server fails from here on, so nothing is retold."""
    table = await table_fixture.start()
    for _ in range(turns - 1):
        await table_fixture.play(table)
    script.answer = lambda body: "" if is_summary(body) else REPLY
    await table_fixture.play(table)
    script.answer = lambda body: "Nobody." if "Question: " in prompt_of(body) else Status(400)
    assert "Zanzibar" in str(table.turn.choices) and "Zanzibar" in str(table.turn.state.characters)
    return table


async def exported(table):
    save = await save_load.snapshot(table, table.game, table.scenario, ANN)
    file = write_save(save)
    assert len(read_save(file).turns) == table.turn.number + 1
    return (file + render.export(save, "book") + render.export(save, "markdown")).decode()


@pytest.mark.parametrize("turns", [1, MOST_TURNS])
@pytest.mark.parametrize("after_a_break", [False, True])
async def test_nothing_that_players_can_read_holds_a_struck_scene(table_fixture, script, turns, after_a_break):
    table = await told(table_fixture, script, turns)
    await table.change(lambda game: game.but(played_at=0))
    assert "Zanzibar" in table.game.recap and "Zanzibar" in await exported(table)
    if after_a_break:
        table.game = table.game.but(played_at=0)
    await Moves(table, ANN).strike()
    views = Views(table)
    assert "Zanzibar" not in f"{await views.journal()} {await views.recap()} {await views.current()}"
    assert "Zanzibar" not in await table_fixture.asked(table, "Who gave Ann the jade whistle?")
    assert "Zanzibar" not in await exported(table)
    await Moves(table, ANN).stop(shelve=False)
    assert "Zanzibar" not in await exported(table)


async def test_a_summary_that_was_being_written_does_not_keep_a_struck_scene(table_fixture, script, monkeypatch):
    written, struck, next_chapter = asyncio.Event(), asyncio.Event(), Summariser.next_chapter

    async def slowly(*args):
        if chapter := await next_chapter(*args):
            written.set()
            await struck.wait()
        return chapter

    monkeypatch.setattr(Summariser, "next_chapter", slowly)
    table = await table_fixture.start()
    for _ in range(MOST_TURNS - 1):
        await table_fixture.play(table)
    await table_fixture.play(table, scene=SCENE, settle=False)
    await written.wait()
    script.answer = lambda body: "" if is_summary(body) else Status(400)
    await Moves(table, ANN).strike()
    struck.set()
    await eventually(lambda: not table._tasks.is_busy("chapters"))
    assert "Zanzibar" not in await exported(table)


async def test_giving_up_on_the_retelling_does_not_bring_the_scene_back(table_fixture, script):
    table = await told(table_fixture, script, 1)
    await Moves(table, ANN).strike()
    await table.until(lambda game: game.telling.error)
    await Moves(table, ANN).set_aside_failure()
    assert SCENE not in str(await Views(table).current())
    script.answer = lambda body: QUIET
    assert SCENE not in prompt_of(await table_fixture.play(table))


async def test_a_scene_that_an_earlier_release_left_struck_is_erased_at_start_up(table_fixture, script):
    table, services = await told(table_fixture, script, 1), table_fixture.services
    table.game = revision.strike(table.game, ANN.person, table.turn).but(status="ended")
    await services.store.games.save(table.game)
    await Tables(services).reopen()
    assert "Zanzibar" not in await exported(table)
