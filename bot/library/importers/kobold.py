"""Saves and scenarios of KoboldAI and KoboldAI Lite."""

import re

from bot.game.scenario import Scenario
from bot.library.importers.builder import ScenarioBuilder, by_id, fields
from bot.library.importers.lorebook import read_entries, world_of_lore
from bot.narrator.quoting import clip

_PICTURE = re.compile(r"\[<\|[dhp]\|[^|]*+\|[dhp]\|>\]")


def import_kobold(value: object, builder: ScenarioBuilder) -> Scenario:
    save = fields(value)
    settings = {**fields(save.get("savedsettings")), **save}
    actions, entries = _actions(save.get("actions")), fields(save.get("worldinfo_v2")).get("entries")
    told, entries = _join([save.get("prompt"), *actions], builder), entries or save.get("worldinfo")
    builder.detect_language(told, save.get("memory"), entries)
    if opponent := clip(builder.text(settings, "chatopponent").partition("||$||")[0], 80):
        builder.macros.character = opponent
    title, pitch = builder.title(builder.text(save, "title", "story_name")), builder.pitch(save, "desc", "description")
    read_entries(entries, builder)
    sections = {"Background": builder.text(save, "memory"), "Style": builder.text(save, "authorsnote", "authornote")}
    story = builder.prose(told, "prompt", shown=True)
    if not (story or any(sections.values())):
        return world_of_lore(title, pitch, builder)
    if save.get("savedsettings"):
        builder.note("The model and sampler settings were left out")
    if save.get("documentdb_data"):
        builder.note("The TextDB documents were left out")
    return builder.finish(title, pitch, sections, story, under_way=bool(actions))


def _actions(value: object) -> list[object]:
    """A story's actions. KoboldAI United keeps each in an object, among its alternatives."""
    if numbered := fields(fields(value).get("actions")):
        return [fields(action).get("Selected Text") for action in by_id(numbered)]
    return value if isinstance(value, list) else [value] * bool(value)


def _join(chunks: list[object], builder: ScenarioBuilder) -> str:
    """A story from its chunks, which carry their own spaces and can end in the middle of a word."""
    story = "".join(chunk if isinstance(chunk, str) else builder.prose(chunk, "actions") for chunk in chunks)
    story, pictures = _PICTURE.subn("", story)
    if pictures:
        builder.note("The story's pictures were left out")
    return story
