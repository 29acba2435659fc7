from dataclasses import replace

import pytest

from bot.llm.queue.scheduler import Priority
from bot.memory.budget import token_budget
from bot.narrator.request import Message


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
async def test_a_slow_or_crowded_server_is_told_less_of_the_past(table_fixture, server, tables, reading, allowed):
    services = table_fixture.services
    for game in range(tables):
        services.tables_beside(game)
    # One step that missed the cache is not taken for the server's speed.
    for tokens in [reading] * 8 + [1] if reading else ():
        services.queue._worker.pace.add_reading(tokens, 1)
    assert token_budget(services, 0, replace(await services.queue.server.connect(), **server)) == allowed


async def test_reading_ahead_measures_the_server(table_fixture, monkeypatch):
    monkeypatch.setattr("bot.llm.queue.worker._STEP_SECONDS", 0)
    queue = table_fixture.services.queue
    queue.idle_work = True
    assert queue.reading_speed is None
    await queue.warm([Message("user", "word " * 800)], table=1, guild=1, priority=Priority.IDLE).result()
    assert queue.reading_speed > 0
