"""Recall by meaning: a vector for every passage, made in the background and searched in memory."""

import asyncio
from bisect import bisect_left
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple
from weakref import WeakValueDictionary

from cachetools import LRUCache

from bot.game.turn import Turn
from bot.llm.embeddings import WIDTH, EmbeddingModel
from bot.narrator import recall
from bot.narrator.recall import PASSAGES_PER_TURN, PassageId
from bot.narrator.text import is_english
from bot.store.database import StoreError
from bot.store.passages import Passages, Vectors

_GAMES_IN_MEMORY = 4
# Undoing fewer turns than this does not read a long game's vectors all over again.
_REWOUND_TURNS = 8
# A row made by the multilingual model ends in this byte, and one made by the English model has only vectors.
_MULTILINGUAL = b"m"
_PASSAGES_TO_TELL_A_LANGUAGE = 8


class _Rows(NamedTuple):
    """The id of each of a game's rows, and the vectors of those made by the same model as its newest."""

    ids: list[int] = []
    places: list[PassageId] = []
    vectors: bytes = b""
    multilingual: bool = False


def _is_multilingual(row: Vectors) -> bool:
    return len(row.body) % WIDTH == len(_MULTILINGUAL)


class VectorIndex:
    def __init__(self, model: EmbeddingModel, passages: Passages) -> None:
        self._model = model
        self._passages = passages
        self._loaded: LRUCache[int, _Rows] = LRUCache(_GAMES_IN_MEMORY)
        self._indexing: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    async def index_turns(self, game: int) -> None:
        """Gives vectors to the turns that have none, such as those of a loaded save."""
        async with self._indexing.setdefault(game, asyncio.Lock()):
            with suppress(StoreError):
                while turn := await self._passages.next_without_vectors(game):
                    english = await self._is_in_english(game, turn)
                    model = self._model if english else self._model.multilingual
                    vectors = [await model.embed(text) for text in recall.passages_of(turn) if model.ready]
                    if not model.ready:
                        return
                    await self._passages.keep_vectors(
                        game, turn, b"".join(vectors if english else [*vectors, _MULTILINGUAL])
                    )

    async def _is_in_english(self, game: int, turn: Turn) -> bool:
        """The two turns before it can outvote it, so that one odd turn does not change the model."""
        texts = [turn.narration]
        for number in range(max(0, turn.number - 2), turn.number):
            first = number * PASSAGES_PER_TURN
            passages = await self._passages.texts(game, range(first, first + _PASSAGES_TO_TELL_A_LANGUAGE))
            texts.append(" ".join(passages.values()))
        own, *earlier = await asyncio.to_thread(lambda: [is_english(text) for text in texts])
        return not own if earlier == [not own] * 2 else own

    async def near(
        self, game: int, text: str, turns: range, also: Iterable[PassageId], limit: int
    ) -> dict[PassageId, float]:
        """The cosine to the text of the nearest passages, and of those in `also` that have a vector."""
        loaded = await self._load(game)
        model = self._model.multilingual if loaded.multilingual else self._model
        start, stop = (bisect_left(loaded.places, number * PASSAGES_PER_TURN) for number in (turns.start, turns.stop))
        if start >= stop or not model.ready:
            return {}
        found = ((bisect_left(loaded.places, place, start, stop), place) for place in also)
        rows = [row - start for row, place in found if row < stop and loaded.places[row] == place]
        cosines = await model.nearest(text, memoryview(loaded.vectors)[start * WIDTH : stop * WIDTH], rows, limit)
        return {loaded.places[start + row]: cosine for row, cosine in cosines.items()}

    async def _load(self, game: int) -> _Rows:
        loaded = self._loaded.get(game, _Rows())
        rows = await self._passages.vectors(game, max(0, len(loaded.ids) - _REWOUND_TURNS))
        # Rows leave only from the end, so one that is unchanged vouches for all before it.
        same = [row.number + 1 for row in rows if loaded.ids[row.number : row.number + 1] == [row.id]]
        multilingual = _is_multilingual(rows[-1]) if rows else False
        if multilingual != loaded.multilingual:
            same = []
        if not same and len(loaded.ids) > _REWOUND_TURNS:
            rows = await self._passages.vectors(game, 0)
            multilingual = _is_multilingual(rows[-1]) if rows else False
        turns = max(same, default=0)
        if (new := [row for row in rows if row.number >= turns]) or turns < len(loaded.ids):
            kept = bisect_left(loaded.places, turns * PASSAGES_PER_TURN)
            counts = {row: len(row.body) // WIDTH for row in new if _is_multilingual(row) == multilingual}
            places = [row.number * PASSAGES_PER_TURN + n for row, count in counts.items() for n in range(count)]
            bodies = (memoryview(row.body)[: count * WIDTH] for row, count in counts.items())
            vectors = b"".join([memoryview(loaded.vectors)[: kept * WIDTH], *bodies])
            ids = loaded.ids[:turns] + [row.id for row in new]
            loaded = _Rows(ids, loaded.places[:kept] + places, vectors, multilingual)
        self._loaded[game] = loaded
        return loaded
