"""Keeping a channel in step with its table: when to make a pass, and what to do when one fails."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

import discord

from bot.game.game import Game
from bot.table.facades.posts import PostLog, StoreError
from bot.table.registry import Tables
from bot.table.table import Table
from cogs.channel.reconciler import Reconciler
from cogs.channel.sender import MessageSender, RateLimiter
from cogs.failures import FAILURES, is_transient
from cogs.ui.markup import plain

log = logging.getLogger(__name__)

EDIT_SECONDS = 1.5
RETRY_SECONDS = (1, 2, 5, 15, 30, 60)
# Discord bans an address that is refused too often.
_REFUSAL_PATIENCE = 5
_GIVE_UP_SECONDS = 86400
# Without reading chat the bot hears of no deleted message, so it looks at a quiet card now and then.
LOOK_SECONDS = (30, 120, 600, 3600)
# A finished draft is committed within this, and is then posted whole with one request.
_DRAFT_SECONDS = 0.1
_LATELY_SECONDS = 300
_GOODBYE = "⏸️ The bot is being switched off. Your votes are kept, and the game carries on when it is back."
_CHANNEL_GONE = (10003, 10004)
PrivateReply = Callable[[str], Awaitable[None]]


class ChannelUpdater:
    def __init__(
        self,
        client: discord.Client,
        limiter: RateLimiter,
        tables: Tables,
        table: Table,
        on_finished: Callable[[Table], None],
    ) -> None:
        self.table = table
        self.trouble: str | None = None
        """Why the channel is out of date, if it is."""
        self._tables = tables
        posts = PostLog(table)
        self._sender = MessageSender(client, limiter, posts)
        self._reconciler = Reconciler(table, self._sender, posts)
        self._on_finished = on_finished
        self._task: asyncio.Task[None] | None = None
        self._dirty = self._disk_reported = False
        self._news = asyncio.Event()
        self._stage: object = None
        self._shown_telling: int | None = None
        self._game = table.game
        self._reply_privately: PrivateReply | None = None
        self._looks = 0
        self._next_look: asyncio.TimerHandle | None = None

    @property
    def busy(self) -> bool:
        return self._task is not None and not self._task.done()

    def stop(self) -> None:
        for pending in filter(None, [self._task, self._next_look]):
            pending.cancel()

    def refresh(self, *, repost: bool = False) -> None:
        """Called for every token, so it only takes note."""
        game = self.table.game
        first_words = self.table.is_requested and (self._stage == (*_stage(game), True) or bool(self.table.streamed))
        stage = (*_stage(game), first_words)
        if repost or stage != self._stage or (self.trouble and game is not self._game):
            self._news.set()
        self._stage, self._game, self._looks = stage, game, 0
        self._reconciler.repost |= repost
        self._start()

    def look(self) -> None:
        """The channel may not be as it was left."""
        self._sender.forget()
        self._news.set()
        self._start()

    async def say_goodbye(self) -> None:
        """Only to a table that is in the middle of play."""
        game = self.table.game
        if game.channel and game.status == "playing" and self._tables.now() - game.played_at < _LATELY_SECONDS:
            await self._sender.send_notice(game.channel, _GOODBYE)

    async def report_to(self, reply_privately: PrivateReply) -> None:
        """Whoever moved last is told in private if the channel cannot show it."""
        self._reply_privately = reply_privately
        if self.trouble:
            await self._report(self.trouble)

    async def _report(self, trouble: str) -> None:
        reply_privately, self._reply_privately = self._reply_privately, None
        if reply_privately:
            with suppress(*FAILURES):
                await reply_privately(plain(trouble))

    def _start(self) -> None:
        self._dirty = True
        if not self.busy:
            self.stop()
            self._task = self._tables.spawn(self._run())

    def _look_again(self) -> None:
        self._looks, self._reply_privately = self._looks + 1, None
        self.look()

    async def _wait(self, seconds: float) -> None:
        if seconds > 0:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._news.wait()
        self._news.clear()

    async def _run(self) -> None:
        table, failures = self.table, 0
        while self._dirty:
            await self._wait(EDIT_SECONDS - self._sender.limiter.quiet_for)
            if (telling := table.game.telling) and telling.id != self._shown_telling:
                self._shown_telling = telling.id
                with suppress(TimeoutError):
                    async with asyncio.timeout(_DRAFT_SECONDS):
                        await table.until(lambda game: game.telling is None)
            self._dirty = False
            try:
                await self._pass()
                failures = 0
            except (*FAILURES, StoreError) as error:
                await self._failed(error, failures)
                failures += 1
        if table.game.over:
            # The ending's picture or clip may still be on its way, and calls for another pass when it is over.
            if not table.media.is_busy:
                self._on_finished(table)
        elif self._looks < len(LOOK_SECONDS):
            self._next_look = asyncio.get_running_loop().call_later(LOOK_SECONDS[self._looks], self._look_again)

    async def _pass(self) -> None:
        table, channel = self.table, self.table.game.channel
        try:
            await self._reconciler.reconcile(stalled=self._looks > 0)
        except discord.HTTPException as error:
            if error.code not in _CHANNEL_GONE:
                raise
            await self._reconciler.channel_deleted(channel)
            self._dirty = not table.game.over
        self.trouble = None
        if table.unsaved:
            await self._report_disk(table.unsaved)
        else:
            self._disk_reported = False

    async def _failed(self, error: Exception, failures: int) -> None:
        refused = isinstance(error, discord.HTTPException) and not is_transient(error)
        if (trouble := _explain(error)) != self.trouble:
            log.warning("Game %d cannot be shown: %s", self.table.game.id, trouble)
        self.trouble = trouble
        if isinstance(error, StoreError):
            await self._report_disk(str(error))
        elif refused or failures:
            await self._report(trouble)
        # A table that nobody has played for a day waits for a click instead.
        if self._tables.now() - self.table.game.played_at < _GIVE_UP_SECONDS:
            self._dirty = True
            seconds = RETRY_SECONDS[min(failures, len(RETRY_SECONDS) - 1)]
            await self._wait(seconds * (_REFUSAL_PATIENCE if refused else 1))

    async def _report_disk(self, why: str) -> None:
        """A card cannot be sent without recording it, so this goes beside the cards."""
        if not self._disk_reported and (channel := self.table.game.channel):
            self._disk_reported = True
            await self._sender.send_notice(channel, f"⚠️ {plain(why)} Play carries on by itself once that is mended.")


def _stage(game: Game) -> tuple[object, ...]:
    """A change in this is news, and is shown without the usual gap between edits."""
    return game.status, game.paused, game.head, game.telling and (game.telling.id, game.telling.error)


def _explain(error: Exception) -> str:
    if isinstance(error, StoreError):
        return str(error)
    if isinstance(error, discord.HTTPException) and not is_transient(error):
        return f"Discord will not let me post here ({error.text}). Play carries on once it does."
    return "Discord is not taking my messages just now. Play carries on once it does."
