"""Keeping other people's words inert in a prompt, and breaking text into comparable pieces."""

import re
import unicodedata

from bot.game import matching
from bot.game.matching import UNSPACED

# Every model family builds its control tokens, and we our block markers, from these brackets.
_INERT = str.maketrans("<>[]{}", "‹›()()")
_WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_ENGLISH = {"the", "and", "of", "to", "you", "your", "his", "her", "with", "that", "it", "she", "they", "from"}
_ACCENT = re.compile("[\u0300-\u036f]")
_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+|(?<=[.!?…][\"”’'»])\s+|(?<=[。！？])(?![」』])\s*|\n+")


def escape(text: str) -> str:
    """Text from a player, a scenario or the model that cannot forge a chat turn or a block."""
    return re.sub("##+", "#", text.translate(_INERT))


def words(text: str) -> list[str]:
    """Lower-case words without accents. Scripts written without spaces give one word per character."""
    return _WORD.findall(_unaccented(text))


def terms(text: str) -> tuple[str, ...]:
    """For telling names apart. Unlike `words`, it keeps emoji and the signs of numbers."""
    return matching.terms(_unaccented(escape(text)))


def without_emoji(text: str) -> str:
    return "".join(" " if unicodedata.category(character) in ("So", "Sk") else character for character in text)


def _unaccented(text: str) -> str:
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold())))


def is_unspaced(word: str) -> bool:
    return re.match(f"[{UNSPACED}]", word) is not None


def is_english(text: str) -> bool:
    found = words(text)
    return sum(word in _ENGLISH for word in found) * 20 > len(found)


def sentences(text: str) -> list[str]:
    return [sentence for part in _SENTENCE_END.split(text) if (sentence := part.strip())]


def rough_tokens(text: str) -> int:
    """Errs high, for budgets that are not worth a call to the server's tokenizer."""
    wide = len(text.encode()) - len(text)
    return len(text) // 3 + wide + 1
