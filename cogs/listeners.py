"""Noticing when the bot is cut off from Discord, and when a game's channel changes under it."""

import discord
from discord.ext import commands

from cogs.client import Client


class GatewayListeners(commands.Cog):
    def __init__(self, bot: Client) -> None:
        self._bot = bot
        self._cut_off: set[int] = set()

    @commands.Cog.listener()
    async def on_shard_disconnect(self, shard: int) -> None:
        self._cut_off.add(shard)
        self._bot.tables.set_connected(False)

    @commands.Cog.listener("on_shard_connect")
    @commands.Cog.listener("on_shard_resumed")
    async def on_shard_back(self, shard: int) -> None:
        self._cut_off.discard(shard)
        self._bot.tables.set_connected(not self._cut_off)

    @commands.Cog.listener()
    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        self._look_at(channel.id)

    @commands.Cog.listener()
    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        self._look_at(event.thread_id)

    @commands.Cog.listener()
    async def on_raw_thread_update(self, event: discord.RawThreadUpdateEvent) -> None:
        self._retry_in(event.guild_id)

    @commands.Cog.listener("on_guild_channel_update")
    @commands.Cog.listener("on_guild_role_update")
    @commands.Cog.listener("on_member_update")
    async def on_permissions_changed(
        self, _: object, after: discord.abc.GuildChannel | discord.Role | discord.Member
    ) -> None:
        self._retry_in(after.guild.id)

    def _look_at(self, channel: int) -> None:
        if table := self._bot.tables.at(channel):
            self._bot.updater(table).look()

    def _retry_in(self, guild: int) -> None:
        for table in self._bot.tables.by_id.values():
            if table.game.guild == guild and (updater := self._bot.updater(table)).trouble:
                updater.look()
