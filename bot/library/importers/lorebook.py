"""Lore entries. Cards, SillyTavern, AI Dungeon and KoboldAI give the same few things different names."""

import re
from collections.abc import Mapping

from bot.game.errors import Refused
from bot.game.scenario import Lore, Scenario
from bot.library.importers.builder import ScenarioBuilder, by_id, check_entries, fields
from bot.library.importers.keys import read_keys
from bot.library.importers.pieces import split
from bot.library.parsing.quoting import clip, quote
from bot.narrator.text import rough_tokens

_WHOLE_TOKENS = 400
_PART_TOKENS = 270
_ORDER_LIMIT = 1_000_000
_DECORATOR = re.compile(r"^@@+(\w+).*\n?", re.MULTILINE)
# SillyTavern's `selectiveLogic`. The default, 0, asks for any of the secondary keys.
_NOT_ALL, _NOT_ANY, _ALL = 1, 2, 3
_TIMING = ("sticky", "cooldown", "delay", "group")


def import_lorebook(value: object, builder: ScenarioBuilder) -> Scenario:
    book = fields(fields(value).get("data")) or fields(value)
    read_entries(book.get("entries") if book else value, builder)
    return world_of_lore(builder.title(builder.text(book, "name", "title")), builder.text(book, "description"), builder)


def world_of_lore(title: str, pitch: str, builder: ScenarioBuilder) -> Scenario:
    """Names a few entries in the opening and the choices, so that the first turn already draws on the lore."""
    if not builder.lore:
        raise Refused(" ".join(["The file has no story, and no lore that can be used.", *builder.left_out()[:3]]))
    builder.lore_only = True
    foremost = sorted((entry for entry in builder.lore if entry.enabled and entry.keys), key=lambda entry: -entry.order)
    topics = list(dict.fromkeys(clip(entry.keys[0], 60) for entry in foremost))[:3]
    opening = "You arrive at dusk, a stranger here, with the road behind you and voices somewhere ahead."
    if topics:
        opening += f" On the way you kept hearing the same words: {', '.join(topics)}."
    world = f"{title}. Build the story from the facts you are given about it, and invent only what they leave open."
    choices = ["Follow the voices", "Look around", *(f"Find out more about {topic}" for topic in topics)]
    return builder.finish(title, pitch, {"World": world}, opening, choices)


def read_entries(entries: object, builder: ScenarioBuilder) -> None:
    if isinstance(entries, dict):
        entries = by_id(entries)
    if not isinstance(entries, list):
        if entries:
            builder.note("The lore was left out, because it is not a list of entries")
        return
    check_entries(len(entries))
    for number, entry in enumerate(entries, 1):
        # A card keeps SillyTavern's own settings under `extensions`.
        _read_entry({**fields(fields(entry).get("extensions")), **fields(entry)}, number, builder)


def _read_entry(entry: Mapping[str, object], number: int, builder: ScenarioBuilder) -> None:
    title = builder.text(entry, "title", "name", "comment")
    name = f"{quote(title)} (no. {number})" if title else f"no. {number}"
    patterns = _on(entry.get("use_regex"))
    keys = read_keys(entry.get("keys") or entry.get("key"), name, builder, patterns=patterns)
    if keys and not title:
        name = f"{quote(keys[0])} ({name})"
    text = builder.text(entry, "content", "value", "entry", "text")
    decorators = _DECORATOR.findall(text)
    if not (text := _DECORATOR.sub("", text).strip()):
        builder.note("Entries skipped, because they have no text", name)
        return
    always = _on(entry.get("constant")) or "activate" in decorators
    if not (keys or always):
        if not (keys := read_keys([title], name, builder, patterns=False)):
            builder.note("Entries skipped, because no key or title would bring them up", name)
            return
        builder.note("Entries without a usable key, which their title brings up instead", name)
    off = _on(entry.get("disable")) or _on(entry.get("widisabled")) or _off(entry.get("enabled"))
    if off := off or ("dont_activate" in decorators and "activate" not in decorators):
        builder.note("Entries that stay switched off, as they are in the file", name)
    if set(decorators) - {"activate", "dont_activate"} or _has_finer_rules(entry):
        builder.note("Entries that lose a rule about chance, timing, placement, groups or letter case", name)
    if "content" not in entry:  # A story card.
        if entry.get("description"):
            builder.note("The notes on story cards were left out, since they are not meant for the model")
        # AI Dungeon's entries often leave their subject to the title.
        if title and title.casefold() not in text.casefold():
            text = f"{clip(title, 80)}: {text}"
    also = _secondary_keys(entry, name, builder, patterns=patterns)
    order = _order(entry, name, builder)
    parts = [text]
    if rough_tokens(text) > _WHOLE_TOKENS:
        builder.note("Long entries, split into parts that fit a turn", name)
        subject = f"{clip(keys[0], 30)}, continued: " if keys else ""
        first, *rest = (part for piece in split(text, _PART_TOKENS) if (part := piece.strip()))
        parts = [first, *(subject + part for part in rest)]
    for part in parts:
        builder.add(Lore(text=part, keys=keys, also=also, always=always, enabled=not off, order=order))


def _secondary_keys(
    entry: Mapping[str, object], name: str, builder: ScenarioBuilder, *, patterns: bool
) -> tuple[str, ...]:
    if _off(entry.get("selective")):
        return ()
    also = read_keys(entry.get("secondary_keys") or entry.get("keysecondary"), name, builder, patterns=patterns)
    logic = entry.get("selectiveLogic")
    blocks = bool(also) and logic in (_NOT_ALL, _NOT_ANY)
    if blocks or entry.get("keyanti"):
        builder.note("Entries that lose the keys which held them back", name)
    elif len(also) > 1 and logic == _ALL:
        builder.note("Entries that now need any one of their secondary keys, not all", name)
    return () if blocks else also


def _has_finer_rules(entry: Mapping[str, object]) -> bool:
    by_chance = entry.get("probability") not in (None, 100, "100") and not _off(entry.get("useProbability"))
    by_case = _on(entry.get("case_sensitive")) or _on(entry.get("caseSensitive"))
    return by_chance or by_case or any(entry.get(rule) for rule in _TIMING)


def _order(entry: Mapping[str, object], name: str, builder: ScenarioBuilder) -> int:
    for field in ("insertion_order", "order"):
        if isinstance(order := entry.get(field), str) and re.fullmatch(r"-?\d{1,9}", order):
            order = int(order)
        if isinstance(order, int | float):
            return max(-_ORDER_LIMIT, min(_ORDER_LIMIT, round(order)))
        if order:
            builder.note("Entries given the usual order, because theirs is not a number", name)
    return int(Lore.model_fields["order"].default)


def _on(value: object) -> bool:
    return value in (True, "true", "True")


def _off(value: object) -> bool:
    """Not the opposite of `_on`: an absent or null setting is neither."""
    return value in (False, "false", "False")
