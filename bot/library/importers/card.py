"""Character Cards, V1 to V3."""

import re

from bot.game.errors import Refused
from bot.game.scenario import Scenario
from bot.library.importers.builder import OPENING_TOKENS, ScenarioBuilder, fields
from bot.library.importers.lorebook import read_entries
from bot.library.parsing.quoting import clip

_EXAMPLE_BREAK = re.compile("<start>", re.IGNORECASE)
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
    extensions = fields(card.get("extensions"))
    title = builder.title(builder.text(card, "name"))
    builder.character = name = clip(builder.text(card, "nickname") or title, 80) or title
    sections = {
        f"About {name}": builder.text(card, "description"),
        "Personality": builder.text(card, "personality"),
        "Situation": builder.text(card, "scenario"),
        "Direction": builder.text(card, "system_prompt"),
        "Keep in mind": builder.text(fields(extensions.get("depth_prompt")), "prompt"),
    }
    greeting = builder.text(card, "first_mes")
    if not greeting and isinstance(others := card.get("alternate_greetings"), list) and others:
        greeting, card["alternate_greetings"] = builder.prose(others[0], "alternate_greetings"), others[1:]
    book = card.get("character_book")
    read_entries(book.get("entries") if isinstance(book, dict) else book, builder)
    if examples := _EXAMPLE_BREAK.sub("", builder.text(card, "mes_example")).strip():
        builder.shelve("Sample dialogue, for the voice only", examples)
        builder.note("The example dialogue became lore, recalled when the story touches it")
    if not (greeting or builder.lore or any(sections.values())):
        raise Refused("This character card is blank: it has no description, greeting or lore.")
    for field, note in _UNUSED.items():
        if card.get(field) or extensions.get(field):
            builder.note(note)
    if extensions.get("world") and not book:
        builder.note("The card links to a lorebook that is not inside it. Import that too, and add it to this scenario")
    opening = builder.fit("Opening scene", greeting, OPENING_TOKENS) or f"You find yourself face to face with {name}."
    choices = (f"Greet {name}", f"Watch what {name} does next", "Look around", "Do something unexpected")
    return builder.finish(title, builder.text(card, "creator_notes", "creatorcomment"), sections, opening, choices)
