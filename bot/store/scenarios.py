"""Scenarios, stored once each by content, so that a running game keeps the one it began with."""

import hashlib
from weakref import WeakValueDictionary

from bot.game.scenario import Scenario
from bot.store.database import Database, Statement

SWEEP: Statement = (
    "DELETE FROM scenarios WHERE digest NOT IN (SELECT scenario FROM games UNION SELECT scenario FROM uploads)",
    (),
)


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

    async def uploads(self, guild: int) -> dict[str, Scenario]:
        rows = await self._database.read("SELECT name, scenario FROM uploads WHERE guild = ? ORDER BY name", guild)
        return {name: await self.load(digest) for name, digest in rows}

    async def upload(self, guild: int, name: str, scenario: Scenario) -> None:
        digest, keep = self.keep(scenario)
        await self._database.write(keep, ("REPLACE INTO uploads VALUES (?, ?, ?)", (guild, name, digest)), SWEEP)

    async def remove(self, guild: int, name: str) -> None:
        await self._database.write(("DELETE FROM uploads WHERE guild = ? AND name = ?", (guild, name)), SWEEP)
