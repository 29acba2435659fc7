"""`hearthtale eval`: from its options to a suite and the model that it scores."""

import asyncio
from collections.abc import Collection, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

from bot.cli import startup
from bot.cli.config import Config
from bot.cli.importing import find_scenario
from bot.eval import item_suite, ruling_suite
from bot.eval.memory_suite.replay import NoNarrator
from bot.eval.memory_suite.story import Story, stories
from bot.eval.memory_suite.suite import Suite
from bot.eval.play_suite import Evaluation
from bot.eval.scores import RecordingServices
from bot.game.errors import Refused
from bot.game.settings import NarrationLength, Settings
from bot.library.catalog import Catalog
from bot.table.registry import Tables
from bot.terminal import output

DISTANCES = (20, 100, 300)
_SMALL_CONTEXT = 4096


def score_model(
    config: Config,
    suites: Collection[str],
    names: Sequence[str],
    turns: int,
    length: NarrationLength,
    seed: int,
    transcript: TextIO | None,
) -> None:
    """Shows each suite's scores as it ends, since a slow model takes a long time over them all."""
    scenarios = [find_scenario(name, config) for name in names]
    scenarios = scenarios or [each for each in Catalog(config.scenario_dir).scenarios().values() if each.dice]

    async def score(tables: Tables) -> None:
        services = RecordingServices.sharing(tables.services)
        services.queue.idle_work = False
        if "rulings" in suites:
            _show("Rulings", await ruling_suite.run(services, transcript))
        if "items" in suites:
            _show("Items", await item_suite.run(services, transcript))
        if "play" in suites:
            evaluation = Evaluation(services, Settings(length="short", reply=length), seed, transcript)
            await evaluation.play(scenarios, turns)
            _show("Play", evaluation.report())

    with TemporaryDirectory() as folder:
        startup.with_tables(config, Path(folder) / "eval.db", score)


def _show(title: str, rows: Sequence[str]) -> None:
    output.show("\n".join([title, *rows, ""]))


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
                await suite.run(story, distances or DISTANCES)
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
