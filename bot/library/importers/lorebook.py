"""Lore entries. Every program gives the same few things different names."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Literal

from pydantic.alias_generators import to_camel

from bot.game.errors import Refused
from bot.game.scenario import Lore, Scenario
from bot.library.importers.builder import ScenarioBuilder, by_id, check_entries, fields, items
from bot.library.importers.keys import read_keys
from bot.library.importers.pieces import split
from bot.library.parsing.jsonc import whole_number
from bot.narrator.lore import BOTH
from bot.narrator.quoting import clip, quote
from bot.narrator.text import rough_tokens

_WHOLE_TOKENS = 400
_PART_TOKENS = 270
_TOPICS = 8
_LONGEST_JOINT_KEY = 200
_ORDER_LIMIT = 1_000_000
_DECORATOR = re.compile(r"^@@+(\w+).*\n?", re.MULTILINE)
# SillyTavern's `selectiveLogic`. The default, 0, asks for any of the secondary keys.
_NOT_ALL, _NOT_ANY, _ALL = 1, 2, 3
_TIMING = ("sticky", "cooldown", "delay", "group", "advancedConditions")


def import_lorebook(value: object, builder: ScenarioBuilder) -> Scenario:
    book = fields(fields(value).get("data")) or fields(value)
    builder.detect_language(None, book or value)
    read_book(book or value, builder)
    title, pitch = builder.title(builder.text(book, "name", "title")), builder.pitch(book, "description")
    return world_of_lore(title, pitch, builder)


def world_of_lore(title: str, pitch: str, builder: ScenarioBuilder) -> Scenario:
    """A scenario from lore alone. Keys can give a plot away, so only the narrator is told any, to start from."""
    if not builder.lore:
        raise Refused(" ".join(["The file has no story, and no lore that can be used.", *builder.left_out()[:3]]))
    builder.lore_only = True
    foremost = sorted((entry for entry in builder.lore if entry.enabled and entry.keys), key=lambda entry: -entry.order)
    # A longer key is less often a name than a twist, which a narrator would blurt out.
    names = (clip(entry.keys[0], 60) for entry in foremost if len(entry.keys[0].split()) <= 2)
    topics = list(dict.fromkeys(names))[:_TOPICS]
    world = f"{title}. Build the story from the facts you are given about it, and invent only what they leave open."
    hints = f"{'; '.join(topics)}. Bring in people and places one at a time, and keep secrets." if topics else ""
    return builder.finish(title, pitch, {"World": world, "Some of what it holds": hints}, "")


def read_book(book: object, builder: ScenarioBuilder) -> None:
    """Adds the lore from a list of entries, or from a book with settings that hold for its entries."""
    if not isinstance(book, dict):
        read_entries(book, builder)
        return
    entries = book.get("entries") or book.get("data")
    if "lorebookVersion" in book and isinstance(entries, list):
        categories = map(fields, items(book.get("categories")))
        off = {str(category.get("id")) for category in categories if _off(category.get("enabled"))}
        entries = [
            {**entry, "enabled": False} if str(entry.get("category")) in off else entry
            for entry in map(fields, entries)
        ]
    defaults = {"preventRecursion": _off(book.get("recursive_scanning")), "lorebookVersion": "lorebookVersion" in book}
    read_entries(entries, builder, defaults)


def read_entries(entries: object, builder: ScenarioBuilder, defaults: Mapping[str, object] | None = None) -> None:
    if isinstance(entries, dict):
        entries = by_id(entries)
    if not isinstance(entries, list):
        if entries:
            builder.note("The lore was left out, because it is not a list of entries")
        return
    check_entries(len(entries))
    for number, entry in enumerate(entries, 1):
        # A card keeps SillyTavern's own settings under `extensions`.
        if fields(entry).get("mode") != "folder":  # RisuAI lists its folders among the entries.
            _read_entry(
                {**(defaults or {}), **fields(fields(entry).get("extensions")), **fields(entry)}, number, builder
            )


def _read_entry(entry: Mapping[str, object], number: int, builder: ScenarioBuilder) -> None:
    title = builder.text(entry, "title", "name", "comment", "displayName")
    name = f"{quote(title)} (no. {number})" if title else f"no. {number}"
    patterns, novelai = _any_on(entry, "use_regex"), _on(entry.get("lorebookVersion"))
    # Only AI Dungeon keeps them in one text under this name, and its players write patterns without slashes.
    patterns = patterns or isinstance(entry.get("keys"), str)
    keys = read_keys(_given(entry, "keys", "key", "keywords"), name, builder, patterns=patterns, joint=novelai)
    if keys and not title:
        name = f"{quote(keys[0])} ({name})"
    text = builder.text(entry, "content", "value", "entry", "text")
    decorators = _DECORATOR.findall(text)
    if not (text := _DECORATOR.sub("", text).strip()):
        builder.note("Entries skipped, because they have no text", name)
        return
    always = _any_on(entry, "constant", "force_activation", "always_active") or "activate" in decorators
    if not (keys or always):
        if not (keys := read_keys([[title]], name, builder, patterns=False)):
            builder.note("Entries skipped, because no key or title would bring them up", name)
            return
        builder.note("Entries without a usable key, which their title brings up instead", name)
    off = _on(entry.get("disable")) or _on(entry.get("widisabled")) or _off(entry.get("enabled"))
    if off := off or ("dont_activate" in decorators and "activate" not in decorators):
        builder.note("Entries that stay switched off, as they are in the file", name)
    if set(decorators) - {"activate", "dont_activate"} or _has_finer_rules(entry):
        builder.note("Entries that lose a rule about chance, timing, placement or groups", name)
    if not entry.keys() & {"content", "keywords"} and not novelai:  # A story card.
        if entry.get("description"):
            builder.note("The notes on story cards were left out, since they are not meant for the model")
        # AI Dungeon's entries often leave their subject to the title.
        if title and title.casefold() not in text.casefold():
            text = f"{clip(title, 80)}: {text}"
    also, unless = _secondary_keys(entry, name, builder, patterns=patterns)
    rules = Lore(
        text="…",
        keys=keys,
        also=also,
        unless=unless,
        case_sensitive=_any_on(entry, "case_sensitive", "risu_case_sensitive"),
        whole_words=not any(map(_off, _given(entry, "match_whole_words"))),
        raised_by=_raised_by(entry),
        raises_others=not _any_on(entry, "prevent_recursion"),
        always=always,
        enabled=not off,
        order=_order(entry, name, builder),
    )
    parts = [text]
    if rough_tokens(text) > _WHOLE_TOKENS:
        builder.note("Long entries, split into parts that fit a turn", name)
        subject = f"{clip(keys[0], 30)}, continued: " if keys else ""
        first, *rest = (part for piece in split(text, _PART_TOKENS) if (part := piece.strip()))
        parts = [first, *(subject + part for part in rest)]
    for each in _by_wildcards(rules) if "keywords" in entry else [rules]:
        for part in parts:
            builder.add(each.but(text=part))


def _by_wildcards(entry: Lore) -> list[Lore]:
    """An Agnai entry split in two, since `necro*` matches inside a word while its other keys do not."""
    wild = tuple(key.strip("*") for key in entry.keys if key != key.strip("*"))
    if not wild:
        return [entry]
    whole = tuple(key for key in entry.keys if key == key.strip("*"))
    return [entry.but(keys=whole)] * bool(whole) + [entry.but(keys=wild, whole_words=False)]


def _raised_by(entry: Mapping[str, object]) -> Literal["story", "lore", "both"]:
    if _any_on(entry, "exclude_recursion") or _off(entry.get("nonStoryActivatable")):
        return "story"
    return "lore" if any(delay and not _off(delay) for delay in _given(entry, "delay_until_recursion")) else "both"


def _secondary_keys(
    entry: Mapping[str, object], name: str, builder: ScenarioBuilder, *, patterns: bool
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The keys of which one must appear, and the keys that hold the entry back."""
    if _off(entry.get("selective")):
        return (), ()
    given = _given(entry, "secondary_keys", "keysecondary", "secondkey")
    keys, logic = read_keys(given, name, builder, patterns=patterns), entry.get("selectiveLogic")
    if len(keys) > 1 and logic in (_ALL, _NOT_ALL):
        if len(joint := BOTH.join(keys)) <= _LONGEST_JOINT_KEY:
            keys = (joint,)
        else:
            builder.note("Entries that go by any one of their secondary keys, not all", name)
    if logic in (_NOT_ALL, _NOT_ANY):
        return (), keys
    return keys, read_keys(_given(entry, "keyanti"), name, builder, patterns=patterns)


