"""Pictures of turns. One is deleted when its turn leaves the story."""

from typing import NamedTuple

from bot.game.turn import Turn
from bot.store.database import Database

# A story with no plot is one endless scene, which would never get a second picture.
_LONGEST_SCENE = 20


class Picture(NamedTuple):
    id: int
    alt: str
    data: bytes


class Pictures:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def keep(self, game: int, turn: int, alt: str, data: bytes, most_bytes: int) -> Picture | None:
        """Stores a picture, unless its turn has left the story. The oldest pictures of any game make room for it."""
        await self._database.write(
            (
                "REPLACE INTO pictures (game, turn, alt, body) "
                "SELECT game, id, ?, ? FROM turns WHERE game = ? AND id = ? AND live",
                (alt, data, game, turn),
            ),
            # The LIMIT keeps SQLite from handing whole pictures to the sum.
            (
                "DELETE FROM pictures WHERE id IN (SELECT id FROM "
                "(SELECT id, sum(size) OVER (ORDER BY id DESC) AS total "
                "FROM (SELECT id, length(body) AS size FROM pictures LIMIT -1)) WHERE total > ?)",
                (most_bytes,),
            ),
        )
        return await self.of(game, turn)

    async def of(self, game: int, turn: int) -> Picture | None:
        rows = await self._database.read("SELECT id, alt, body FROM pictures WHERE game = ? AND turn = ?", game, turn)
        return Picture(*rows[0]) if rows else None

    async def sizes(self, game: int) -> dict[int, int]:
        """The pictures' sizes in bytes, by turn, in the order of the story."""
        return dict(
            await self._database.read("SELECT turn, length(body) FROM pictures WHERE game = ? ORDER BY 1", game)
        )

    async def scene_has_one(self, game: int, head: Turn) -> bool:
        """An ending is a scene of its own."""
        rows = await self._database.read(
            "SELECT EXISTS (SELECT 1 FROM pictures WHERE game = ?1 AND turn = turns.id), "
            "json_extract(body, '$.plan.new_scene') FROM turns WHERE game = ?1 AND live AND number BETWEEN ?2 AND ?3 "
            "ORDER BY number DESC",
            game,
            head.number if head.plan.ending else head.number - _LONGEST_SCENE + 1,
            head.number,
        )
        return next((bool(painted) for painted, opens in rows if painted or opens), False)
