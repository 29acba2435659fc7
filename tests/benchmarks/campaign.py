"""What a turn costs in each of ten adventures: `uv run python -m tests.benchmarks.campaign`.

Two players finish each adventure against the scripted server. Every adventure has the same generated plot, with new
people. Figures are medians. Time is the CPU of the event loop's thread, and a token is four characters.
"""

import asyncio
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.game.settings import Settings
from bot.library.generator.outline import assemble
from bot.llm.client.server import ModelServer
from bot.llm.queue.scheduler import GpuQueue
from bot.store.store import Store
from bot.table.moves import Moves
from bot.table.registry import Tables
from bot.table.services import Services
from tests.library.outline import ANSWERS
from tests.scripted_server import ScriptedServer, tokens
from tests.stories import is_summary
from tests.support.table_fixture import ANN, BOB, prompt_of
from tests.table.campaigns.playing import sequel, take
from tests.table.campaigns.stories import campaign_model

ADVENTURES = 10


async def play(table, script):
    """For each turn: milliseconds, tokens in its longest prompt, bytes added, and bytes rewritten."""
    costs = []
    while not table.game.over:
        script.requests.clear()
        began = time.thread_time()
        await take(table)
        spent = 1000 * (time.thread_time() - began)
        prompt = max(tokens(prompt_of(body)) for body in script.requests if not is_summary(body))
        costs.append((spent, prompt, len(table.stored_turn.model_dump_json()), len(table.game.model_dump_json())))
    return costs


async def main():
    with TemporaryDirectory() as folder, ScriptedServer() as script:
        script.answer = campaign_model()
        services = Services(await Store.open(Path(folder) / "games.db"), GpuQueue(ModelServer(script.url)))
        services.queue.idle_work, tables = False, Tables(services)
        try:
            table = await tables.open(assemble(ANSWERS, "", "teen"), ANN.person, Settings(length="short"), seed="7")
            await Moves(table, BOB).join()
            await table.begin(ANN)
            print("| Adventure | Turns | CPU ms | Prompt tokens | Bytes added | Bytes rewritten |\n" + "|--:" * 6 + "|")
            for number in range(1, ADVENTURES + 1):
                table = await sequel(tables, table, BOB) if number > 1 else table
                costs = await play(table, script)
                medians = " | ".join(f"{statistics.median(column):,.0f}" for column in zip(*costs, strict=True))
                print(f"| {number} | {len(costs)} | {medians} |", flush=True)
        finally:
            await services.close()


if __name__ == "__main__":
    asyncio.run(main())