def _has_finer_rules(entry: Mapping[str, object]) -> bool:
    chance = entry.get("probability", entry.get("activationPercent"))
    by_chance = chance not in (None, 100, "100") and not _off(entry.get("useProbability"))
    return by_chance or any(entry.get(rule) for rule in _TIMING)


def _order(entry: Mapping[str, object], name: str, builder: ScenarioBuilder) -> int:
    named = _given(entry, "insertion_order", "order", "insertorder", "priority")
    for order in (*named, fields(entry.get("contextConfig")).get("budgetPriority")):
        if isinstance(order, str) and (number := whole_number(order)) is not None:
            order = number
        if isinstance(order, int | float):
            return max(-_ORDER_LIMIT, min(_ORDER_LIMIT, round(order)))
        if order:
            builder.note("Entries given the usual order, because theirs is not a number", name)
    return int(Lore.model_fields["order"].default)


def _given(entry: Mapping[str, object], *names: str) -> list[object]:
    """The values of these fields, whether the program spells them with underscores or with capitals."""
    return [entry[name] for name in _spellings(names) if entry.get(name) is not None]


@cache
def _spellings(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(spelling for name in names for spelling in (name, to_camel(name))))


def _on(value: object) -> bool:
    return value in (True, "true", "True")


def _any_on(entry: Mapping[str, object], *names: str) -> bool:
    return any(map(_on, _given(entry, *names)))


def _off(value: object) -> bool:
    """Whether a setting is switched off. An absent or null one is neither on nor off."""
    return value in (False, "false", "False")
