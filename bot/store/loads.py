"""The games that began as a save, and the room that they take."""

import asyncio
from typing import NamedTuple

from bot.store.database import Database


class Load(NamedTuple):
    game: int
    title: str
    size: int
    host: int


class Loads:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.claiming = asyncio.Lock()
        """Held from finding room to taking it."""

    async def add(self, game: int, community: int | None, title: str, size: int) -> None:
        await self._database.write(("INSERT INTO loads VALUES (?, ?, ?, ?)", (game, community, title, size)))

    async def of(self, community: int | None) -> list[Load]:
        """A guild's, or a direct-message channel's. The largest comes first."""
        rows = await self._database.read(
            "SELECT game, title, size, json_extract(body, '$.host.id') FROM loads JOIN games ON id = game "
            "WHERE community = ? ORDER BY size DESC, game",
            community,
        )
        return [Load(*row) for row in rows]

    async def games(self) -> list[int]:
        return [game for (game,) in await self._database.read("SELECT game FROM loads")]
