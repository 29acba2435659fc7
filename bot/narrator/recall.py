"""Cutting the story into passages, and choosing which to bring back."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from bot.game.turn import Turn
from bot.narrator.text import is_unspaced, rough_tokens, sentences, words

_PASSAGE_BYTES = 160
_COMMON = frozenset(
    words(
        "a about an and are as at be been but by did do does for from had has have he her him his how i if in into is "
        "it its me my no not of on or our out s she so t than that the their them then there they this to up us was "
        "we were what when where which who whom whose why will with you your"
    )
)


class Passage(NamedTuple):
    number: int
    text: str
    score: float


def terms(text: str) -> list[str]:
    """Search terms. Scripts without spaces are indexed by pairs of characters."""
    found = words(text)
    pairs = [a + b for a, b in pairwise(found) if is_unspaced(a) and is_unspaced(b)]
    return [word for word in found if word not in _COMMON and not "\u3040" <= word[0] <= "\u30ff"] + pairs


def passages_of(turn: Turn) -> list[str]:
    passages = [f'{speech.hero or "Someone"} said: "{speech.text}"' for speech in turn.plan.said]
    passage = ""
    for sentence in sentences(turn.narration):
        if len(passage.encode()) >= _PASSAGE_BYTES:
            passages.append(passage)
            passage = ""
        passage = f"{passage} {sentence}".strip()
    return [*passages, passage]


def within(budget: int, texts: Iterable[str]) -> list[str]:
    """As many as fit, in order of preference. The first is shortened rather than left out."""
    kept: list[str] = []
    for text in texts:
        if not kept and rough_tokens(text) > budget:
            text = text[: len(text) * budget // rough_tokens(text)]
        if text and text not in kept and (size := rough_tokens(text)) <= budget + 1:
            kept.append(text)
            budget -= size
    return kept


def choose(found: Iterable[Passage], budget: int) -> list[str]:
    """The best that fit, oldest first, so that where a fact changed the newer has the last word."""
    ranked = sorted(found, key=lambda passage: (-passage.score, -passage.number))
    numbers = {f"(scene {passage.number}) {passage.text}": passage.number for passage in ranked}
    return sorted(within(budget, numbers), key=lambda text: numbers.get(text, 0))
