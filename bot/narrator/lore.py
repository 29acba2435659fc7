"""Finding the lore that a scene touches, in time that does not grow with the lorebook."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from bot.game.scenario import Lore
from bot.narrator.text import words

_MOST_ALWAYS = 100


def _key(text: str) -> tuple[str, ...]:
    return tuple(word.removesuffix("s") if len(word) > 3 else word for word in words(text))


class LoreIndex:
    def __init__(self, lore: Sequence[Lore]) -> None:
        enabled = sorted((entry for entry in lore if entry.enabled), key=lambda entry: -entry.order)
        self._always = [entry for entry in enabled if entry.always]
        self._entries = [entry for entry in enabled if not entry.always]
        self._also = [tuple(f" {' '.join(_key(also))} " for also in entry.also) for entry in self._entries]
        self._by_key: dict[tuple[str, ...], list[int]] = defaultdict(list)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for rank, entry in enumerate(self._entries):
            for key in filter(None, map(_key, entry.keys)):
                self._by_key[key].append(rank)
                self._lengths[key[0]].add(len(key))

    def always(self, beat: int) -> list[Lore]:
        return list(islice((entry for entry in self._always if entry.from_beat <= beat + 1), _MOST_ALWAYS))

    def touched_by(self, texts: Sequence[str], beat: int, limit: int) -> list[Lore]:
        """Entries named in the texts, those of the earlier texts first."""
        keyed = [_key(text) for text in texts]
        whole = f" {' '.join(word for text in keyed for word in text)} "
        found: dict[int, Lore] = {}
        for text in keyed:
            keys = {text[at : at + n] for at, word in enumerate(text) for n in self._lengths.get(word, ())}
            for rank in sorted({rank for key in keys for rank in self._by_key.get(key, ())}):
                entry = self._entries[rank]
                if entry.from_beat > beat + 1:
                    continue
                if not entry.also or any(also in whole for also in self._also[rank]):
                    found[rank] = entry
                if len(found) == limit:
                    return list(found.values())
        return list(found.values())
