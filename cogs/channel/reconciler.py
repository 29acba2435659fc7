"""One pass over a game's channel: work out what it should show now, and send the difference.

The database is the truth, so a failed request, a restart and a burst of changes all come to the same thing: another
pass. A message is deleted only after whatever replaces it has been sent.
"""

import discord

from bot.game.game import Game
from bot.game.play import voting
from bot.table.facades.posts import Picture, Post, PostLog, clip_of
from bot.table.facades.views import Views
from bot.table.table import Table
from bot.view.views import ClosedView, LobbyView, TableView, TellingView, VoteView
from cogs.channel.sender import MessageSender
from cogs.failures import is_transient
from cogs.ui import cards
from cogs.ui.widgets import Route

_ARCHIVED = 50083
_UNEDITABLE = (10008, _ARCHIVED, 30046)
_FILTERED = (200000, 240000)
_MOST_MISSED = 10
_WITHHELD = "This server's message filter blocked the scene. The host can have it retold, under More."


def _facts_offered(message: discord.Message) -> set[str]:
    items = discord.ui.LayoutView.from_message(message).walk_children()
    routes = (Route.parse(item.custom_id or "") for item in items if isinstance(item, discord.ui.Button))
    return {route.detail for route in routes if route and route.verb == "pin"}


class Reconciler:
    def __init__(self, table: Table, sender: MessageSender, posts: PostLog) -> None:
        self.repost = False
        """Move the card to the foot of the channel on the next pass."""
        self._table = table
        self._sender = sender
        self._posts = posts
        self._views = Views(table)
        self._open: dict[int, Post] = {}
        self._checked: object = None
        self._finished: Game | None = None
        self._pinged = table.game.head
        self._reminded: float | None = None
        """The deadline last reminded of, in case that could not be saved."""
        self._filtered: int | None = None
        self._swept = False

    async def reconcile(self, *, stalled: bool) -> None:
        """Leaves off if the game changes under it, since that calls for another pass."""
        game = self._table.game
        if game is self._finished or game.channel is None:
            return
        was_busy = self._table.media.is_busy
        current = game.telling.id if game.telling and not game.over else game.head
        if self._checked != (current, game.head):
            await self._find_owed(game, game.channel, current)
            self._checked = current, game.head
        for turn in list(painted := self._table.media.painted):
            # Its vote may have closed while it was being painted.
            if turn != current and (post := await self._post(turn)) and post.messages:
                await self._unsettle(post)
            painted.discard(turn)
        if not self._swept and not game.over:
            await self._sweep(game.channel)
            self._swept = True
        # Turns that never reached the channel go first, so that the story reads in order.
        for post in self._earlier(current):
            if post.sending or not post.messages:
                await self._close(post, game)
        if not await self._show_current(game, game.channel, current, stalled):
            return
        if self._table.game is game and self._filtered != current and (clip := self._table.media.take_clip()):
            turn, (suffix, data) = clip
            name = f"turn-{self._table.turn.number}{suffix}"
            await self._sender.send_file(Post(clip_of(turn), game.channel, settled=True), name, data)
        if game.ballot and not game.telling and not game.over and self._pinged != game.head:
            self._pinged = game.head
            await self._mention(game.channel, [seat.player.id for seat in game.seats if seat.ping], "your move.")
        if (closes_at := voting.reminder_owed(game)) and closes_at != self._reminded:
            await self._mention(game.channel, game.undecided, f"the vote closes <t:{round(closes_at)}:R>.")
            self._reminded = closes_at
            await self._posts.reminder_sent()
        for post in self._earlier(current):
            await self._close(post, game)
        if game.over and not was_busy:
            await self._settle(self._open[current])
            self._finished = game

    async def _mention(self, channel: int, players: list[int], words: str) -> None:
        if players:
            await self._sender.send_notice(channel, " ".join([*(f"<@{each}>" for each in players), words]), players)

    def _earlier(self, current: int) -> list[Post]:
        return [self._open[turn] for turn in sorted(self._open) if turn != current]

    async def _post(self, turn: int) -> Post | None:
        return self._open.get(turn) or await self._posts.of(turn)

    async def _find_owed(self, game: Game, channel: int, current: int) -> None:
        """Find the posts that need work. The story can have moved any distance while the channel was out of reach."""
        for owed in await self._posts.owed():
            self._open.setdefault(owed.turn, owed)
        # A finale's post is settled by the time that it is struck.
        retelling = game.telling and game.telling.reason != "vote" and not game.over
        for each in (game.head, clip_of(game.head)) if retelling else ():
            if (retold := await self._post(each)) and retold.messages:
                await self._unsettle(retold)
        # A half-told turn's post is taken down when its game is shelved, and a loaded save's were never put up.
        own = await self._post(current)
        if own and (own.messages or not own.settled):
            return
        turn = game.telling.parent if game.telling and game.telling.id == current else current
        for _ in range(_MOST_MISSED):
            if turn != current and (post := await self._post(turn)):
                # What it says was chosen next is out of date.
                if post.messages or not own:
                    await self._unsettle(post)
                return
            if turn != current:
                self._open[turn] = Post(turn, channel)
            if (parent := await self._posts.parent_of(turn)) is None:
                return
            turn = parent

    async def _sweep(self, channel: int) -> None:
        """A restored backup knows nothing of what was sent after it. That keeps its words and loses its buttons."""
        known = [message for post in self._open.values() if post.channel == channel for message in post.messages]
        if not known or not (later := await self._sender.own_messages(channel, max(known))):
            return
        lost = await self._sender.unrecorded(channel, later)
        facts = set(map(str, await self._posts.fact_ids()))
        for message in later:
            if message in lost or _facts_offered(message) - facts:
                await self._sender.remove_buttons(message)
        self.repost |= bool(lost)

    async def _unsettle(self, post: Post) -> None:
        if post.settled:
            post.settled, self._open[post.turn] = False, post
            await self._posts.save(post)

    def _card(self, view: TableView | ClosedView, *, stalled: bool = False) -> cards.Card:
        if isinstance(view, LobbyView):
            return cards.lobby(view)
        if isinstance(view, TellingView):
            return cards.telling(view._replace(streamed="") if self._filtered == view.turn else view, stalled=stalled)
        if self._filtered == view.turn.id and not view.turn.struck:
            view = view._replace(turn=view.turn._replace(narration=_WITHHELD, asides=()))
        if isinstance(view, VoteView):
            return cards.open_vote(view)
        return cards.closed(view) if isinstance(view, ClosedView) else cards.last(view)

    async def _show_current(self, game: Game, channel: int, turn: int, stalled: bool) -> bool:
        post, card = (
            await self._post(turn) or Post(turn, channel),
            self._card(await self._views.current(), stalled=stalled),
        )
        picture = await self._picture(turn)
        if self._table.game is not game:
            return False
        self._open[turn] = post
        # After an undo, or on request, the card moves to the foot of the channel.
        if post.settled or self.repost or post.channel != channel:
            post, self.repost = await self._start_afresh(post, channel), False
        try:
            await self._sender.show(post, card, picture)
        except discord.HTTPException as error:
            if error.code in _FILTERED and self._filtered != turn:
                self._filtered = turn
                return await self._show_current(game, channel, turn, stalled)
            if error.code not in _UNEDITABLE or not post.messages:
                raise
            await self._sender.show(await self._start_afresh(post, channel), card, picture)
        return True

    async def _picture(self, turn: int) -> Picture | None:
        """Not for a scene that the server's filter blocked, since its alt text quotes the scene."""
        return None if self._filtered == turn else await self._table.media.picture(turn)

    async def _start_afresh(self, post: Post, channel: int) -> Post:
        fresh = Post(post.turn, channel)
        posts = [fresh, *filter(None, [post.orphaned()])]
        await self._posts.save(*posts)
        self._open |= {each.turn: each for each in posts}
        return fresh

    async def _close(self, post: Post, game: Game) -> None:
        view = await self._views.earlier(post.turn)
        card = self._card(view) if view else None
        try:
            await (self._sender.show(post, card, await self._picture(post.turn)) if card else self._sender.trim(post))
        except discord.HTTPException as error:
            here = post.channel == game.channel
            if is_transient(error) or (here and error.status == 403):
                raise
            if here and error.code == _ARCHIVED and not game.over:
                return  # The next card to be sent reopens the thread.
            # An old card that can never be changed must not hold up the game.
            if card is None:
                post.messages = []
        await self._settle(post)

    async def _settle(self, post: Post) -> None:
        await self._sender.settle(post)
        del self._open[post.turn]

    async def channel_deleted(self, channel: int | None) -> None:
        """Its messages are gone with it."""
        await self._posts.channel_deleted(channel)
        self._open, self._checked = {}, None
