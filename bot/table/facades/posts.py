"""The record of which messages show one table's turns."""

from bot.game.game import Game
from bot.game.play import lifecycle, voting
from bot.store.database import StoreError
from bot.store.pictures import Picture
from bot.store.posts import Post, clip_of
from bot.table.table import Table

__all__ = ["Picture", "Post", "PostLog", "StoreError", "clip_of"]


class PostLog:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._store = table.services.store
        self._game = table.game.id

    async def owed(self) -> list[Post]:
        return await self._store.posts.owed(self._game)

    async def of(self, turn: int) -> Post | None:
        return await self._store.posts.of(self._game, turn)

    async def in_channel(self, channel: int) -> list[Post]:
        """A channel's posts, of every game."""
        return await self._store.posts.in_channel(channel)

    async def save(self, *posts: Post) -> None:
        await self._store.posts.save(self._game, *posts)

    async def turn_of(self, message: int) -> int | None:
        return await self._store.posts.turn_of(self._game, message)

    async def parent_of(self, turn: int) -> int | None:
        told = await self._store.games.turn(self._game, turn)
        return told.parent if told else None

    async def fact_ids(self) -> list[int]:
        return [fact.id for fact in await self._store.memories.facts(self._game)]

    async def reminder_sent(self) -> None:
        await self._table.change(voting.reminder_sent)

    async def channel_deleted(self, channel: int | None) -> None:
        """Shelves the game, unless another channel has picked it up already."""

        def rule(game: Game) -> Game:
            moot = game.over or game.channel != channel
            return game if moot else lifecycle.close_down(game, "The channel was deleted.", shelve=True)

        await self._table.change(rule)
        await self._store.posts.abandon(self._game)
