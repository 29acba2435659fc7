"""The Discord client, and what it holds."""

import asyncio
import hashlib
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress

import discord
from discord import app_commands
from discord.ext import commands

from bot.game import ratings
from bot.game.errors import Refused
from bot.library.catalog import Catalog
from bot.library.shelf import Shelf
from bot.store.database import StoreError
from bot.table.house import House
from bot.table.table import Table
from bot.table.tavern import Tavern
from cogs import router
from cogs.access import Access
from cogs.adventure import Adventure
from cogs.channels import Channels
from cogs.circle import Guilds
from cogs.courier import Pace
from cogs.door import Door
from cogs.hosting import Hosting
from cogs.journal import Journal
from cogs.library import Library
from cogs.lookout import Lookout
from cogs.model import Model
from cogs.playing import Playing
from cogs.privacy import Privacy
from cogs.visit import Interaction, Visit
from cogs.widgets import NOBODY
from cogs.workshop import Workshop
from cogs.writer import Writer

_GOODBYE_SECONDS = 3


class Commands(app_commands.CommandTree["Hearthtale"]):
    async def interaction_check(self, interaction: Interaction) -> bool:
        visit = Visit(interaction)
        try:
            await self.client.admit(visit)
        except Refused as refusal:
            if interaction.type is not discord.InteractionType.autocomplete:
                await visit.fail(refusal)
            return False
        return True

    async def on_error(self, interaction: Interaction, error: app_commands.AppCommandError) -> None:
        await Visit(interaction).fail(error.__cause__ or error)


class Hearthtale(commands.AutoShardedBot):
    tavern: Tavern
    shelf: Shelf

    def __init__(self, open_house: Callable[[], Awaitable[House]], catalog: Catalog, guilds: Guilds = None) -> None:
        super().__init__(
            commands.when_mentioned,
            help_command=None,
            tree_cls=Commands,
            intents=discord.Intents(guilds=True),
            max_messages=None,
            allowed_mentions=NOBODY,
            allowed_installs=app_commands.AppInstallationType(guild=True),
            allowed_contexts=app_commands.AppCommandContext(guild=True, dm_channel=True),
        )
        self.catalog = catalog
        self.workshop = Workshop()
        self._open_house = open_house
        self.channels = Channels(self)
        self.door = Door(self, guilds)
        self._writers: dict[int, Writer] = {}
        self._pace = Pace.for_a_client()

    async def setup_hook(self) -> None:
        self.tavern = Tavern(
            await self._open_house(), lambda table: self.writer(table).refresh(), self.channels.age_restricted
        )
        self.shelf = Shelf(self.catalog, self.tavern.house.store.scenarios)
        await self.door.read_rules()
        for cog in (
            Access(),
            Privacy(self),
            Lookout(self),
            Adventure(),
            Library(),
            Playing(),
            Hosting(),
            Journal(),
            Model(self.tavern.house),
        ):
            await self.add_cog(cog)
        await self._publish_commands()
        await self.tavern.reopen()

    async def _publish_commands(self) -> None:
        """Only when they have changed, since Discord rations it."""
        store = self.tavern.house.store
        commands = [self.application_id, *(command.to_dict(self.tree) for command in self.tree.get_commands())]
        digest = hashlib.sha256(json.dumps(commands, sort_keys=True).encode()).hexdigest()
        if await store.note("commands") != digest:
            await self.tree.sync()
            # A full disk must not keep the bot from starting, and saying so.
            with suppress(StoreError):
                await store.keep_note("commands", digest)

    async def on_interaction(self, interaction: Interaction) -> None:
        await router.dispatch(interaction)

    async def admit(self, visit: Visit) -> None:
        """Runs before every command, click and form."""
        await self.door.admit(visit)
        table = self.tavern.at(visit.interaction.channel_id)
        # A thread takes its restriction from a parent that is unknown for a moment after connecting.
        unknown = isinstance(channel := visit.interaction.channel, discord.Thread) and channel.parent is None
        if table and table.game.settings.rating == "mature" and not (visit.age_restricted or unknown):
            await table.change(ratings.lower)

    def writer(self, table: Table) -> Writer:
        writer = self._writers.get(table.game.id)
        if writer is None or writer.table is not table:
            writer = self._writers[table.game.id] = Writer(self, self._pace, table, self._clear_away)
        return writer

    def abandon(self, table: Table) -> None:
        """For a finished game whose channel is not to be brought up to date."""
        self.writer(table).stop()
        self._clear_away(table)

    def _clear_away(self, table: Table) -> None:
        self.tavern.clear_away(table)
        self._writers.pop(table.game.id, None)

    async def close(self) -> None:
        if hasattr(self, "tavern"):
            if not self.tavern.house.closing and self.is_ready():
                with suppress(TimeoutError):
                    async with asyncio.timeout(_GOODBYE_SECONDS):
                        await asyncio.gather(*(writer.take_leave() for writer in self._writers.values()))
            await self.tavern.house.close()
        await super().close()
