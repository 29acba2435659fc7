"""What `play` and `eval` share: tables on this machine, with no Discord."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

from bot.cli import startup
from bot.cli.config import Config
from bot.game.errors import Refused
from bot.game.scenario import Scenario
from bot.library.catalog import Catalog, find
from bot.library.importers import import_file
from bot.library.parsing.jsonc import read_file
from bot.media.options import NO_PICTURES, MediaOptions
from bot.table.registry import Tables
from bot.terminal.output import tell

_Result = TypeVar("_Result")


def find_scenario(name: str, config: Config) -> Scenario:
    if name.lower().endswith(".json") or Path(name).is_file():
        try:
            return import_file(read_file(Path(name)), name).scenario
        except Refused as refusal:
            raise Refused(f"{name}: {refusal}") from None
    return find(name, Catalog(config.scenario_dir).scenarios())


def with_tables(
    config: Config, database: Path, work: Callable[[Tables], Awaitable[_Result]], media: MediaOptions = NO_PICTURES
) -> _Result:
    server = startup.model_server(config)

    async def run() -> _Result:
        # A script is over too soon for a download.
        services = await startup.open_services(
            database, server, startup.embedding_model(config, fetch=sys.stdin.isatty()), config.trust_model, media
        )
        try:
            tell(await startup.describe(server))
            return await work(Tables(services))
        finally:
            await services.close()

    return asyncio.run(run())
