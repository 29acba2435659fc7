"""Keeping other people's words inert in a prompt, and breaking text into comparable pieces."""

import re
import unicodedata
from functools import lru_cache
from threading import Lock

from bot.game import matching
from bot.game.matching import ACCENTS, UNSPACED, normalized, without_accents

# Every model family builds its control tokens, and we our block markers, from these brackets.
_INERT = str.maketrans("<>[]{}", "‹›()()")
_WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_ENOUGH_TO_TELL = 1000
# How much likelier than English another language must be, as a natural logarithm. A few words can look like anything.
_CLEAR_LEAD = 8
# Two threads that came first together would each load the detector.
_DETECTOR = Lock()
_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+|(?<=[.!?…][\"”’'»])\s+|(?<=[。！？])(?![」』])\s*|\n+")


def escape(text: str) -> str:
    """Text from a player, a scenario or the model that cannot forge a chat turn or a block."""
    return re.sub("##+", "#", text.translate(_INERT))


def words(text: str) -> list[str]:
    """Lower-case words without accents. Scripts written without spaces give one word per character."""
    return _WORD.findall(unaccented(text))


def terms(text: str) -> tuple[str, ...]:
    """A text's terms, for telling names apart. Unlike `words`, it keeps emoji and the signs of numbers."""
    return matching.terms(unaccented(escape(text)))


def without_emoji(text: str) -> str:
    return "".join(" " if unicodedata.category(character) in ("So", "Sk") else character for character in text)


def accented_words(text: str) -> list[str]:
    """Like `words`, for a stemmer, which needs the accents."""
    return _WORD.findall(normalized("NFKC", text.casefold()).translate(ACCENTS))


def cased_words(text: str) -> list[str]:
    """Like `words`, in their own letter case."""
    return _WORD.findall(without_accents(text))


def unaccented(text: str) -> str:
    return without_accents(text.casefold())


def is_unspaced(word: str) -> bool:
    return re.match(f"[{UNSPACED}]", word) is not None


def language_of(text: str) -> str:
    """The text's ISO 639-1 code, or "en" if there is too little to tell. The first call loads the detector."""
    try:
        return _language_of(text[:_ENOUGH_TO_TELL])
    except OSError:  # The detector unpacks into a temporary file, so it has to wait while the disk is full.
        return "en"


@lru_cache(256)
def _language_of(text: str) -> str:
    import py3langid

    with _DETECTOR:
        scores: dict[str, float] = {code: score for code, score in py3langid.rank(text) if len(code) == 2}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] - scores["en"] > _CLEAR_LEAD else "en"


def is_english(text: str) -> bool:
    return language_of(text) == "en"


def sentences(text: str) -> list[str]:
    return [sentence for part in _SENTENCE_END.split(text) if (sentence := part.strip())]


def rough_tokens(text: str) -> int:
    """Errs high, for budgets that are not worth a call to the server's tokenizer."""
    wide = len(text.encode()) - len(text)
    return len(text) // 3 + wide + 1
