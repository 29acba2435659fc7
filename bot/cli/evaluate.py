"""`hearthtale eval`: from its options to a suite and the model that it scores."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO, get_args

from bot.cli import startup
from bot.cli.config import Config
from bot.cli.local import find_scenario, with_tables
from bot.eval import ruling_suite
from bot.eval.memory_suite.no_narrator import NoNarrator
from bot.eval.memory_suite.story import Story, stories
from bot.eval.memory_suite.suite import Design, Suite
from bot.eval.play_suite import Evaluation
from bot.eval.scores import RecordingServices
from bot.game.errors import Refused
from bot.game.settings import NarrationLength, Settings
from bot.library.catalog import Catalog
from bot.table.registry import Tables

DISTANCES = (20, 100, 300)
_SMALL_CONTEXT = 4096


def score_play(
    config: Config, names: Sequence[str], turns: int, length: NarrationLength, seed: int, transcript: TextIO | None
) -> list[str]:
    scenarios = [find_scenario(name, config) for name in names]
    scenarios = scenarios or [each for each in Catalog(config.scenario_dir).scenarios().values() if each.dice]

    async def score(tables: Tables) -> list[str]:
        tables.services.queue.idle_work = False
        evaluation = Evaluation(tables, Settings(length="short", reply=length), seed, transcript)
        await evaluation.play(scenarios, turns)
        return evaluation.report()

    with TemporaryDirectory() as folder:
        return with_tables(config, Path(folder) / "eval.db", score)


def score_rulings(config: Config, transcript: TextIO | None) -> list[str]:
    async def score(tables: Tables) -> list[str]:
        tables.services.queue.idle_work = False
        return await ruling_suite.run(RecordingServices.sharing(tables.services), transcript)

    with TemporaryDirectory() as folder:
        return with_tables(config, Path(folder) / "eval.db", score)


def score_memory(
    config: Config, names: Sequence[str], distances: Sequence[int], transcript: TextIO | None, *, narrator: bool
) -> list[str]:
    chosen = _chosen(names)
    server = startup.model_server(config) if narrator else NoNarrator(config.context or _SMALL_CONTEXT)
    model = startup.embedding_model(config, fetch=False)
    if model and not model.ready:
        model.fetch()

    async def run(database: Path) -> list[str]:
        services = await startup.open_services(database, server, model)
        suite = Suite(services, config.data_dir / "memory-suite" if narrator else None, transcript)
        try:
            info = await server.connect()
            for story in chosen:
                await suite.run(story, distances or DISTANCES, get_args(Design))
        finally:
            await services.close()
        by = "words and meaning" if model and model.ready else "words alone"
        return [f"Narrator: {info.model}. Context: {info.context:,} tokens. Recall by {by}.", *suite.report()]

    with TemporaryDirectory() as folder:
        return asyncio.run(run(Path(folder) / "eval.db"))


def _chosen(names: Sequence[str]) -> list[Story]:
    known = stories()
    if unknown := set(names) - known.keys():
        raise Refused(f"The suite has no story called {min(unknown)}. It has: {', '.join(known)}.")
    return [known[name] for name in names] or [story for story in known.values() if story.held_out]
