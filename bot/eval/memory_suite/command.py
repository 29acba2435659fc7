"""`hearthtale eval --suite memory`, and `--suite recall`, which needs no narrator."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO, get_args

from bot.cli import startup
from bot.cli.config import DEFAULT_SERVER, Config
from bot.eval.memory_suite.story import Story, stories
from bot.eval.memory_suite.suite import Design, Suite
from bot.game.errors import Refused
from bot.llm.client.dialects.openai import estimate
from bot.llm.client.info import ServerInfo
from bot.llm.client.server import ModelServer
from bot.narrator.request import Message

DISTANCES = (20, 100, 300)
_SMALL_CONTEXT = 4096


class NoNarrator(ModelServer):
    """Gives prompts a context to fit, and estimates their length. It contacts nothing."""

    def __init__(self, context: int) -> None:
        super().__init__(DEFAULT_SERVER)
        self._context = context

    async def connect(self) -> ServerInfo:
        return ServerInfo(
            "openai", "none", self._context, "none", 1, 0, keeps_caches=True, grammar=False, metered=False
        )

    async def count(self, messages: Sequence[Message]) -> int:
        return estimate(messages)


def score(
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
