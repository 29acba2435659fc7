"""What has been told, indexed by word and by meaning.

A passage's rowid packs its game, turn number and place, so that "this game, before that turn" is one range.
Each term carries its game's id, so that a search never reads, or slows with, another game's words.
"""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bot.game.turn import Turn
from bot.narrator import recall
from bot.narrator.recall import PASSAGES_PER_TURN, PassageId
from bot.store.database import Database, Statement

_A_GAME = 1 << 34
_NEXT = "game = ?1 AND live AND number = (SELECT coalesce(max(number) + 1, 0) FROM vectors WHERE game = ?1)"


class Vectors(NamedTuple):
    id: int
    number: int
    body: bytes


def _row(game: int, number: int) -> int:
    return game * _A_GAME + number * PASSAGES_PER_TURN


def _own(game: int, terms: Iterable[str]) -> list[str]:
    return [f"{game}x{term}" for term in terms]


def _entries(game: int, turn: Turn) -> list[tuple[int, str, str]]:
    return [
        (_row(game, turn.number) + place, " ".join(_own(game, recall.terms(text))), text)
        for place, text in enumerate(recall.passages_of(turn))
    ]


def index(game: int, turn: Turn) -> list[Statement]:
    return [("INSERT INTO passages (rowid, terms, text) VALUES (?, ?, ?)", entry) for entry in _entries(game, turn)]


def reindex(game: int, turn: Turn) -> list[Statement]:
    """These do nothing if the turn is not part of the story when they run."""
    live, key = "(SELECT live FROM turns WHERE game = ? AND id = ?)", (game, turn.id)
    rows = _row(game, turn.number), _row(game, turn.number + 1)
    insert = f"INSERT INTO passages (rowid, terms, text) SELECT ?, ?, ? WHERE {live}"
    return [
        (f"DELETE FROM passages WHERE rowid >= ? AND rowid < ? AND {live}", (*rows, *key)),
        *((insert, (*entry, *key)) for entry in _entries(game, turn)),
    ]


def rows_of(game: int, from_number: int = 0) -> tuple[int, int]:
    """The first rowid, and the one after the last."""
    return _row(game, from_number), _row(game + 1, 0)


def forget(game: int, from_number: int = 0) -> Statement:
    return "DELETE FROM passages WHERE rowid >= ? AND rowid < ?", rows_of(game, from_number)


class Passages:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def holding(self, game: int, terms: Sequence[str], turns: range, limit: int) -> list[list[PassageId]]:
        """The newest passages that have each term. The limit keeps a long game as quick as a short one."""
        rows = await self._database.read(
            "SELECT (SELECT json_group_array(rowid - ?) FROM (SELECT rowid FROM passages "
            "WHERE passages MATCH value AND rowid >= ? AND rowid < ? ORDER BY rowid DESC LIMIT ?)) "
            "FROM json_each(?) ORDER BY key",
            _row(game, 0),
            _row(game, turns.start),
            _row(game, turns.stop),
            limit,
            json.dumps([f'"{term}"' for term in _own(game, terms)]),
        )
        return [json.loads(places) for (places,) in rows]

    async def turns_holding(self, game: int, text: str, before: int) -> list[int]:
        """The newest turns with a passage that has all of a text's terms. If it has none, any turn may hold it."""
        if not (terms := _own(game, recall.terms(text))):
            return list(range(before))
        rows = await self._database.read(
            "SELECT rowid FROM passages WHERE passages MATCH ? AND rowid >= ? AND rowid < ? "
            "ORDER BY rowid DESC LIMIT ?",
            " ".join(f'"{term}"' for term in terms),
            _row(game, 0),
            _row(game, before),
            recall.MOST_HOLDERS,
        )
        return [(row - _row(game, 0)) // PASSAGES_PER_TURN for (row,) in rows]

    async def texts(self, game: int, places: Iterable[PassageId]) -> dict[PassageId, str]:
        """The texts of the passages that exist, in the order given."""
        rows = await self._database.read(
            "SELECT value, text FROM json_each(?) CROSS JOIN passages ON passages.rowid = value + ? ORDER BY key",
            json.dumps(list(places)),
            _row(game, 0),
        )
        return dict(rows)

    async def next_without_vectors(self, game: int) -> Turn | None:
        rows = await self._database.read(f"SELECT body FROM turns WHERE {_NEXT}", game)
        return Turn.model_validate_json(rows[0][0]) if rows else None

    async def keep_vectors(self, game: int, turn: Turn, vectors: bytes) -> None:
        """Unless the story has changed meanwhile, so that this turn is no longer the next."""
        insert = (
            f"INSERT INTO vectors (game, number, body) SELECT game, number, ?2 FROM turns WHERE {_NEXT} AND id = ?3"
        )
        await self._database.write((insert, (game, vectors, turn.id)))

    async def vectors(self, game: int, first: int) -> list[Vectors]:
        rows = await self._database.read(
            "SELECT id, number, body FROM vectors WHERE game = ? AND number >= ? ORDER BY number", game, first
        )
        return [Vectors(*row) for row in rows]
