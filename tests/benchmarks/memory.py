"""What memory costs a turn: `uv run python -m tests.benchmarks.memory`. Times are this process's CPU, as medians."""

import asyncio
import statistics
import time
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from bot.cli import config, startup
from bot.eval.memory_suite.replay import NoNarrator
from bot.eval.memory_suite.story import doing, stories
from bot.game.game import Game
from bot.game.person import Person
from bot.game.scenario import Lore
from bot.game.settings import Settings
from bot.memory.context import ContextBuilder
from bot.store import games

STORY = stories()["salt-road"]
SCENES = 300
WINDOW = 12


async def game_of(services, length, vectors=()):
    """The same 300 scenes over and over, so that their vectors need be made only once."""
    game = Game(host=Person(id=1, name="Ann"), seed="", settings=Settings(), status="playing")
    game, scenes = await services.store.games.create(game, STORY.scenario), STORY.turns(SCENES)
    turns = [scenes[n % SCENES].but(id=n + 1, number=n, window=max(1, n - WINDOW)) for n in range(length)]
    await services.store.games.save(game, *(statement for turn in turns for statement in games.append(game.id, turn)))
    for turn, row in zip(turns, cycle(vectors)):
        await services.store.passages.keep_vectors(game.id, turn, row.body)
    if services.vector_index:
        await services.vector_index.index_turns(game.id)
    return game, turns[-1]


async def milliseconds(services, cases):
    """Each case is timed in turn for every action, so that a busy machine weighs on all alike."""
    builders = {name: ContextBuilder(services, scenario) for name, (scenario, _, _) in cases.items()}
    times = {name: [] for name in cases}
    for fact in STORY.facts * 2:
        for name, (_, game, head) in cases.items():
            builders[name].forget()
            started = time.process_time()
            await builders[name].for_part(game, head, doing(fact.action, head))
            times[name].append(1000 * (time.process_time() - started))
    return {name: statistics.median(each) for name, each in times.items()}


async def main(folder):
    model = startup.embedding_model(config.load(), fetch=False)
    if model and not model.ready:
        model.fetch()
    services = await startup.open_services(folder / "games.db", NoNarrator(4096), model)
    before = psutil.Process().memory_info().rss
    try:
        short = await game_of(services, 300)
        print(f"Memory added by the first game: {(psutil.Process().memory_info().rss - before) >> 20} MB")
        long = await game_of(services, 3000, await services.store.passages.vectors(short[0].id, 0))
        words = [word for values in STORY.slots.values() for word in values]
        lore = [Lore(keys=[f"rune {n}", words[n % len(words)]], text=f"Entry {n}. " * 20) for n in range(10_000)]
        cases = {
            "Turn 300": (STORY.scenario, *short),
            "Turn 3,000": (STORY.scenario, *long),
            "Turn 300 with 10,000 lore entries": (STORY.scenario.but(lore=tuple(lore)), *short),
        }
        for name, each in (await milliseconds(services, cases)).items():
            print(f"{name}: {each:.1f} ms")
    finally:
        await services.close()


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        asyncio.run(main(Path(temporary)))
