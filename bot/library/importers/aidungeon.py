"""Scenarios and adventures of AI Dungeon."""

from bot.game.scenario import Scenario
from bot.library.importers.builder import ScenarioBuilder, fields, items
from bot.library.importers.lorebook import read_entries, world_of_lore

_LORE = ("worldInfo", "storyCards")


def import_aidungeon(value: object, builder: ScenarioBuilder) -> Scenario:
    whole = fields(fields(value).get("data")) or fields(value)
    whole = fields(whole.get("scenario")) or fields(whole.get("adventure")) or whole
    source = {**fields(whole.get("state")), **{name: item for name, item in whole.items() if item}}
    actions = [fields(action) for action in items(source.get("actions") or source.get("actionWindow"))]
    standing = (action.get("text") for action in actions if not (action.get("undoneAt") or action.get("deletedAt")))
    played = "".join(text for text in standing if isinstance(text, str))
    # An adventure's first action is its scenario's prompt.
    story = played or source.get("prompt")
    builder.detect_language(story, source.get("memory"), *map(source.get, _LORE))
    title, pitch = builder.title(builder.text(source, "title")), builder.pitch(source, "description")
    opening = builder.prose(story, "prompt", shown=True)
    if instructions := fields(source.get("instructions")):
        source["instructions"] = instructions.get("custom") or instructions.get("scenario")
    sections = {
        "Background": builder.text(source, "memory", "plotEssentials"),
        "Earlier": builder.text(source, "storySummary"),
        "Direction": builder.text(source, "aiInstructions", "instructions"),
        "Style": builder.text(source, "authorsNote"),
    }
    for field in _LORE:
        read_entries(source.get(field), builder)
    quests = [fields(quest) or {"quest": quest} for quest in items(source.get("quests"))]
    aims = [aim for quest in quests if not quest.get("completed") and (aim := builder.text(quest, "quest"))]
    if played and isinstance(prompt := source.get("prompt"), str) and prompt not in played:
        builder.note("The scenario's prompt was left out, since the adventure has a start of its own")
    if source.get("options"):
        builder.note("The scenarios that this one offers as options were left out. Import each by itself")
    builder.name_unread(source, "prompt", "state", "actions", "actionWindow", "quests", "options", *_LORE)
    if not (opening or any(sections.values())):
        return world_of_lore(title, pitch, builder)
    return builder.finish(title, pitch, sections, opening, aims=aims, under_way=bool(played))
