"""Other people's words as inert Discord text, within Discord's limits."""

import re
import unicodedata
from itertools import groupby

MESSAGE_LIMIT = 4000
_BREAKS = (r"\n\n", r"\n", r"[.!?…][\"”’]? |[。！？]", " ")
# These turn the rest of their line backwards. Right-to-left scripts need none of them.
_DIRECTIONS = re.compile("[\u202a-\u202e\u2066-\u2069]")
# Each of these fills a line of a phone by itself, so only its last appearance is kept.
_WIDE_SIGNS = re.compile("([\ufdfd\u2e3b\U0001242b\U00012419])(?=.*?\\1)", re.DOTALL)
_MOST_MARKS = 4


def _legible(text: str) -> str:
    """Without what would spoil the text around it, such as accents piled so high that they cover the lines above."""
    if text.isascii():
        return text
    runs = groupby(_WIDE_SIGNS.sub("", _DIRECTIONS.sub("", text)), lambda c: unicodedata.category(c) in ("Mn", "Me"))
    return "".join("".join(run)[: _MOST_MARKS if marks else None] for marks, run in runs)


def prose(text: str) -> str:
    """Keeps *emphasis*, and nothing else: no mention, link, heading, spoiler or code."""
    text = re.sub(r"[\\_~`|\[\]<>#]|:(?=//)", r"\\\g<0>", _legible(text))
    return re.sub(r"@(?=everyone|here|[!&]?\d)|(?<=discord)(?=\.gg)", "\\g<0>\u200b", text)


def plain(text: str) -> str:
    return prose(text).replace("*", "\\*")


def length(text: str) -> int:
    """In UTF-16 units, the stricter of the two ways that Discord is known to count."""
    return len(text.encode("utf-16-le")) // 2


def _head(text: str, limit: int) -> str:
    head = text[:limit].encode("utf-16-le")[: 2 * limit].decode("utf-16-le", "ignore")
    # An escape stays with the character that it disarms.
    return head[:-1] if (len(head) - len(head.rstrip("\\"))) % 2 and head != text else head


def clip(text: str, limit: int) -> str:
    return text if length(text) <= limit else _head(text, limit - 1).rstrip() + "…"


def split(text: str, limit: int) -> list[str]:
    """At a paragraph if there is one in reach, else at a line, a sentence or a word."""
    parts = []
    while length(text[: limit + 1]) > limit:
        head = _head(text, limit)
        ends = (
            [found.end() for found in re.finditer(pattern, head) if found.end() > len(head) // 2] for pattern in _BREAKS
        )
        cut = next((found[-1] for found in ends if found), len(head))
        parts.append(text[:cut].rstrip())
        text = text[cut:].lstrip()
    return [part for part in (*parts, text) if part]
