"""One pass over a game's channel: work out what it should show now, and mend the difference.

The database is the truth, so a failed request, a restart and a burst of changes all come to the same thing: another
pass. A message is deleted only after whatever replaces it has been sent.
"""

import discord

from bot.game.game import LOBBY, Game
from bot.store.posts import Post
from bot.table.table import ShownTurn, Table
from bot.view import journal
from cogs.channel.sender import MessageSender, is_transient
from cogs.ui import cards
from cogs.ui.widgets import Route

_ARCHIVED = 50083
_UNEDITABLE = (10008, _ARCHIVED, 30046)
_FILTERED = (200000, 240000)
_MOST_MISSED = 10
_WITHHELD = "This server's message filter blocked the scene. The host can have it retold, under More."
_STRUCK = "This scene was struck."


def _facts_offered(message: discord.Message) -> set[str]:
    items = discord.ui.LayoutView.from_message(message).walk_children()
    routes = (Route.parse(item.custom_id or "") for item in items if isinstance(item, discord.ui.Button))
    return {route.detail for route in routes if route and route.verb == "pin"}


class Reconciler:
    def __init__(self, table: Table, sender: MessageSender) -> None:
        self.repost = False
        """Move the card to the foot of the channel on the next pass."""
        self._table = table
        self._sender = sender
        self._posts = table.services.store.posts
        self._open: dict[int, Post] = {}
        self._surveyed: object = None
        self._finished: Game | None = None
        self._pinged = table.game.head
        self._filtered: int | None = None
        self._swept = False

    async def reconcile(self, *, stalled: bool) -> None:
        """Leaves off if the game changes under it, since that calls for another pass."""
        game = self._table.game
        if game is self._finished or game.channel is None:
            return
        current = game.telling.id if game.telling and not game.over else game.head
        if self._surveyed != (current, game.head):
            await self._survey(game, game.channel, current)
            self._surveyed = current, game.head
        if not self._swept and not game.over:
            await self._sweep(game.channel)
            self._swept = True
        # Turns that never reached the channel go first, so that the story reads in order.
        for post in self._earlier(current):
            if post.sending or not post.messages:
                await self._close(post, game)
        if not await self._show_current(game, game.channel, current, stalled):
            return
        if game.ballot and not game.telling and not game.over and self._pinged != game.head:
            self._pinged = game.head
            if players := [seat.player.id for seat in game.seats if seat.ping]:
                words = f"{' '.join(f'<@{player}>' for player in players)} your move."
                await self._sender.remark(game.channel, words, players)
        for post in self._earlier(current):
            await self._close(post, game)
        if game.over:
            await self._settle(self._open[current])
            self._finished = game

    def _earlier(self, current: int) -> list[Post]:
        return [self._open[turn] for turn in sorted(self._open) if turn != current]

    async def _post(self, turn: int) -> Post | None:
        return self._open.get(turn) or await self._posts.of(self._table.game.id, turn)

    async def _survey(self, game: Game, channel: int, current: int) -> None:
        """Find the posts that need work. The story can have moved any distance while the channel was out of reach."""
        games = self._table.services.store.games
        for owed in await self._posts.owed(game.id):
            self._open.setdefault(owed.turn, owed)
        # A finale's post is settled by the time that it is struck.
        retelling = game.telling and game.telling.reason != "vote" and not game.over
        if retelling and (retold := await self._post(game.head)) and retold.messages:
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
            if (told := await games.turn(game.id, turn)) is None or told.parent is None:
                return
            turn = told.parent

    async def _sweep(self, channel: int) -> None:
        """A restored backup knows nothing of what was sent after it. That keeps its words and loses its buttons."""
        known = [message for post in self._open.values() if post.channel == channel for message in post.messages]
        if not known or not (later := await self._sender.own_messages(channel, max(known))):
            return
        lost = await self._sender.unrecorded(channel, later)
        facts = {str(fact.id) for fact in await self._table.services.store.memories.facts(self._table.game.id)}
        for message in later:
            if message in lost or _facts_offered(message) - facts:
                await self._sender.remove_buttons(message)
        self.repost |= bool(lost)

    async def _unsettle(self, post: Post) -> None:
        if post.settled:
            post.settled, self._open[post.turn] = False, post
            await self._posts.save(self._table.game.id, post)

    async def _current_card(self, stalled: bool) -> cards.Card:
        table, game = self._table, self._table.game
        if table.head is None:
            return cards.lobby(table)
        if game.telling and not game.over:
            return cards.telling(table, game.telling, hidden=self._filtered == game.telling.id, stalled=stalled)
        scene = self._shown(table.head)
        if game.over or game.ballot is None:
            run = [] if game.status == "shelved" else await journal.run_summary(table.services.store, game)
            return cards.last(table, scene, run)
        return cards.open_vote(table, scene, game.ballot)

    def _shown(self, scene: ShownTurn) -> ShownTurn:
        game, turn = self._table.game, scene.turn
        if game.telling and game.telling.reason == "strike" and turn.id == game.head:
            return scene._replace(turn=turn.but(narration=_STRUCK))
        return scene._replace(turn=turn.but(narration=_WITHHELD)) if self._filtered == turn.id else scene

    async def _show_current(self, game: Game, channel: int, turn: int, stalled: bool) -> bool:
        post, card = await self._post(turn) or Post(turn, channel), await self._current_card(stalled)
        if self._table.game is not game:
            return False
        self._open[turn] = post
        # After an undo, or on request, the card moves to the foot of the channel.
        if post.settled or self.repost or post.channel != channel:
            post, self.repost = await self._start_afresh(post, channel), False
        try:
            await self._sender.show(post, card)
        except discord.HTTPException as error:
            if error.code in _FILTERED and self._filtered != turn:
                self._filtered = turn
                return await self._show_current(game, channel, turn, stalled)
            if error.code not in _UNEDITABLE or not post.messages:
                raise
            await self._sender.show(await self._start_afresh(post, channel), card)
        return True

    async def _start_afresh(self, post: Post, channel: int) -> Post:
        fresh = Post(post.turn, channel)
        posts = [fresh, *filter(None, [post.orphaned()])]
        await self._posts.save(self._table.game.id, *posts)
        self._open |= {each.turn: each for each in posts}
        return fresh

    async def _final_form(self, turn: int) -> cards.Card | None:
        """None for a turn that has left the story."""
        table, game = self._table, self._table.game
        if turn == LOBBY:
            return cards.lobby(table)
        if (scene := await table.scene(turn)) is None:
            return None
        if game.telling and game.telling.reason != "vote" and turn == game.head:
            return None
        number = scene.turn.number + 1
        told = await table.services.store.games.turns(game.id, number, number)
        return cards.closed(table, self._shown(scene), told[0] if told else game.telling)

    async def _close(self, post: Post, game: Game) -> None:
        card = await self._final_form(post.turn)
        try:
            await (self._sender.show(post, card) if card else self._sender.trim(post))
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

    async def give_up(self) -> None:
        """The channel is gone, and its messages with it."""
        await self._posts.abandon(self._table.game.id)
        self._open, self._surveyed = {}, None
