"""Character Cards V1 to V3, and those of old TavernAI, Agnai and text-generation-webui."""

import re

from bot.game.errors import Refused
from bot.game.scenario import Scenario
from bot.library.importers.builder import ScenarioBuilder, fields, items
from bot.library.importers.languages import ENGLISH
from bot.library.importers.lorebook import read_book
from bot.narrator.quoting import clip

_EXAMPLE_BREAK = re.compile("<start>", re.IGNORECASE)
_DESCRIPTION = ("description", "char_persona", "context")
_GREETING = ("first_mes", "first_message", "char_greeting", "greeting")
_EXAMPLES = ("mes_example", "example_dialogue", "example_dialogs", "sampleChat")
_RENAMED = {
    "alternateGreetings": "alternate_greetings",
    "characterBook": "character_book",
    "postHistoryInstructions": "post_history_instructions",
}
_UNUSED = {
    "alternate_greetings": "The alternate greetings were left out, since a scenario has one opening",
    "group_only_greetings": "The greetings for group chats were left out",
    "post_history_instructions": "The post-history instructions were left out, since Hearthtale sets the reply's form",
    "assets": "The card's pictures and sounds were left out",
    "regex_scripts": "The card's scripts were left out",
    "risuai": "The card's RisuAI scripts and settings were left out",
}


def import_card(value: object, builder: ScenarioBuilder) -> Scenario:
    # V2 cards repeat their V1 fields at the top, where an old editor may have been the only one to write.
    card = {**fields(value), **{key: item for key, item in fields(fields(value).get("data")).items() if item}}
    card = {_RENAMED.get(name, name): item for name, item in card.items()}
    extensions, book = fields(card.get("extensions")), card.get("character_book")
    others = items(card.get("alternate_greetings"))
    first = next(filter(None, map(card.get, _GREETING)), others[:1])
    builder.detect_language(first, *map(card.get, _DESCRIPTION), card.get("scenario"), book)
    title = builder.title(builder.text(card, "name", "char_name"))
    builder.macros.character = name = clip(builder.text(card, "nickname") or title, 80) or title
    sections = {
        f"About {name}": builder.text(card, *_DESCRIPTION),
        "Personality": builder.text(card, "personality") or _persona(card.pop("persona", None), builder),
        "Situation": builder.text(card, "scenario", "world_scenario"),
        "Direction": builder.text(card, "system_prompt", "systemPrompt"),
        "Keep in mind": builder.text(fields(extensions.get("depth_prompt")), "prompt"),
    }
    greeting = builder.text(card, *_GREETING, shown=True)
    if not greeting and others:
        greeting, card["alternate_greetings"] = builder.prose(others[0], "alternate_greetings", shown=True), others[1:]
    read_book(book, builder)
    if examples := _EXAMPLE_BREAK.sub("", builder.text(card, *_EXAMPLES)).strip():
        builder.add_as_lore("Sample dialogue, for the voice only", examples)
        builder.note("The example dialogue became lore, recalled when the story touches it")
    if not (greeting or builder.lore or any(sections.values())):
        raise Refused("This character card is blank: it has no description, greeting or lore.")
    for field, note in _UNUSED.items():
        if card.get(field) or extensions.get(field):
            builder.note(note)
    if extensions.get("world") and not book:
        builder.note("The card links to a lorebook that is not inside it. Import that too, and add it to this scenario")
    pitch = builder.pitch(card, "creator_notes", "creatorcomment")
    builder.name_unread(card, "data", "extensions", "character_book", *_UNUSED)
    if not greeting and builder.macros.language is ENGLISH:
        greeting = f"You find yourself face to face with {name}."
    return builder.finish(title, pitch, sections, greeting)


def _persona(persona: object, builder: ScenarioBuilder) -> str:
    """A card's persona as text. Agnai keeps a list of values for each trait."""
    if not (traits := fields(fields(persona).get("attributes"))):
        return builder.prose(persona, "persona")
    return "\n".join(
        ("" if trait == "text" else f"{clip(trait, 80)}: ") + builder.prose(values, "persona")
        for trait, values in traits.items()
    )
