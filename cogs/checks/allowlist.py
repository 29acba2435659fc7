"""Whom the bot serves. Anyone can invite a public bot or write to it, and the GPU is the owner's.

Looking up one member by id needs no privileged intent, so the default needs no set-up: the bot serves the guilds that
its owner is in, and in direct messages the people who are in those.
"""

import asyncio
from collections.abc import Callable
from typing import Literal

import aiohttp
import discord
from cachetools import LRUCache

from bot.game.errors import Refused

Guilds = frozenset[int] | Literal["all"] | None
"""The owner's choice, or None for those that the owner is in."""

_TRUST_SECONDS = 3600
_RECHECK_SECONDS = 60
# Discord gives an interaction three.
_LOOK_UP_SECONDS = 2


class Allowlist:
    def __init__(self, client: discord.Client, guilds: Guilds, now: Callable[[], float]) -> None:
        self._client = client
        self._guilds = guilds
        self._now = now
        self._members: LRUCache[tuple[int, int], tuple[bool, float]] = LRUCache(10_000)

    @property
    def owners(self) -> set[int]:
        application = self._client.application
        assert application
        return {member.id for member in application.team.members} if application.team else {application.owner.id}

    async def require(self, user: int, guild: int | None) -> None:
        if self._guilds == "all":
            return
        if guild is not None:
            self._note(guild, user, member=True)
            if not await self._serves(guild):
                raise Refused(
                    "This bot runs on its owner's computer, and does not play in this server. "
                    f"Its owner can add {guild} to HEARTHTALE_GUILDS."
                )
        elif user not in self.owners and not await self._is_friend(user):
            raise Refused("This bot plays in direct messages only with people from the servers that it plays in.")

    async def _serves(self, guild: int) -> bool:
        if isinstance(self._guilds, frozenset):
            return guild in self._guilds
        return any(await asyncio.gather(*(self._has(guild, owner) for owner in self.owners)))

    async def _is_friend(self, user: int) -> bool:
        async def met_in(guild: int) -> bool:
            return await self._serves(guild) and await self._has(guild, user)

        answers = await asyncio.gather(*(met_in(guild.id) for guild in self._client.guilds), return_exceptions=True)
        if True not in answers and (failure := next(filter(None, answers), None)):
            assert isinstance(failure, BaseException)
            raise failure
        return True in answers

    async def _has(self, guild: int, user: int) -> bool:
        member, until = self._members.get((guild, user)) or (False, 0)
        if self._now() < until:
            return member
        # A request cancelled while it waits out a global rate limit leaves discord.py holding back all others for good.
        looking = asyncio.gather(self._client.http.get_member(guild, user), return_exceptions=True)
        try:
            async with asyncio.timeout(_LOOK_UP_SECONDS):
                [found] = await asyncio.shield(looking)
            if isinstance(found, BaseException):
                raise found
        except discord.NotFound:
            return self._note(guild, user, member=False)
        except (discord.HTTPException, aiohttp.ClientError, OSError):
            # Trouble at Discord neither stops a game nor lets a stranger in.
            if not member:
                raise Refused("Discord is slow to answer me just now. Try that again.") from None
        return self._note(guild, user, member=True)

    def _note(self, guild: int, user: int, *, member: bool) -> bool:
        self._members[guild, user] = member, self._now() + (_TRUST_SECONDS if member else _RECHECK_SECONDS)
        return member
