"""What `play` and `eval` share: tables on this machine, with no Discord."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

from bot.cli import connect
from bot.cli.config import Config
from bot.cli.output import tell
from bot.game.errors import Refused
from bot.game.scenario import Scenario
from bot.library.catalog import Catalog, find
from bot.library.importers import import_file
from bot.library.reading import read_file
from bot.table.tavern import Tavern

_Result = TypeVar("_Result")


def find_scenario(name: str, config: Config) -> Scenario:
    if name.lower().endswith(".json") or Path(name).is_file():
        try:
            return import_file(read_file(Path(name)), name).scenario
        except Refused as refusal:
            raise Refused(f"{name}: {refusal}") from None
    return find(name, Catalog(config.scenario_dir).scenarios())


def in_tavern(config: Config, database: Path, work: Callable[[Tavern], Awaitable[_Result]]) -> _Result:
    server = connect.model_server(config)

    async def run() -> _Result:
        # A script is over too soon for a download.
        house = await connect.open_house(database, server, connect.meaning_model(config, fetch=sys.stdin.isatty()))
        try:
            tell(await connect.describe(server))
            return await work(Tavern(house))
        finally:
            await house.close()

    return asyncio.run(run())
