"""Finding the lore that a scene touches, by looking up the scene's words rather than trying each entry."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, islice

from bot.game.scenario import Lore
from bot.narrator.text import words

_MOST_ALWAYS = 100


def _key(text: str) -> tuple[str, ...]:
    return tuple(word.removesuffix("s") if len(word) > 3 else word for word in words(text))


class _Phrases:
    """Which entries have which phrases. An entry is known by its rank."""

    def __init__(self, phrases_of_each: Iterable[Sequence[str]]) -> None:
        self._ranks: dict[tuple[str, ...], list[int]] = defaultdict(list)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for rank, phrases in enumerate(phrases_of_each):
            for key in filter(None, set(map(_key, phrases))):
                self._ranks[key].append(rank)
                self._lengths[key[0]].add(len(key))

    def named_in(self, text: tuple[str, ...]) -> set[int]:
        runs = (text[at : at + n] for at, word in enumerate(text) for n in self._lengths.get(word, ()))
        return {rank for key in {run for run in runs if run in self._ranks} for rank in self._ranks[key]}


class LoreIndex:
    def __init__(self, lore: Sequence[Lore]) -> None:
        enabled = sorted((entry for entry in lore if entry.enabled), key=lambda entry: -entry.order)
        self._always = [entry for entry in enabled if entry.always]
        self._entries = [entry for entry in enabled if not entry.always]
        self._keys = _Phrases(entry.keys for entry in self._entries)
        self._also = _Phrases(entry.also for entry in self._entries)

    def always(self, scene: int) -> list[Lore]:
        return list(islice((entry for entry in self._always if entry.from_scene <= scene + 1), _MOST_ALWAYS))

    def touched_by(self, texts: Sequence[str], scene: int, limit: int) -> list[Lore]:
        """Entries named in the texts, those of the earlier texts first."""
        keyed = [_key(text) for text in texts]
        seconded = self._also.named_in(tuple(chain.from_iterable(keyed)))
        found: dict[int, Lore] = {}
        for text in keyed:
            for rank in sorted(self._keys.named_in(text)):
                entry = self._entries[rank]
                if entry.from_scene > scene + 1:
                    continue
                if not entry.also or rank in seconded:
                    found[rank] = entry
                if len(found) == limit:
                    return list(found.values())
        return list(found.values())
