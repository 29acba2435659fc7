"""What memory costs a turn: `uv run python -m tests.benchmarks.memory`. Times are this process's CPU, as medians."""

import asyncio
import statistics
import time
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from bot.cli import config, connect
from bot.cli.memory_suite.command import NoNarrator
from bot.cli.memory_suite.story import doing, stories
from bot.game.game import Game
from bot.game.scenario import Lore
from bot.game.settings import Settings
from bot.game.turn import Person
from bot.store import games
from bot.table.briefing import Briefing

STORY = stories()["salt-road"]
SCENES = 300
WINDOW = 12


async def game_of(house, length, vectors=()):
    """The same 300 scenes over and over, so that their vectors need be made only once."""
    game = Game(host=Person(id=1, name="Ann"), seed="", settings=Settings(), status="playing")
    game, scenes = await house.store.games.create(game, STORY.scenario), STORY.turns(SCENES)
    turns = [scenes[n % SCENES].but(id=n + 1, number=n, window=max(1, n - WINDOW)) for n in range(length)]
    await house.store.games.save(game, *(statement for turn in turns for statement in games.append(game.id, turn)))
    for turn, row in zip(turns, cycle(vectors)):
        await house.store.passages.keep_vectors(game.id, turn, row.body)
    if house.meanings:
        await house.meanings.study(game.id)
    return game, turns[-1]


async def milliseconds(house, cases):
    """Each case is timed in turn for every action, so that a busy machine weighs on all alike."""
    briefings = {name: Briefing(house, scenario) for name, (scenario, _, _) in cases.items()}
    times = {name: [] for name in cases}
    for fact in STORY.facts * 2:
        for name, (_, game, head) in cases.items():
            briefings[name].forget()
            started = time.process_time()
            await briefings[name].for_turn(game, head, doing(fact.action, head))
            times[name].append(1000 * (time.process_time() - started))
    return {name: statistics.median(each) for name, each in times.items()}


async def main(folder):
    model = connect.meaning_model(config.load(), fetch=False)
    if model and not model.ready:
        model.fetch()
    house = await connect.open_house(folder / "games.db", NoNarrator(4096), model)
    before = psutil.Process().memory_info().rss
    try:
        short = await game_of(house, 300)
        print(f"Memory added by the first game: {(psutil.Process().memory_info().rss - before) >> 20} MB")
        long = await game_of(house, 3000, await house.store.passages.vectors(short[0].id, 0))
        words = [word for values in STORY.slots.values() for word in values]
        lore = [Lore(keys=[f"rune {n}", words[n % len(words)]], text=f"Entry {n}. " * 20) for n in range(10_000)]
        cases = {
            "Turn 300": (STORY.scenario, *short),
            "Turn 3,000": (STORY.scenario, *long),
            "Turn 300 with 10,000 lore entries": (STORY.scenario.but(lore=tuple(lore)), *short),
        }
        for name, each in (await milliseconds(house, cases)).items():
            print(f"{name}: {each:.1f} ms")
    finally:
        await house.close()


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        asyncio.run(main(Path(temporary)))
