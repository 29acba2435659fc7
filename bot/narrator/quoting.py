"""Quoting a stranger's file in a message, briefly and on one line."""

import re
from collections.abc import Iterable

from rapidfuzz import fuzz, process, utils

_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff]")


def one_line(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub(" ", text).split())


def clip(text: str, most: int) -> str:
    line = one_line(text[: most * 4])
    return line if len(line) <= most else line[: most - 1].rstrip() + "…"


def quote(text: str) -> str:
    return f'"{clip(text, 60)}"'


def nearest(word: str, among: Iterable[str], cutoff: int = 65) -> str | None:
    match = process.extractOne(
        word[:200], list(among), scorer=fuzz.WRatio, processor=utils.default_process, score_cutoff=cutoff
    )
    return match[0] if match else None
