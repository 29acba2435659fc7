"""Getting a post's messages into a channel: at a pace Discord allows, and never twice."""

import asyncio
import json
import secrets
import zlib
from collections import deque
from contextlib import suppress
from time import perf_counter

import discord

from bot.store.posts import Post, Posts
from cogs.cards import Card

# Discord allows about five edits in five seconds in a channel.
BURST = 5
BURST_SECONDS = 5.2
_NOBODY = discord.AllowedMentions.none()


class Courier:
    def __init__(self, client: discord.Client, posts: Posts, game: int) -> None:
        self._client = client
        self._posts = posts
        self._game = game
        self._sent_at: deque[float] = deque(maxlen=BURST)
        self._showing: dict[int, int] = {}

    @property
    def quiet_for(self) -> float:
        return perf_counter() - self._sent_at[-1] if self._sent_at else float("inf")

    async def _channel(self, channel: int) -> discord.PartialMessageable:
        """Waits its turn. Partial, because archived threads are not in the client's cache."""
        if len(self._sent_at) == BURST and (wait := self._sent_at[0] + BURST_SECONDS - perf_counter()) > 0:
            await asyncio.sleep(wait)
        self._sent_at.append(perf_counter())
        return self._client.get_partial_messageable(channel)

    async def show(self, post: Post, card: Card) -> None:
        await self._recover(post)
        for part, view in enumerate(card):
            content = hash(json.dumps(view.children[0].to_component_dict()))
            if part == len(post.messages):
                await self._send(post, view)
            elif self._showing.get(post.messages[part]) != content:
                message = (await self._channel(post.channel)).get_partial_message(post.messages[part])
                await message.edit(view=view, allowed_mentions=_NOBODY)
            self._showing[post.messages[part]] = content
        await self.trim(post, len(card))

    async def _send(self, post: Post, view: discord.ui.LayoutView) -> None:
        post.sending = post.sending or secrets.token_hex(12)
        await self._posts.save(self._game, post)
        view.children[0].id = _mark(post.sending)
        message = await (await self._channel(post.channel)).send(
            view=view, nonce=post.sending, allowed_mentions=_NOBODY
        )
        post.messages, post.sending = [*post.messages, message.id], None
        await self._posts.save(self._game, post)

    async def _recover(self, post: Post) -> None:
        """Find a message that went out just before a crash. Discord forgets a nonce within minutes."""
        if post.sending is None:
            return
        async for message in (await self._channel(post.channel)).history(limit=50):
            ours = message.author == self._client.user and message.components
            if ours and getattr(message.components[0], "id", None) == _mark(post.sending):
                post.messages, post.sending = [*post.messages, message.id], None
                await self._posts.save(self._game, post)
                return

    async def trim(self, post: Post, keep: int = 0) -> None:
        await self._recover(post)
        while len(post.messages) > keep:
            # An archived thread, or a channel that we can no longer see, keeps its old message.
            try:
                await (await self._channel(post.channel)).get_partial_message(post.messages[-1]).delete()
            except discord.HTTPException as error:
                if is_passing(error):
                    raise
            self._showing.pop(post.messages.pop(), None)
            await self._posts.save(self._game, post)

    async def settle(self, post: Post) -> None:
        post.settled = True
        await self._posts.save(self._game, post)
        for message in post.messages:
            self._showing.pop(message, None)

    async def ping(self, channel: int, players: list[int]) -> None:
        with suppress(discord.HTTPException):
            mentions = discord.AllowedMentions(everyone=False, roles=False, users=list(map(discord.Object, players)))
            words = f"{' '.join(f'<@{player}>' for player in players)} your move."
            await (await self._channel(channel)).send(words, allowed_mentions=mentions)


def is_passing(error: discord.HTTPException) -> bool:
    return error.status >= 500 or (error.status == 429 and error.code != 30046)


def _mark(nonce: str) -> int:
    return zlib.crc32(nonce.encode()) >> 1 | 1 << 10
