"""Scenarios and stories of NovelAI."""

from collections.abc import Mapping

from bot.game.scenario import Scenario
from bot.library.importers.builder import ScenarioBuilder, fields, items
from bot.library.importers.lorebook import read_book, world_of_lore
from bot.library.importers.novelai_document import document_text

_UNUSED = {
    "settings": "The model and sampler settings were left out",
    "ephemeralContext": "The ephemeral context was left out",
    "userScripts": "The scripts were left out",
}
_MACHINERY = ("storyContextConfig", "contextDefaults", "phraseBiasGroups", "bannedSequenceGroups", "scriptStorage")


def import_novelai(value: object, builder: ScenarioBuilder) -> Scenario:
    about = fields(fields(value).get("metadata")) or fields(value)
    content = fields(fields(value).get("content")) or fields(value)
    story = content.get("prompt") or _story(content, about, builder)
    memory, note, *_ = (*(fields(part).get("text") for part in items(content.get("context"))), None, None)
    builder.detect_language(story, memory, content.get("lorebook"))
    for placeholder in map(fields, items(content.get("placeholders"))):
        builder.prose(f"${{{placeholder.get('key')}[{placeholder.get('defaultValue') or ''}]}}", "placeholders")
    opening = builder.prose(_uncommented(story, builder), "prompt", shown=True)
    sections = {
        "Background": builder.prose(_uncommented(memory, builder), "memory"),
        "Style": builder.prose(_uncommented(note, builder), "author's note"),
    }
    title, pitch = builder.title(builder.text(about, "title")), builder.pitch(about, "description")
    read_book(content.get("lorebook"), builder)
    for field, words in _UNUSED.items():
        if content.get(field):
            builder.note(words)
    builder.name_unread(
        content, "prompt", "story", "document", "context", "lorebook", "placeholders", *_UNUSED, *_MACHINERY
    )
    if not (opening or any(sections.values())):
        return world_of_lore(title, pitch, builder)
    return builder.finish(title, pitch, sections, opening, under_way="metadata" in fields(value))


def _story(content: Mapping[str, object], about: Mapping[str, object], builder: ScenarioBuilder) -> object:
    if not (isinstance(document := content.get("document"), str) and document):
        fragments = (fields(part).get("data") for part in items(fields(content.get("story")).get("fragments")))
        return "".join(text for text in fragments if isinstance(text, str))
    if (read := document_text(document)) is None:
        builder.note("The story's text could not be read, so its preview is the opening. Export it as a scenario")
        return about.get("textPreview")
    text, behind = read
    if behind:
        builder.note("The last edits to the story's text were left out. Export it as a scenario to keep them")
    return text


def _uncommented(text: object, builder: ScenarioBuilder) -> object:
    if isinstance(text, str) and "\n##" in f"\n{text}":
        builder.note("Comment lines, which begin with ##, were left out")
        return "\n".join(line for line in text.split("\n") if not line.startswith("##"))
    return text
