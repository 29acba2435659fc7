"""Scenarios, stored once each by content, so that a running game keeps the one it began with."""

import hashlib
from typing import NamedTuple
from weakref import WeakValueDictionary

from bot.game.scenario import Scenario
from bot.store.database import Database, Statement

SWEEP: Statement = (
    "DELETE FROM scenarios WHERE digest NOT IN (SELECT scenario FROM games UNION SELECT scenario FROM uploads)",
    (),
)


class Upload(NamedTuple):
    """What is known of a guild's scenario without reading it."""

    title: str
    description: str | None
    size: int
    digest: str


def size_of(scenario: Scenario) -> int:
    return len(scenario.model_dump_json().encode())


class Scenarios:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._loaded: WeakValueDictionary[str, Scenario] = WeakValueDictionary()

    def keep(self, scenario: Scenario) -> tuple[str, Statement]:
        body = scenario.model_dump_json()
        digest = hashlib.sha256(body.encode()).hexdigest()
        return digest, ("INSERT OR IGNORE INTO scenarios VALUES (?, ?)", (digest, body))

    async def load(self, digest: str) -> Scenario:
        if (scenario := self._loaded.get(digest)) is None:
            [(body,)] = await self._database.read("SELECT body FROM scenarios WHERE digest = ?", digest)
            scenario = self._loaded[digest] = Scenario.model_validate_json(body)
        return scenario

    async def uploads(self, guild: int) -> dict[str, Upload]:
        rows = await self._database.read(
            "SELECT name, title, description, size, scenario FROM uploads WHERE guild = ? ORDER BY name", guild
        )
        return {name: Upload(*listed) for name, *listed in rows}

    async def upload(self, guild: int, name: str, scenario: Scenario) -> None:
        digest, keep = self.keep(scenario)
        listed = (guild, name, digest, scenario.title, scenario.description, size_of(scenario))
        await self._database.write(keep, ("REPLACE INTO uploads VALUES (?, ?, ?, ?, ?, ?)", listed), SWEEP)

    async def remove(self, guild: int, name: str) -> None:
        await self._database.write(("DELETE FROM uploads WHERE guild = ? AND name = ?", (guild, name)), SWEEP)
