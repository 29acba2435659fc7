"""Cutting long text into pieces that fit a turn's lore, and finding words that bring each one up."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from bot.game.scenario import Lore
from bot.narrator.text import is_unspaced, rough_tokens, words

_KEYS_PER_PIECE = 6
_PIECE_TOKENS = 150
_FINE_TOKENS = 60
_BACKGROUND_ORDER = 0
_LAST_BREAKS = [re.compile(rf"(?s).*(?:{end})") for end in (r"\n", r"[.!?…][\"”’*]?\s|[。！？]", r"\s")]
_MID_SENTENCE = re.compile(r"(?<=[^\W\d_][ ])[^\W\d_]{3,}")


def split(text: str, tokens: int) -> list[str]:
    """The text in pieces, broken at a line, else a sentence, else a word. Joined again, they are the text."""
    pieces, start = [], 0
    while piece := text[start : start + tokens * 3]:
        while (size := rough_tokens(piece)) > tokens:
            piece = piece[: len(piece) * tokens // size]
        if start + len(piece) < len(text):
            breaks = (match.end() for pattern in _LAST_BREAKS if (match := pattern.match(piece, len(piece) // 2)))
            piece = piece[: next(breaks, None)]
        pieces.append(piece)
        start += len(piece)
    return pieces


def first_part(text: str, tokens: int) -> str:
    return text if rough_tokens(text) <= tokens else "".join(_within(tokens, split(text, _FINE_TOKENS)))


def last_part(text: str, tokens: int) -> str:
    return text if rough_tokens(text) <= tokens else "".join(_within(tokens, split(text, _FINE_TOKENS)[::-1])[::-1])


def _within(tokens: int, pieces: Iterable[str]) -> list[str]:
    kept = []
    for piece in pieces:
        if (tokens := tokens - rough_tokens(piece)) < 0:
            break
        kept.append(piece)
    return kept


def as_lore(label: str, text: str, tokens: int = _PIECE_TOKENS) -> list[Lore]:
    """Entries that their own words bring up, behind what an author wrote as lore."""
    pieces = [piece for part in split(text, tokens) if (piece := part.strip())]
    return [
        Lore(
            text=f"{label}: {piece}",
            keys=keys or tuple(word[:40] for word in words(piece)[:_KEYS_PER_PIECE]),
            order=_BACKGROUND_ORDER,
            raised_by="story",
            raises_others=False,
        )
        for piece, keys in zip(pieces, telling_words(pieces), strict=True)
    ]


def telling_words(pieces: list[str]) -> list[tuple[str, ...]]:
    """The keys of each piece: its names, then the words that the fewest other pieces share."""
    terms = [_terms(piece) for piece in pieces]
    spread = Counter(term for found in terms for term in found)
    keys = []
    for piece, found in zip(pieces, terms, strict=True):
        names = set(words(" ".join(word for word in _MID_SENTENCE.findall(piece) if word.istitle())))
        ranked = sorted((term not in names, spread[term], -len(term), term) for term in found | names)
        keys.append(tuple([term for *_, term in ranked if len(term) <= 40][:_KEYS_PER_PIECE]))
    return keys


def _terms(piece: str) -> set[str]:
    found = words(piece)
    pairs = {first + second for first, second in pairwise(found) if is_unspaced(first) and is_unspaced(second)}
    return pairs | {word for word in found if len(word) >= 5}
