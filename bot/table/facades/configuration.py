"""What is kept for the bot and for each guild, outside any game."""

from contextlib import suppress

from bot.game.access.guild_rules import GuildRules
from bot.library.catalog import Catalog
from bot.library.guild_library import GuildLibrary
from bot.store.database import StoreError
from bot.table.registry import Tables


class Configuration:
    def __init__(self, tables: Tables) -> None:
        self._store = tables.services.store

    def library(self, catalog: Catalog) -> GuildLibrary:
        return GuildLibrary(catalog, self._store.scenarios)

    async def guild_rules(self) -> dict[int, GuildRules]:
        return await self._store.guilds.rules()

    async def set_guild_rules(self, guild: int, rules: GuildRules) -> None:
        await self._store.guilds.keep_rules(guild, rules)

    async def commands_digest(self) -> str | None:
        """The digest of the commands that were last published."""
        return await self._store.get_setting("commands")

    async def set_commands_digest(self, digest: str) -> None:
        # A full disk must not keep the bot from starting, and saying so.
        with suppress(StoreError):
            await self._store.set_setting("commands", digest)
