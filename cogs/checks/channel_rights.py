"""What Discord says about a game's own channel, which need not be the one that a command came from."""

import asyncio
from contextlib import suppress

import discord
from cachetools import LRUCache

from cogs.failures import FAILURES

Channel = discord.abc.GuildChannel | discord.Thread | discord.abc.PrivateChannel
# Discord gives an interaction three.
_LOOK_UP_SECONDS = 2


def is_age_restricted(channel: object) -> bool:
    kinds = discord.TextChannel | discord.Thread | discord.ForumChannel | discord.VoiceChannel | discord.StageChannel
    return isinstance(channel, kinds) and channel.is_nsfw()


def moderates(permissions: discord.Permissions) -> bool:
    return permissions.manage_messages or permissions.manage_guild


class Channels:
    def __init__(self, client: discord.Client) -> None:
        self._client = client
        self._fetched: LRUCache[int, discord.Thread | None] = LRUCache(10_000)
        """Only what cannot change: that a channel is deleted, and a thread's parent and privacy."""

    async def _find(self, channel: int) -> Channel | None:
        """None if it is deleted. The client's cache lacks archived threads, and is empty while the bot starts."""
        if cached := self._client.get_channel(channel):
            return cached
        if channel in self._fetched:
            return self._fetched[channel]
        # A request cancelled while it waits out a global rate limit leaves discord.py holding back all others for good.
        fetching = asyncio.gather(self._fetch(channel), return_exceptions=True)
        async with asyncio.timeout(_LOOK_UP_SECONDS):
            [found] = await asyncio.shield(fetching)
        if isinstance(found, BaseException):
            raise found
        return found

    async def _fetch(self, channel: int) -> Channel | None:
        try:
            found = await self._client.fetch_channel(channel)
        except discord.NotFound:
            found = None
        if found is None or isinstance(found, discord.Thread):
            self._fetched[channel] = found
        return found

    async def age_restricted(self, channel: int) -> bool | None:
        """Whether a channel is age-restricted, or None if Discord will not say."""
        with suppress(*FAILURES):
            found = await self._find(channel)
            return is_age_restricted(await self._find(found.parent_id) if isinstance(found, discord.Thread) else found)
        return None

    async def _permissions(self, channel: int, member: discord.Member) -> tuple[discord.Permissions, bool] | None:
        """Theirs there, and whether it is a private thread that they would have to be in. None if it is deleted."""
        found = await self._find(channel)
        home = member.guild.get_channel(found.parent_id if isinstance(found, discord.Thread) else channel)
        if found is None or home is None:
            return None
        permissions = home.permissions_for(member)
        return permissions, isinstance(found, discord.Thread) and found.is_private() and not permissions.manage_threads

    async def moderated_by(self, channel: int, member: discord.Member) -> bool:
        """They must also be able to read it. If Discord will not say, only an administrator surely can."""
        try:
            found = await self._permissions(channel, member)
        except FAILURES:
            return member.guild_permissions.administrator
        if found is None:
            return member.guild_permissions.manage_guild
        permissions, private = found
        return permissions.view_channel and moderates(permissions) and not private

    async def read_by(self, channel: int, member: discord.Member) -> bool | None:
        """Whether a member can read a channel. None if it is deleted or a private thread, or Discord will not say."""
        with suppress(*FAILURES):
            if found := await self._permissions(channel, member):
                permissions, private = found
                return None if private else permissions.view_channel and permissions.read_message_history
        return None
