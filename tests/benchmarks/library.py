"""What a big lorebook and a long story cost, in CPU time. Run: uv run python -m tests.benchmarks.library"""

import asyncio
import os
import random
import string
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from bot.export import save_load
from bot.export.render import export
from bot.export.save_format import read_save
from bot.game.play import voting
from bot.library.catalog import Catalog
from bot.library.importers import attach_lore, import_file
from tests import stories
from tests.library.files import encode
from tests.scripted_server import ScriptedServer
from tests.support.saved_games import ZOE, begin, gather, play, tables_at

ENTRIES = 10_000
TURNS = 3000
chance = random.Random(1)
WORDS = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(3, 8))) for _ in range(20_000)]


def prose(words: int) -> str:
    return " ".join(word + "." * (place % 13 == 12) for place, word in enumerate(chance.choices(WORDS, k=words)))


@contextmanager
def timed(what: str) -> Iterator[None]:
    """Large files are worked on in another process, which counts too."""
    start = sum(os.times()[:4])
    yield
    print(f"{what}: {sum(os.times()[:4]) - start:.2f} s")


async def lorebook(tables, scenario) -> None:
    data = encode({"entries": {n: {"key": chance.sample(WORDS, 4), "content": prose(100)} for n in range(ENTRIES)}})
    with timed(f"Importing {ENTRIES:,} entries ({len(data) / 1e6:.1f} MB)"):
        imported = import_file(data, "lore.json")
    for name, each in {"without it": scenario, "with it": attach_lore(scenario, imported)}.items():
        table, costs = await begin(tables, each), []
        plan = voting.plan_for(table.game, each, table.turn, table.game.ballot.options[0])
        for _ in range(41):
            parent, start = table.turn.but(narration=prose(130)), time.process_time()
            await table.turn_writer.context_builder.for_part(table.game, parent, plan)
            costs.append(1000 * (time.process_time() - start))
        print(f"A turn's prompt {name}: {costs[0]:.0f} ms the first time, then {median(costs[1:]):.1f} ms")


async def long_story(tables, scenario) -> None:
    table = await begin(tables, scenario)
    await play(table)
    save = await gather(table)
    route = tuple((prose(2), prose(2)) for _ in range(40))
    state, party = table.turn.state.but(routes=route), scenario.heroes[:5]
    turn = table.turn.but(state=state, plan=table.turn.plan.but(state=state, party=party))
    turns = [turn.but(number=n, window=max(1, n - 8), narration=prose(130)) for n in range(1, TURNS + 1)]
    save = save.but(turns=(save.turns[0], *turns))
    for kind in ("book", "markdown", "save"):
        with timed(f"Exporting {TURNS:,} turns as {kind}"):
            data = export(save, kind)
        print(f"  {len(data) / 1e6:.1f} MB")
    with timed("Loading the save"):
        await save_load.load(tables, read_save(data), ZOE)


async def main() -> None:
    with TemporaryDirectory() as folder, ScriptedServer() as script:
        script.answer = stories.narrator()
        scenario = Catalog(Path(folder)).scenarios()["drowned-crown"]
        async with tables_at(Path(folder) / "library.db", script.url) as tables:
            await lorebook(tables, scenario)
            await long_story(tables, scenario)


if __name__ == "__main__":
    asyncio.run(main())
