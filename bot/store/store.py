"""Everything that is kept, by subject."""

from pathlib import Path
from typing import Self

from bot.store.campaigns import Campaigns
from bot.store.database import Database
from bot.store.erasure import Erasure
from bot.store.games import Games
from bot.store.guilds import Guilds
from bot.store.loads import Loads
from bot.store.memories import Memories
from bot.store.passages import Passages
from bot.store.pictures import Pictures
from bot.store.posts import Posts
from bot.store.scenario_drafts import ScenarioDrafts
from bot.store.scenarios import Scenarios


class Store:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.scenarios = Scenarios(database)
        self.scenario_drafts = ScenarioDrafts(database)
        self.games = Games(database, self.scenarios)
        self.campaigns = Campaigns(database, self.games, self.scenarios)
        self.memories = Memories(database)
        self.passages = Passages(database)
        self.pictures = Pictures(database)
        self.posts = Posts(database)
        self.guilds = Guilds(database)
        self.loads = Loads(database)
        self.erasure = Erasure(database, self.games, self.scenarios)

    @classmethod
    async def open(cls, path: Path) -> Self:
        return cls(await Database.open(path))

    async def get_setting(self, name: str) -> str | None:
        rows = await self.database.read("SELECT value FROM notes WHERE name = ?", name)
        return str(rows[0][0]) if rows else None

    async def set_setting(self, name: str, value: str) -> None:
        await self.database.write(("REPLACE INTO notes VALUES (?, ?)", (name, value)))

    async def close(self) -> None:
        await self.database.close()
