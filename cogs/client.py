"""The Discord client and what it holds. It knows no command, so that every command can know it."""

from typing import Any

import aiohttp
import discord
from discord import app_commands
from discord.ext import commands

from bot.library.guild_library import GuildLibrary
from bot.table.facades.generation import ScenarioGeneration
from bot.table.registry import Tables
from bot.table.table import Table
from cogs.channel.sender import RateLimiter
from cogs.channel.updater import ChannelUpdater
from cogs.checks.allowlist import Guilds
from cogs.checks.channel_rights import Channels
from cogs.checks.gate import InteractionChecks
from cogs.ui.widgets import NO_MENTIONS


class Client(commands.AutoShardedBot):
    tables: Tables
    library: GuildLibrary
    generation: ScenarioGeneration

    def __init__(
        self, tree: type[app_commands.CommandTree[Any]], guilds: Guilds, connector: aiohttp.BaseConnector | None
    ) -> None:
        super().__init__(
            commands.when_mentioned,
            connector=connector,
            help_command=None,
            tree_cls=tree,
            intents=discord.Intents(guilds=True, messages=True),
            max_messages=None,
            allowed_mentions=NO_MENTIONS,
            allowed_installs=app_commands.AppInstallationType(guild=True),
            allowed_contexts=app_commands.AppCommandContext(guild=True, dm_channel=True),
        )
        self.channels = Channels(self)
        self.checks = InteractionChecks(self, guilds, lambda: self.tables)
        self._updaters: dict[int, ChannelUpdater] = {}
        self._limiter = RateLimiter.for_a_client()

    def updater(self, table: Table) -> ChannelUpdater:
        updater = self._updaters.get(table.game.id)
        if updater is None or updater.table is not table:
            updater = self._updaters[table.game.id] = ChannelUpdater(
                self, self._limiter, self.tables, table, self._discard
            )
        return updater

    def abandon(self, table: Table) -> None:
        """Stops showing a finished game whose channel is not to be brought up to date."""
        self.updater(table).stop()
        self._discard(table)

    def _discard(self, table: Table) -> None:
        self.tables.discard(table)
        self._updaters.pop(table.game.id, None)
