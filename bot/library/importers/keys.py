"""Lore keys as plain words. A pattern is never run: it is spelt out into the words it stands for, or dropped."""

import re

from bot.library.importers.builder import ScenarioBuilder
from bot.narrator.lore import BOTH
from bot.narrator.quoting import one_line, quote
from bot.narrator.text import words

_MOST_KEYS = 200
_LONGEST_KEY = 200
_LONGEST_PATTERN = 1000
_MOST_SPELLINGS = 64
_SLASHED = re.compile(r"/(.+)/[dgimsuvy]*")
# AI Dungeon's scripts keep their settings after a pattern.
_SCRIPT_SETTINGS = re.compile(r"#\[[^\[\]]*+\]")
_PATTERN_SIGN = re.compile(r"[|\\\[]|\.[*+]")
_TOKEN = re.compile(
    r"(?P<nothing>\\b|[$^]|\(\?i\))|(?P<open>\((?:\?:)?)|(?P<bar>\|)"
    r"|(?:(?P<close>\))|(?P<gap>\\s[+*]?| [+*])|\[(?P<among>[\w '’]+-?|-[\w '’]*)\]"
    r"|\\(?P<escaped>\W)|(?P<plain>[^\\.*+?\[\]{}]))(?P<optional>\?)?"
    r"|(?P<other>.)"
)


def read_keys(
    values: list[object], entry: str, builder: ScenarioBuilder, *, patterns: bool, joint: bool = False
) -> tuple[str, ...]:
    """The keys of several fields, each a list or a text with commas.

    `patterns` says that a key may be a pattern even without slashes around it, and `joint` that & means both.
    """
    given: list[object] = []
    for value in values:
        if isinstance(value, str):
            value, settings = _SCRIPT_SETTINGS.subn("", value)
            if settings:
                patterns = True
                builder.note("Entries that lose the script settings in their keys", entry)
            value = [value] if _SLASHED.fullmatch(value.strip()) else re.split("[,，、]", value)
        given += value if isinstance(value, list) else [value]
    builder.spend(keys=len(given))
    keys: dict[str, None] = {}
    for item in given:
        key = one_line(builder.prose(item, "keys"))
        key = key.removeprefix("$") if key.startswith("$/") else key
        spellings = [BOTH.join(part.strip() for part in key.split("&")) if joint else key.replace(BOTH, "&")]
        if (slashed := _SLASHED.fullmatch(key)) or (patterns and _PATTERN_SIGN.search(key)):
            builder.spend(keys=min(len(key), _LONGEST_PATTERN))  # Spelling out costs by the character.
            spellings = spell_out(slashed[1] if slashed else key)
        usable = [spelling for spelling in spellings if len(spelling) <= _LONGEST_KEY and words(spelling)]
        if key and not usable:
            builder.note("Keys left out, because they do not come down to plain words", f"{quote(key)} in {entry}")
        keys.update(dict.fromkeys(usable))
    if len(keys) > _MOST_KEYS:
        builder.note(f"Entries that keep only their first {_MOST_KEYS} keys", entry)
    return tuple(keys)[:_MOST_KEYS]


def spell_out(pattern: str) -> list[str]:
    """Every phrase that a pattern of words, alternatives and optional parts matches. Nothing for any other."""
    if len(pattern) > _LONGEST_PATTERN:
        return []
    outer: list[tuple[list[str], list[str]]] = []
    done: list[str] = []
    growing = [""]
    for token in _TOKEN.finditer(pattern):
        if token["other"] or (token["close"] and not outer):
            return []
        if token["open"]:
            outer.append((done, growing))
            done, growing = [], [""]
        elif token["bar"]:
            done, growing = done + growing, [""]
        elif not token["nothing"]:
            if token["close"]:
                endings = done + growing
                done, growing = outer.pop()
            else:
                endings = list(
                    dict.fromkeys((token["among"] or "").lower() or token["escaped"] or token["plain"] or " ")
                )
            if token["optional"] or (token["gap"] or "").endswith("*"):
                endings.insert(0, "")
            growing = [start + ending for start in growing for ending in endings]
        if len(done) + len(growing) > _MOST_SPELLINGS:
            return []
    return [] if outer else list(dict.fromkeys(one_line(phrase) for phrase in done + growing))
