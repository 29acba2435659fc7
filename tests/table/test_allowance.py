from dataclasses import replace

import pytest

from bot.llm.queue import Priority
from bot.narrator.request import Message
from bot.table.allowance import allowance


@pytest.mark.parametrize(
    ("server", "tables", "reading", "allowed"),
    [
        ({}, 1, None, (6000, 682, True)),
        ({}, 1, 900, (6000, 682, True)),
        ({}, 1, 60, (1800, 340, True)),
        ({}, 2, 900, (1800, 340, False)),
        ({"slots": 5}, 2, 900, (6000, 682, True)),
        ({"slots": 5}, 3, 900, (3000, 340, True)),
        ({"slots": 5}, 6, 900, (1800, 340, False)),
        ({"metered": True}, 1, None, (1800, 340, False)),
    ],
)
async def test_a_slow_or_crowded_server_is_told_less_of_the_past(fireside, server, tables, reading, allowed):
    house = fireside.house
    for game in range(tables):
        house.tables_beside(game)
    # One step that missed the cache is not taken for the server's speed.
    for tokens in [reading] * 8 + [1] if reading else ():
        house.queue._worker.pace.add_reading(tokens, 1)
    assert allowance(house, 0, replace(await house.queue.server.connect(), **server)) == allowed


async def test_reading_ahead_measures_the_server(fireside, monkeypatch):
    monkeypatch.setattr("bot.llm.worker._STEP_SECONDS", 0)
    queue = fireside.house.queue
    queue.idle_work = True
    assert queue.reading_speed is None
    await queue.warm([Message("user", "word " * 800)], table=1, guild=1, priority=Priority.IDLE).result()
    assert queue.reading_speed > 0
