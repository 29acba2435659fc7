"""Telling whether two texts say the same. Texts that only look alike often mean the opposite: lock and unlock."""

import re
import unicodedata

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
"""The scripts that are written without spaces."""
_IGNORED = re.compile("['’`\ufe0e\ufe0f\u200d]")
# A sign, point or slash is part of a number. Anywhere else it is punctuation.
_PIECE = re.compile(rf"(?:(?<!\w)[-.])?\d+(?:[.,:/]\d+)*|[{UNSPACED}]|[^\W\d_{UNSPACED}]+|\S")
_STANDS_FOR_A_WORD = "%&#@"


def terms(text: str) -> tuple[str, ...]:
    """A text's words, numbers and emoji in order, without case or punctuation, unless punctuation is all it has."""
    text = re.sub("[−–]", "-", _IGNORED.sub("", unicodedata.normalize("NFC", text.casefold())))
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
