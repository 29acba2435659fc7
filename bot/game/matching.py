"""Matching what players type, in any script: whether two texts say the same, and whether one names a thing.

Texts that only look alike often mean the opposite, as lock and unlock do. So words are compared whole, allowing only
for case, accents and inflection.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal, TypeVar

from bot.game.stemming import stem

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
"""The scripts that are written without spaces."""
# Accents, Hebrew and Arabic vowels, and the Indian scripts, whose vowel signs `\w` leaves out.
_MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0dff"
_IGNORED = re.compile("['’`\ufe0e\ufe0f\u200d]")
# A sign, point or slash is part of a number. Anywhere else it is punctuation.
_PIECE = re.compile(rf"(?:(?<!\w)[-.])?\d+(?:[.,:/]\d+)*|[{UNSPACED}]|(?:[^\W\d_{UNSPACED}]|[{_MARKS}])+|\S")
_STANDS_FOR_A_WORD = "%&#@"
# Normalising sorts a run of combining marks in quadratic time. No script needs a run this long.
_LONG_RUN = re.compile(r"(?:[^\w\s\x00-\x7f]|[\uff9e\uff9f]){30}")
ACCENTS = dict.fromkeys(range(0x300, 0x370))
_PLURALS = (
    *(("s", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe")),
    *((f"{end}es", end) for end in ("ch", "sh", "x", "ss", "o")),
)
# A few words do not tell their language, but they do tell their script.
_LANGUAGES = {
    "LATIN": ("de", "fr"),
    "CYRILLIC": ("ru", "uk"),
    "GREEK": ("el",),
    "ARABIC": ("ar",),
    "DEVANAGARI": ("hi",),
    "ARMENIAN": ("hy",),
    "TAMIL": ("ta",),
}
_HEBREW_PREFIXES = "הובלמשכ"
_ARTICLES = ("a", "an", "the", "my", "our", "your")
_LONG_KEY = 5
_PADDING = frozenset(("now", "again", "please", "just", "quickly", "really", "once", "more"))

_T = TypeVar("_T")


def normalized(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    if text.isascii():
        return text
    cuts = [0, *(run.end() for run in _LONG_RUN.finditer(text)), len(text)]
    return "".join(unicodedata.normalize(form, text[start:end]) for start, end in pairwise(cuts))


def without_accents(text: str) -> str:
    return text if text.isascii() else normalized("NFC", normalized("NFKD", text).translate(ACCENTS))


def capitalised(text: str) -> str:
    """The text with a capital first, and no longer than it was, although the capital of "ß" is "SS"."""
    return text[:1].upper() + text[1:] if len(text[:1].upper()) == 1 else text


def terms(text: str) -> tuple[str, ...]:
    """A text's words, numbers and emoji in order, without case or punctuation, unless punctuation is all it has."""
    text = _IGNORED.sub("", normalized("NFC", text.casefold())).replace("−", "-").replace("–", "-")
    pieces = _PIECE.findall(text)
    kept = (p for p in pieces if p in _STANDS_FOR_A_WORD or unicodedata.category(p[-1])[0] in "LMNS")
    return tuple(kept) or tuple(pieces)


COMMON_WORDS = frozenset(
    terms(
        "a about an and are as at be been but by did do does for from had has have he her him his how i if in into is "
        "it its me my no not of on or our out s she so t than that the their them then there they this to up us was "
        "we were what when where which who whom whose why will with you your"
    )
)


@lru_cache(maxsize=4096)
def _base_forms(word: str) -> frozenset[str]:
    """The word, and whatever it could be an inflection of."""
    found = {word, *(word.removesuffix(end) + singular for end, singular in _PLURALS if word.endswith(end))}
    script = "" if word.isascii() else unicodedata.name(word[0], "").partition(" ")[0]
    found |= {stem(word, language) for language in _LANGUAGES.get(script, ())}
    if script == "HEBREW" and word[0] in _HEBREW_PREFIXES and len(word) > 3:
        found.add(word[1:])
    return frozenset(map(without_accents, found)) - {""}


