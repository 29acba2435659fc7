"""Keeping a channel in step with its table.

The database is the truth. Each pass works out what the channel should show now and mends the difference, so a
failed request, a restart and a burst of changes all come to the same thing: another pass.
"""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress

import aiohttp
import discord

from bot.game import hosting
from bot.game.game import LOBBY, Game
from bot.store.database import StoreError
from bot.store.posts import Post
from bot.table import journal
from bot.table.table import Scene, Table
from cogs import cards
from cogs.courier import Courier, is_passing

log = logging.getLogger(__name__)

EDIT_SECONDS = 1.5
RETRY_SECONDS = (1, 2, 5, 15, 30, 60)
# A finished draft is committed within this, and is then posted whole with one request.
_DRAFT_SECONDS = 0.1
_CHANNEL_GONE = (10003, 10004)
_UNEDITABLE = (10008, 50083, 30046)
_FILTERED = (200000, 240000)
_WITHHELD = "This server's message filter blocked the scene. The host can have it retold, under More."


class Writer:
    def __init__(self, client: discord.Client, table: Table, on_finished: Callable[[Table], None]) -> None:
        self.table = table
        self.trouble: str | None = None
        """Why the channel is out of date, if it is."""
        self._posts = table.house.store.posts
        self._courier = Courier(client, self._posts, table.game.id)
        self._on_finished = on_finished
        self._open: dict[int, Post] | None = None
        self._task: asyncio.Task[None] | None = None
        self._dirty = self._repost = False
        self._news = asyncio.Event()
        self._stage: object = None
        self._pinged = table.game.head
        self._filtered: int | None = None

    @property
    def busy(self) -> bool:
        return self._task is not None and not self._task.done()

    def stop(self) -> None:
        if self._task:
            self._task.cancel()

    def refresh(self, *, repost: bool = False) -> None:
        """Called for every token, so it only takes note."""
        game, job = self.table.game, self.table.storyteller.job
        first_words = job is not None and (self._stage == (*_stage(game), True) or bool(self.table.streamed))
        stage = (*_stage(game), first_words)
        if repost or stage != self._stage:
            self._news.set()
        self._stage, self._dirty, self._repost = stage, True, self._repost or repost
        if not self.busy:
            self._task = self.table.house.spawn(self._run())

    async def _wait(self, seconds: float) -> None:
        if seconds > 0:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), seconds)
        self._news.clear()

    async def _run(self) -> None:
        failures = 0
        while self._dirty:
            await self._wait(EDIT_SECONDS - self._courier.quiet_for)
            if (telling := self.table.game.telling) and telling.id not in (self._open or ()):
                with suppress(TimeoutError):
                    await asyncio.wait_for(self.table.until(lambda game: game.telling is None), _DRAFT_SECONDS)
            self._dirty = False
            try:
                await self._mend()
                failures, self.trouble = 0, None
            except (discord.HTTPException, aiohttp.ClientError, OSError, StoreError) as error:
                if getattr(error, "code", None) in _CHANNEL_GONE:
                    await self._give_up()
                    break
                self.trouble = _explain(error)
                log.warning("Game %d cannot be shown: %s", self.table.game.id, self.trouble)
                self._dirty = True
                await self._wait(RETRY_SECONDS[min(failures, len(RETRY_SECONDS) - 1)])
                failures += 1
        if self.table.game.over:
            self._on_finished(self.table)

    async def _give_up(self) -> None:
        """The channel is gone. The game goes on the shelf, where another channel can pick it up."""
        if not self.table.game.over:
            await self.table.change(lambda game: hosting.close_down(game, "The channel was deleted.", shelve=True))
        for post in await self._posts.unsettled(self.table.game.id):
            await self._courier.settle(post)

    async def _mend(self) -> None:
        table, game = self.table, self.table.game
        if self._open is None:
            self._open = {post.turn: post for post in await self._posts.unsettled(game.id)}
        current = game.telling.id if game.telling and not game.over else game.head
        if game.telling and game.telling.reason == "vote" and await self._post(game.head) is None:
            await self._show_current(game.head, await self._final_form(game.head) or [])
        card = await self._current_card()
        if table.game is not game:
            self._dirty = True
            return
        await self._show_current(current, card)
        if game.ballot and not game.telling and self._pinged != game.head:
            self._pinged = game.head
            if game.channel and (players := [seat.player.id for seat in game.seats if seat.ping]):
                await self._courier.ping(game.channel, players)
        for turn in [turn for turn in self._open if turn != current]:
            await self._close(self._open[turn])
        if game.over:
            await self._courier.settle(self._open.pop(current))

    async def _post(self, turn: int) -> Post | None:
        assert self._open is not None
        return self._open.get(turn) or await self._posts.of(self.table.game.id, turn)

    async def _current_card(self) -> cards.Card:
        table, game = self.table, self.table.game
        if table.head is None:
            return cards.lobby(table)
        if game.telling and not game.over:
            return cards.telling(table, game.telling, hidden=self._filtered == game.telling.id)
        scene = self._shown(table.head)
        if game.over or game.ballot is None:
            return cards.last(table, scene, await journal.run_summary(table.house.store, game))
        return cards.open_vote(table, scene, game.ballot)

    def _shown(self, scene: Scene) -> Scene:
        return scene._replace(turn=scene.turn.but(narration=_WITHHELD)) if self._filtered == scene.turn.id else scene

    async def _show_current(self, turn: int, card: cards.Card) -> None:
        channel = self.table.game.channel
        assert self._open is not None and channel
        post = self._open[turn] = await self._post(turn) or Post(turn, channel)
        # After an undo, or on request, the card moves to the foot of the channel.
        if post.settled or self._repost or post.channel != channel:
            post.settled = False
            await self._courier.trim(post)
            post.channel, self._repost = channel, False
        try:
            await self._courier.show(post, card)
        except discord.HTTPException as error:
            if error.code in _FILTERED and self._filtered != turn:
                self._filtered, self._dirty = turn, True
            elif error.code in _UNEDITABLE and post.messages:
                await self._courier.trim(post)
                await self._courier.show(post, card)
            else:
                raise

    async def _final_form(self, turn: int) -> cards.Card | None:
        """None for a turn that has left the story."""
        table, telling = self.table, self.table.game.telling
        if turn == LOBBY:
            return cards.lobby(table)
        if (scene := await table.scene(turn)) is None or (
            telling and telling.reason != "vote" and turn == table.game.head
        ):
            return None
        number = scene.turn.number + 1
        told = await table.house.store.games.turns(table.game.id, number, number)
        return cards.closed(table, self._shown(scene), told[0] if told else telling)

    async def _close(self, post: Post) -> None:
        assert self._open is not None
        try:
            if card := await self._final_form(post.turn):
                await self._courier.show(post, card)
            else:
                await self._courier.trim(post)
        except discord.HTTPException as error:
            # An old card that cannot be edited must not hold up the game.
            if is_passing(error):
                raise
        await self._courier.settle(post)
        del self._open[post.turn]


def _stage(game: Game) -> tuple[object, ...]:
    """A change in this is news, and is shown without the usual gap between edits."""
    return game.status, game.paused, game.head, game.telling and (game.telling.id, game.telling.error)


def _explain(error: Exception) -> str:
    if isinstance(error, StoreError):
        return str(error)
    if isinstance(error, discord.HTTPException) and not is_passing(error):
        return f"Discord will not let me post here ({error.text}). Play carries on once it does."
    return "Discord is not taking my messages just now. Play carries on once it does."
