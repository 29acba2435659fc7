"""Which messages show which turn."""

import json
from dataclasses import dataclass, field

from bot.store.database import Database


@dataclass
class Post:
    turn: int
    channel: int
    messages: list[int] = field(default_factory=list)
    sending: str | None = None
    """The nonce of a message that may have been sent without its id being recorded."""
    settled: bool = False
    """In its last form, with no buttons to keep up to date."""

    def orphaned(self) -> "Post | None":
        """Its messages under a number that no turn has, so that they are deleted like an undone turn's."""
        mark = self.messages[0] if self.messages else int(self.sending or 0)
        return Post(-mark, self.channel, self.messages, self.sending) if mark else None


def clip_of(turn: int) -> int:
    """What a turn's clip is posted under. No turn has this number, so an unsettled clip is deleted."""
    return -turn


class Posts:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def _select(self, where: str, *values: object) -> list[Post]:
        rows = await self._database.read(
            f"SELECT turn, channel, messages, sending, settled FROM posts WHERE {where} ORDER BY turn", *values
        )
        return [Post(turn, where, json.loads(ids), sending, bool(done)) for turn, where, ids, sending, done in rows]

    async def owed(self, game: int) -> list[Post]:
        """The posts not yet in their last form, and those still showing a turn that has left the story."""
        undone = "messages != '[]' AND abs(turn) IN (SELECT id FROM turns WHERE game = ? AND NOT live)"
        return await self._select(f"game = ? AND (NOT settled OR {undone})", game, game)

    async def of(self, game: int, turn: int) -> Post | None:
        return next(iter(await self._select("game = ? AND turn = ?", game, turn)), None)

    async def turn_of(self, game: int, message: int) -> int | None:
        rows = await self._database.read(
            "SELECT turn FROM posts, json_each(messages) AS id WHERE game = ? AND id.value = ?", game, message
        )
        return rows[0][0] if rows else None

    async def in_channel(self, channel: int) -> list[Post]:
        """A channel's posts, of every game."""
        return await self._select("channel = ?", channel)

    async def channels(self, game: int) -> set[int]:
        """Everywhere that it has been told."""
        rows = await self._database.read("SELECT DISTINCT channel FROM posts WHERE game = ?", game)
        return {channel for (channel,) in rows}

    async def save(self, game: int, *posts: Post) -> None:
        rows = ((game, p.turn, p.channel, json.dumps(p.messages), p.sending, p.settled) for p in posts)
        await self._database.write(*(("REPLACE INTO posts VALUES (?, ?, ?, ?, ?, ?)", row) for row in rows))

    async def abandon(self, game: int) -> None:
        await self._database.write(
            ("UPDATE posts SET settled = 1, sending = NULL, messages = '[]' WHERE game = ? AND NOT settled", (game,))
        )
