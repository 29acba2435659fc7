"""Playing by typing: a reply to the card, a mention of the bot, or a direct message.

Without the privileged intent, Discord sends the words of no other message. A reply whose ping is off comes empty.
"""

import logging
from contextlib import suppress
from typing import NamedTuple

import discord
from cachetools import LRUCache
from discord.ext import commands

from bot.game.errors import Refused
from bot.game.game import Actor
from bot.game.person import Person
from bot.game.play.seating import NotSeated
from bot.table import messages
from bot.table.facades.posts import PostLog
from bot.table.moves import Moves
from bot.table.table import Table
from cogs.checks.channel_rights import is_age_restricted
from cogs.client import Client
from cogs.failures import FAILURES
from cogs.ui.markup import plain
from cogs.ui.widgets import NO_MENTIONS

log = logging.getLogger(__name__)

REACTIONS: dict[messages.Taken, str] = {
    "vote": "✅",
    "action": "✅",
    "impossible": "🚫",
    "question": "🔎",
    "talk": "💬",
    "chat": "👀",
}
REFUSED = "⚠️"
_NO_WORDS = "I see no words there. Discord hides a reply from me unless its @ ping is on."
_SHOWN_SECONDS = 60


class _Action(NamedTuple):
    moves: Moves
    text: str


class Messages(commands.Cog):
    def __init__(self, bot: Client) -> None:
        self._bot = bot
        self._actions: LRUCache[int, _Action] = LRUCache(2000)
        """By message. After a restart, editing or deleting an earlier one changes nothing."""

    @commands.Cog.listener()
    async def on_message(self, message: discord.Message) -> None:
        table = self._bot.tables.at(message.channel.id)
        if table is None or message.author.bot or message.is_system():
            return
        card = await self._card_replied_to(table, message)
        # A reply to an older card is a remark on the story.
        if card == table.game.head or self._mentions(message) or (card is None and message.guild is None):
            await self._take(table, message, self._words(message))
        elif card is not None and card == await PostLog(table).parent_of(table.game.head):
            await self._react(message, "⌛")

    @commands.Cog.listener()
    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        old, text = self._actions.get(event.message_id), self._words(event.message)
        if old and text and text != old.text and await self._take_back(event.message_id):
            await self._take(old.moves.table, event.message, text)

    @commands.Cog.listener()
    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        await self._take_back(event.message_id)

    async def _take_back(self, message: int) -> bool:
        """False if it was no action, or its vote has closed."""
        with suppress(Refused):
            if action := self._actions.pop(message, None):
                await messages.take_back(*action)
                return True
        return False

    @property
    def _tags(self) -> tuple[str, str]:
        assert self._bot.user
        return f"<@{self._bot.user.id}>", f"<@!{self._bot.user.id}>"

    def _mentions(self, message: discord.Message) -> bool:
        return any(tag in message.content for tag in self._tags)

    def _words(self, message: discord.Message) -> str:
        text = message.content
        for tag in self._tags:
            text = text.replace(tag, " ")
        # A story keeps no player's name, so that /forget-me can erase it.
        table = self._bot.tables.at(message.channel.id)
        for user in message.mentions:
            seat = table.game.seat_of(user.id) if table else None
            text = text.replace(user.mention, seat.hero.name if seat and seat.hero else "someone")
        return text.strip()

    async def _card_replied_to(self, table: Table, message: discord.Message) -> int | None:
        """Its turn. The store is asked only about replies to the bot."""
        replied = message.reference.resolved if message.reference else None
        if not (isinstance(replied, discord.Message) and replied.author == self._bot.user):
            return None
        return await PostLog(table).turn_of(replied.id)

    async def _take(self, table: Table, message: discord.Message, text: str) -> None:
        author, checks = message.author, self._bot.checks
        moves = Moves(table, Actor(Person(id=author.id, name=author.display_name)), table.game.head)
        try:
            await checks.admit_a_message(author.id, message.guild.id if message.guild else None)
            if not text:
                raise Refused(_NO_WORDS)
            if not is_age_restricted(message.channel) and getattr(message.channel, "parent", True):
                await table.lower_rating()
            taken = await messages.take(moves, text)
        except Exception as error:
            await self._refuse(message, error)
            return
        if taken in ("action", "impossible"):
            self._actions[message.id] = _Action(moves, text)
        await self._react(message, REACTIONS[taken])

    async def _refuse(self, message: discord.Message, error: Exception) -> None:
        """The reason is given a few times at most, so that nobody can have the bot flood the channel."""
        if not isinstance(error, Refused):
            log.error("A message could not be taken", exc_info=error)
        words = str(error) if isinstance(error, Refused) else "Something went wrong on my side. Try that again."
        words += " Press any number on the card." * isinstance(error, NotSeated)
        with suppress(Refused, *FAILURES):
            self._bot.checks.spend(message.author.id, "post")
            await self._react(message, REFUSED)
            await message.reply(plain(words), delete_after=_SHOWN_SECONDS, allowed_mentions=NO_MENTIONS)

    async def _react(self, message: discord.Message, emoji: str) -> None:
        """The card shows the result too, so a bot that may not react loses little."""
        with suppress(*FAILURES):
            await message.add_reaction(emoji)
