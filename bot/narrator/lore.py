"""Finding the lore that a scene touches, by looking up the scene's words rather than trying each entry."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice

from bot.game.scenario import Lore
from bot.game.stemming import has_stemmer, stem
from bot.narrator.text import accented_words, cased_words, unaccented, words

BOTH = " & "
_MOST_ALWAYS = 100
_MOST_LINKS = 2
# Stemming is slow, so in a vast lorebook only the entries of the highest order match inflected words.
_MOST_STEMMED = 30_000
_SHORTEST_STEM = 3

Form = Callable[[str], Sequence[str]]
"""Turns a key or a text into the words, or the letters, that are compared."""


def _singular(found: Iterable[str]) -> tuple[str, ...]:
    return tuple(word.removesuffix("s") if len(word) > 3 else word for word in found)


def _stems(language: str, text: str) -> tuple[str, ...]:
    found = accented_words(text)
    roots = {word: stem(word, language) if word.isalpha() else word for word in set(found)}
    plain = {word: unaccented(root if len(root) >= _SHORTEST_STEM else word) for word, root in roots.items()}
    return tuple(map(plain.__getitem__, found))


# By whether an entry is case-sensitive, and whether it takes whole words.
_FORMS: dict[tuple[bool, bool], Form] = {
    (False, True): lambda text: _singular(words(text)),
    (True, True): lambda text: _singular(cased_words(text)),
    (False, False): lambda text: " ".join(words(text)),
    (True, False): lambda text: " ".join(cased_words(text)),
}


class _Phrases:
    """Which entries have which keys, in one form. An entry is known by its rank."""

    def __init__(self, form: Form) -> None:
        self._form = form
        self._ranks: dict[Sequence[str], list[int]] = defaultdict(list)
        self._joint: dict[Sequence[str], list[tuple[int, frozenset[Sequence[str]]]]] = defaultdict(list)
        self._lengths: dict[str, set[int]] = defaultdict(set)

    def add(self, rank: int, key: str) -> None:
        phrases = frozenset(filter(None, map(self._form, key.split(BOTH))))
        for phrase in phrases:
            self._lengths[phrase[0]].add(len(phrase))
            if len(phrases) == 1:
                self._ranks[phrase].append(rank)
            else:
                self._joint[phrase].append((rank, phrases))

    def named_in(self, texts: Sequence[str]) -> list[set[int]]:
        """The entries that each text names. The parts of a joint key may be in different ones."""
        each = [self._runs(self._form(text)) for text in texts]
        anywhere = set().union(*each)
        return [
            {rank for run in runs for rank in self._ranks.get(run, ())}
            | {rank for run in runs for rank, phrases in self._joint.get(run, ()) if phrases <= anywhere}
            for runs in each
        ]

    def _runs(self, text: Sequence[str]) -> set[Sequence[str]]:
        runs = (text[at : at + n] for at, word in enumerate(text) for n in self._lengths.get(word, ()))
        return {run for run in runs if run in self._ranks or run in self._joint}


class _Keys:
    """One list of keys from each entry, in every form that the entry matches by."""

    def __init__(self, entries: Iterable[tuple[Lore, Sequence[str]]], stemmed: Sequence[Form]) -> None:
        self._phrases: dict[Form, _Phrases] = {}
        stemmed_words = 0
        for rank, (entry, keys) in enumerate(entries):
            forms = [_FORMS[entry.case_sensitive, entry.whole_words]]
            if entry.whole_words and not entry.case_sensitive and stemmed_words < _MOST_STEMMED:
                forms += stemmed
                stemmed_words += sum(1 + key.count(" ") for key in keys)
            for form in forms if keys else ():
                if form not in self._phrases:
                    self._phrases[form] = _Phrases(form)
                for key in keys:
                    self._phrases[form].add(rank, key)

    def named_in(self, texts: Sequence[str]) -> list[set[int]]:
        by_form = [phrases.named_in(texts) for phrases in self._phrases.values()]
        return [set().union(*(named[place] for named in by_form)) for place in range(len(texts))]


class LoreIndex:
    def __init__(self, lore: Sequence[Lore], languages: Iterable[str] = ("en",)) -> None:
        enabled = sorted((entry for entry in lore if entry.enabled), key=lambda entry: -entry.order)
        stemmed = [partial(_stems, language) for language in set(languages) if has_stemmer(language)]
        self._always = [entry for entry in enabled if entry.always]
        self._entries = [entry for entry in enabled if not entry.always]
        self._keys = _Keys(((entry, entry.keys) for entry in self._entries), stemmed)
        self._also = _Keys(((entry, entry.also) for entry in self._entries), stemmed)
        self._unless = _Keys(((entry, entry.unless) for entry in self._entries), stemmed)

    def always(self, scene: int) -> list[Lore]:
        return list(islice((entry for entry in self._always if entry.from_scene <= scene + 1), _MOST_ALWAYS))

    def touched_by(self, texts: Sequence[str], scene: int, limit: int) -> list[Lore]:
        """Entries named in the texts, those of the earlier texts first, and then the entries that those name."""
        found: dict[str, Lore] = {}
        seconded: set[int] = set()
        barred: set[int] = set()
        for link in range(1 + _MOST_LINKS):
            seconded.update(*self._also.named_in(texts))
            barred.update(*self._unless.named_in(texts))
            known = len(found)
            for rank in (rank for named in self._keys.named_in(texts) for rank in sorted(named - barred)):
                entry = self._entries[rank]
                if entry.from_scene > scene + 1 or entry.raised_by == ("story" if link else "lore"):
                    continue
                if not entry.also or rank in seconded:
                    found.setdefault(entry.text, entry)
                if len(found) == limit:
                    return list(found.values())
            texts = [entry.text for entry in islice(found.values(), known, None) if entry.raises_others]
        return list(found.values())
