"""Recall by meaning: a vector for every passage, made in the background and searched in memory."""

import asyncio
from bisect import bisect_left
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple
from weakref import WeakValueDictionary

from cachetools import LRUCache

from bot.llm.embeddings import WIDTH, EmbeddingModel
from bot.narrator import recall
from bot.narrator.recall import PASSAGES_PER_TURN, PassageId
from bot.narrator.text import is_english
from bot.store.database import StoreError
from bot.store.passages import Passages

_GAMES_IN_MEMORY = 4
# Undoing fewer turns than this does not read a long game's vectors all over again.
_REWOUND_TURNS = 8


class _Rows(NamedTuple):
    """A game's vectors, and the id of each turn's row of them."""

    ids: list[int] = []
    places: list[PassageId] = []
    vectors: bytes = b""


class VectorIndex:
    def __init__(self, model: EmbeddingModel, passages: Passages) -> None:
        self._model = model
        self._passages = passages
        self._sheets: LRUCache[int, _Rows] = LRUCache(_GAMES_IN_MEMORY)
        self._studying: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    async def index_turns(self, game: int) -> None:
        """Gives vectors to the turns that have none, such as those of a loaded save. The model knows only English."""
        async with self._studying.setdefault(game, asyncio.Lock()):
            with suppress(StoreError):
                while self._model.ready and (turn := await self._passages.next_without_vectors(game)):
                    texts = recall.passages_of(turn) if is_english(turn.narration) else []
                    vectors = [await self._model.embed(text) for text in texts]
                    if self._model.ready:
                        await self._passages.keep_vectors(game, turn, b"".join(vectors))

    async def near(
        self, game: int, text: str, turns: range, also: Iterable[PassageId], limit: int
    ) -> dict[PassageId, float]:
        """The cosine to the text of the nearest passages, and of those in `also` that have a vector."""
        if not self._model.ready:
            return {}
        sheet = await self._sheet(game)
        start, stop = (bisect_left(sheet.places, number * PASSAGES_PER_TURN) for number in (turns.start, turns.stop))
        if start >= stop:
            return {}
        found = ((bisect_left(sheet.places, place, start, stop), place) for place in also)
        rows = [row - start for row, place in found if row < stop and sheet.places[row] == place]
        cosines = await self._model.nearest(text, memoryview(sheet.vectors)[start * WIDTH : stop * WIDTH], rows, limit)
        return {sheet.places[start + row]: cosine for row, cosine in cosines.items()}

    async def _sheet(self, game: int) -> _Rows:
        sheet = self._sheets.get(game, _Rows())
        rows = await self._passages.vectors(game, max(0, len(sheet.ids) - _REWOUND_TURNS))
        # Rows leave only from the end, so one that is unchanged vouches for all before it.
        same = [row.number + 1 for row in rows if sheet.ids[row.number : row.number + 1] == [row.id]]
        if not same and len(sheet.ids) > _REWOUND_TURNS:
            rows = await self._passages.vectors(game, 0)
        turns = max(same, default=0)
        if (new := [row for row in rows if row.number >= turns]) or turns < len(sheet.ids):
            kept = bisect_left(sheet.places, turns * PASSAGES_PER_TURN)
            places = [row.number * PASSAGES_PER_TURN + place for row in new for place in range(len(row.body) // WIDTH)]
            vectors = b"".join([memoryview(sheet.vectors)[: kept * WIDTH], *(row.body for row in new)])
            sheet = _Rows(sheet.ids[:turns] + [row.id for row in new], sheet.places[:kept] + places, vectors)
        self._sheets[game] = sheet
        return sheet
