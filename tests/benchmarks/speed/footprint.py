"""The resident memory of a process that holds only the bot. `clicks` runs it, with a database and a model's address.

It imports all that `hearthtale` does, and uses the embedding model and the language detector. It is not connected to
Discord, so discord.py's caches of servers and channels are not in the figure.
"""

import asyncio
import json
import sys
from pathlib import Path

import psutil
from platformdirs import user_cache_path

from bot.cli import main, serve, startup  # noqa: F401  (they take memory)
from bot.export import render, save_load
from bot.game.game import Actor
from bot.llm.client.server import ModelServer
from bot.llm.embeddings import EmbeddingModel
from bot.table.facades.views import Views
from bot.table.moves import Moves
from bot.table.registry import Tables


def _megabytes():
    return psutil.Process().memory_info().rss / 1e6


async def _take_a_turn(table):
    head, option = table.game.head, table.game.ballot.options[0]
    for seat in table.game.active:
        await Moves(table, Actor(seat.player)).vote(option.id)
        Views(table).latest_turn()
    await table.until(lambda game: game.telling is None or game.telling.error)
    assert table.game.head != head, table.game.telling


async def measure(database, url):
    model = EmbeddingModel(user_cache_path("hearthtale") / "test-models")
    tables = Tables(await startup.open_services(database, ModelServer(url), model))
    try:
        await tables.reopen()
        figures = {"megabytes_at_first": _megabytes()}
        longest = max(tables.by_id.values(), key=lambda table: table.turn.number)
        for table in tables.by_id.values():
            await _take_a_turn(table)
        assert await model.embed("The model is loaded.")
        assert not {"simcord", "pytest"} & set(sys.modules)
        figures["megabytes"] = _megabytes()
        save = await save_load.snapshot(tables, longest.game, longest.scenario, Actor(longest.game.host))
        await asyncio.to_thread(render.export, save, "book")
        return figures | {"megabytes_after_export": _megabytes()}
    finally:
        await tables.close()


if __name__ == "__main__":
    print(json.dumps(asyncio.run(measure(Path(sys.argv[1]), sys.argv[2]))))
