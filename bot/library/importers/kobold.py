"""Saves and scenarios of KoboldAI and KoboldAI Lite."""

import re

from bot.game.scenario import Scenario
from bot.library.importers.builder import OPENING_TOKENS, ScenarioBuilder, by_id, fields
from bot.library.importers.lorebook import read_entries, world_of_lore
from bot.library.parsing.quoting import clip

_PICTURE = re.compile(r"\[<\|[dhp]\|[^|]*+\|[dhp]\|>\]")
_CHOICES = ("Press on", "Look around", "Talk to whoever is nearest", "Do something unexpected")


def import_kobold(value: object, builder: ScenarioBuilder) -> Scenario:
    save = fields(value)
    settings = {**fields(save.get("savedsettings")), **save}
    builder.character = clip(builder.text(settings, "chatopponent").partition("||$||")[0], 80) or builder.character
    title, pitch = builder.title(builder.text(save, "title", "story_name")), builder.text(save, "desc")
    read_entries(fields(save.get("worldinfo_v2")).get("entries") or save.get("worldinfo"), builder)
    sections = {"Background": builder.text(save, "memory"), "Style": builder.text(save, "authorsnote", "authornote")}
    actions = _actions(save.get("actions"))
    story = builder.prose(_join([save.get("prompt"), *actions], builder), "prompt")
    if not (story or any(sections.values())):
        return world_of_lore(title, pitch, builder)
    if save.get("savedsettings"):
        builder.note("The model and sampler settings were left out")
    if save.get("documentdb_data"):
        builder.note("The TextDB documents were left out")
    # A game in progress goes on from its end; a scenario starts from its beginning.
    opening = builder.fit("Story so far" if actions else "Opening scene", story, OPENING_TOKENS, keep_end=bool(actions))
    return builder.finish(title, pitch, sections, opening, _CHOICES)


def _actions(value: object) -> list[object]:
    """KoboldAI United keeps each action in an object, among its alternatives."""
    if numbered := fields(fields(value).get("actions")):
        return [fields(action).get("Selected Text") for action in by_id(numbered)]
    return value if isinstance(value, list) else [value] * bool(value)


def _join(chunks: list[object], builder: ScenarioBuilder) -> str:
    """Chunks carry their own spaces and can end in the middle of a word."""
    story = "".join(chunk if isinstance(chunk, str) else builder.prose(chunk, "actions") for chunk in chunks)
    story, pictures = _PICTURE.subn("", story)
    if pictures:
        builder.note("The story's pictures were left out")
    return story