def is_same_word(word: str, other: str) -> bool:
    """Whether two terms are one word, however each is inflected."""
    return word == other or not _base_forms(word).isdisjoint(_base_forms(other))


def _name_terms(name: str) -> tuple[str, ...]:
    found = terms(name)
    return found[1:] if len(found) > 1 and found[0] in _ARTICLES else found


def _are_same(ours: Sequence[str], theirs: Sequence[str], same: Callable[[str, str], bool] = is_same_word) -> bool:
    return len(ours) == len(theirs) and all(map(same, ours, theirs))


@lru_cache(maxsize=4096)
def is_same_name(name: str, other: str) -> bool:
    return _are_same(_name_terms(name), _name_terms(other))


def _has(text: str, name: str, same: Callable[[str, str], bool]) -> bool:
    wanted = _name_terms(name)
    # An apostrophe is inside a word in "O'Neill", and between two in "l'épée".
    return bool(wanted) and any(
        _are_same(told[at : at + len(wanted)], wanted, same)
        for told in {terms(text), terms(text.replace("'", " ").replace("’", " "))}
        for at in range(len(told))
    )


def names(text: str, name: str) -> bool:
    """Whether the text has the name's words, together and in order."""
    return _has(text, name, is_same_word)


def has_key(text: str, key: str) -> bool:
    """Like `names`, for an author's key, which may also be a verb or the beginning of a word."""

    def fits(word: str, wanted: str) -> bool:
        begins = len(wanted) >= _LONG_KEY and without_accents(word).startswith(without_accents(wanted))
        is_verb = word in (f"{wanted}d", f"{wanted}ed", f"{wanted}ing", f"{wanted[:-1]}ing" * wanted.endswith("e"))
        return begins or is_verb or word in (f"{wanted}{wanted[-1]}ed", f"{wanted}{wanted[-1]}ing")

    return _has(text, key, lambda word, wanted: is_same_word(word, wanted) or fits(word, wanted))


def _content(text: str) -> set[str]:
    found = set(terms(text))
    return found - COMMON_WORDS or found


def _shared(ours: Iterable[str], theirs: set[str]) -> int:
    return sum(any(is_same_word(word, other) for other in theirs) for word in ours)


def touches(text: str, name: str) -> bool:
    """Whether the text has any telling word of the name: "the loaf" for a barley loaf."""
    return _shared(_content(name), set(terms(text))) > 0


def share_known(text: str, other: str) -> float:
    """The share of a text's telling words that the other text has too."""
    ours, theirs = _content(text), {form for word in terms(other) for form in _base_forms(word)}
    return sum(not theirs.isdisjoint(_base_forms(word)) for word in ours) / max(1, len(ours))


def is_rewording(text: str, other: str) -> bool:
    """Whether one says all that the other does, in whatever order, and not much more."""
    fewer, more = sorted([_content(text) - _PADDING, _content(other) - _PADDING], key=len)
    return 0 < len(fewer) == _shared(fewer, more) and len(more) <= 3 * len(fewer)


def meant(typed: str, among: Iterable[_T], names_of: Callable[[_T], Iterable[str]]) -> list[_T]:
    """The best fits for a typed name, which may omit words. "Loame" is Mr Loame, and not Mr Loame's butler."""
    wanted = _name_terms(typed)
    known = [(each, _name_terms(name)) for each in among for name in names_of(each)]
    tests: tuple[Callable[[Sequence[str]], bool], ...] = (
        lambda name: name == wanted,
        lambda name: _are_same(name, wanted),
        lambda name: set(wanted) <= set(name),
        lambda name: _shared(wanted, set(name)) == len(wanted),
    )
    for fits in tests if wanted else ():
        if found := {id(each): each for each, name in known if fits(name)}:
            return list(found.values())
    return []
