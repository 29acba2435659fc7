"""The Discord client, and what it holds."""

import asyncio
import hashlib
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress

import discord
from discord import app_commands
from discord.ext import commands

from bot.game.access import ratings
from bot.game.errors import Refused
from bot.library.catalog import Catalog
from bot.library.guild_library import GuildLibrary
from bot.store.database import StoreError
from bot.table.registry import Tables
from bot.table.services import Services
from bot.table.table import Table
from cogs import router
from cogs.channel.listeners import GatewayListeners
from cogs.channel.sender import RateLimiter
from cogs.channel.updater import ChannelUpdater
from cogs.checks.allowlist import Guilds
from cogs.checks.channel_rights import Channels
from cogs.checks.gate import InteractionChecks
from cogs.commands.access import Access
from cogs.commands.adventure import Adventure
from cogs.commands.generation import ScenarioGeneration
from cogs.commands.host_tools import Hosting
from cogs.commands.journal import Journal
from cogs.commands.model import Model
from cogs.commands.play import Playing
from cogs.commands.privacy import Privacy
from cogs.commands.scenario import Library
from cogs.context import Context, Interaction
from cogs.ui.widgets import NO_MENTIONS

_GOODBYE_SECONDS = 3


class Commands(app_commands.CommandTree["Hearthtale"]):
    async def interaction_check(self, interaction: Interaction) -> bool:
        context = Context(interaction)
        try:
            await self.client.admit(context)
        except Refused as refusal:
            if interaction.type is not discord.InteractionType.autocomplete:
                await context.fail(refusal)
            return False
        return True

    async def on_error(self, interaction: Interaction, error: app_commands.AppCommandError) -> None:
        await Context(interaction).fail(error.__cause__ or error)


class Hearthtale(commands.AutoShardedBot):
    tables: Tables
    library: GuildLibrary

    def __init__(
        self, open_services: Callable[[], Awaitable[Services]], catalog: Catalog, guilds: Guilds = None
    ) -> None:
        super().__init__(
            commands.when_mentioned,
            help_command=None,
            tree_cls=Commands,
            intents=discord.Intents(guilds=True),
            max_messages=None,
            allowed_mentions=NO_MENTIONS,
            allowed_installs=app_commands.AppInstallationType(guild=True),
            allowed_contexts=app_commands.AppCommandContext(guild=True, dm_channel=True),
        )
        self.catalog = catalog
        self.generation = ScenarioGeneration()
        self._open_services = open_services
        self.channels = Channels(self)
        self.checks = InteractionChecks(self, guilds)
        self._updaters: dict[int, ChannelUpdater] = {}
        self._pace = RateLimiter.for_a_client()

    async def setup_hook(self) -> None:
        self.tables = Tables(
            await self._open_services(), lambda table: self.updater(table).refresh(), self.channels.age_restricted
        )
        self.library = GuildLibrary(self.catalog, self.tables.services.store.scenarios)
        await self.checks.read_rules()
        for cog in (
            Access(),
            Privacy(self),
            GatewayListeners(self),
            Adventure(),
            Library(),
            Playing(),
            Hosting(),
            Journal(),
            Model(self.tables.services),
        ):
            await self.add_cog(cog)
        await self._publish_commands()
        await self.tables.reopen()

    async def _publish_commands(self) -> None:
        """Only when they have changed, since Discord rations it."""
        store = self.tables.services.store
        commands = [self.application_id, *(command.to_dict(self.tree) for command in self.tree.get_commands())]
        digest = hashlib.sha256(json.dumps(commands, sort_keys=True).encode()).hexdigest()
        if await store.get_setting("commands") != digest:
            await self.tree.sync()
            # A full disk must not keep the bot from starting, and saying so.
            with suppress(StoreError):
                await store.set_setting("commands", digest)

    async def on_interaction(self, interaction: Interaction) -> None:
        await router.dispatch(interaction)

    async def admit(self, context: Context) -> None:
        """Runs before every command, click and form."""
        await self.checks.admit(context)
        table = self.tables.at(context.interaction.channel_id)
        # A thread takes its restriction from a parent that is unknown for a moment after connecting.
        unknown = isinstance(channel := context.interaction.channel, discord.Thread) and channel.parent is None
        if table and table.game.settings.rating == "mature" and not (context.age_restricted or unknown):
            await table.change(ratings.lower)

    def updater(self, table: Table) -> ChannelUpdater:
        updater = self._updaters.get(table.game.id)
        if updater is None or updater.table is not table:
            updater = self._updaters[table.game.id] = ChannelUpdater(self, self._pace, table, self._discard)
        return updater

    def abandon(self, table: Table) -> None:
        """For a finished game whose channel is not to be brought up to date."""
        self.updater(table).stop()
        self._discard(table)

    def _discard(self, table: Table) -> None:
        self.tables.discard(table)
        self._updaters.pop(table.game.id, None)

    async def close(self) -> None:
        if hasattr(self, "tavern"):
            if not self.tables.services.closing and self.is_ready():
                with suppress(TimeoutError):
                    async with asyncio.timeout(_GOODBYE_SECONDS):
                        await asyncio.gather(*(updater.say_goodbye() for updater in self._updaters.values()))
            await self.tables.services.close()
        await super().close()
