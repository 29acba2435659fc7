"""Full-text search over what has been told.

A passage's rowid packs its game, turn number and place, so that "this game, before that turn" is one range.
Each term carries its game's id, so that a search never reads, or slows with, another game's words.
"""

from collections.abc import Iterable, Sequence

from bot.game.turn import Turn
from bot.narrator import recall
from bot.narrator.recall import Passage
from bot.store.database import Database, Statement

_A_TURN = 1 << 10
_A_GAME = 1 << 34


def _row(game: int, number: int) -> int:
    return game * _A_GAME + number * _A_TURN


def _own(game: int, terms: Iterable[str]) -> list[str]:
    return [f"{game}x{term}" for term in terms]


def index(game: int, turn: Turn) -> list[Statement]:
    return [
        (
            "INSERT INTO passages (rowid, terms, text) VALUES (?, ?, ?)",
            (_row(game, turn.number) + place, " ".join(_own(game, recall.terms(text))), text),
        )
        for place, text in enumerate(recall.passages_of(turn)[:_A_TURN])
    ]


def forget(game: int, from_number: int = 0) -> Statement:
    return "DELETE FROM passages WHERE rowid >= ? AND rowid < ?", (_row(game, from_number), _row(game + 1, 0))


class Passages:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def search(self, game: int, terms: Sequence[str], before: int, limit: int) -> list[Passage]:
        if not terms:
            return []
        rows = await self._database.read(
            "SELECT rowid, text, -rank FROM passages WHERE passages MATCH ? AND rowid >= ? AND rowid < ? "
            "ORDER BY rank LIMIT ?",
            " OR ".join(f'"{term}"' for term in _own(game, terms)),
            _row(game, 0),
            _row(game, before),
            limit,
        )
        return [Passage(row % _A_GAME // _A_TURN, text, score) for row, text, score in rows]
