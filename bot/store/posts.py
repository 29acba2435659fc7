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


class Posts:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def _select(self, where: str, *values: object) -> list[Post]:
        rows = await self._database.read(
            f"SELECT turn, channel, messages, sending, settled FROM posts WHERE {where} ORDER BY turn", *values
        )
        return [Post(turn, where, json.loads(ids), sending, bool(done)) for turn, where, ids, sending, done in rows]

    async def unsettled(self, game: int) -> list[Post]:
        return await self._select("game = ? AND NOT settled", game)

    async def of(self, game: int, turn: int) -> Post | None:
        return next(iter(await self._select("game = ? AND turn = ?", game, turn)), None)

    async def save(self, game: int, post: Post) -> None:
        values = (game, post.turn, post.channel, json.dumps(post.messages), post.sending, post.settled)
        await self._database.write(("REPLACE INTO posts VALUES (?, ?, ?, ?, ?, ?)", values))
