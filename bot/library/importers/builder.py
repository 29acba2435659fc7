"""A scenario being put together, and the record of all that did not go in as it was.

The system prompt and the opening are in every prompt, and must leave room to play in a context of 4,096 tokens.
What does not fit becomes lore, which is budgeted turn by turn.
"""

import html
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PureWindowsPath

from bot.game.errors import Refused
from bot.game.scenario import MAX_LORE, Choice, Lore, Scenario
from bot.library.importers.pieces import split, telling_words
from bot.library.parsing.quoting import clip, quote
from bot.narrator.text import rough_tokens

PROMPT_TOKENS = 1000
OPENING_TOKENS = 600
MAX_TEXT = 20_000_000
MAX_KEYS = 1_000_000
PLAYER = "Traveller"

_PIECE_TOKENS = 150
_MOST_LORE_TOKENS = 1000
_BACKGROUND_ORDER = 0
_NAMES_PER_SENTENCE = 20
_MACRO = re.compile(r"\{\{([^{}]*+)\}\}|<(bot|char|user)>|\$\{([^{}]*+)\}", re.IGNORECASE)
_CONTROL = re.compile(r"\x1b\[[\d;]*+m|[\x00-\x08\x0b-\x1f\x7f]")
_ENTITY = re.compile(r"&#?\w{2,8};")
# Only what web pages use: authors also structure their prompts with tags of their own.
_MARKUP = re.compile(
    r"</?(?:(br|p|div|hr|h[1-6])|a|b|i|u|em|strong|span|font|center|img)(?: [\w-]++=[^<>]*+)? ?/?>"
    r"|!\[[^\[\]]*+\]\([^()]*+\)",
    re.IGNORECASE,
)
_NARRATOR = "You narrate an interactive story in the second person, and voice everyone in it but the player."


def fields(value: object) -> Mapping[str, object]:
    return value if isinstance(value, dict) else {}


def by_id(numbered: Mapping[str, object]) -> list[object]:
    """A tool that sorts keys puts "10" before "2"."""
    return [numbered[key] for key in sorted(numbered, key=lambda key: (len(key), key))]


class ScenarioBuilder:
    def __init__(self, file_name: str) -> None:
        self.character = "the narrator"
        self.lore: list[Lore] = []
        self.lore_only = False
        self._file_title = clip(PureWindowsPath(file_name).stem.replace("_", " "), 80) or "Imported story"
        self._names_player = False
        self._notes: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._characters = self._keys = 0

    def note(self, what: str, name: str = "") -> None:
        """Names under the same words are gathered into a list."""
        self._notes[what][name] = None

    def left_out(self) -> tuple[str, ...]:
        sentences = []
        for what, named in self._notes.items():
            names = list(named)
            for start in range(0, len(names), _NAMES_PER_SENTENCE):
                some = ", ".join(names[start : start + _NAMES_PER_SENTENCE])
                sentences.append(f"{what}: {some}." if some else f"{what}.")
        return tuple(sentences)

    def spend(self, characters: int = 0, keys: int = 0) -> None:
        self._characters += characters
        self._keys += keys
        if self._characters > MAX_TEXT:
            raise Refused(f"The file holds more than {MAX_TEXT:,} characters of story and lore. Split it up.")
        if self._keys > MAX_KEYS:
            raise Refused(f"The file's lore comes to more than {MAX_KEYS:,} keys. Split it up.")

    def text(self, source: Mapping[str, object], *names: str) -> str:
        """The first of these fields that has any text."""
        return next((text for name in names if (text := self.prose(source.get(name), name))), "")

    def prose(self, value: object, field: str) -> str:
        if isinstance(value, list) and all(isinstance(line, str) for line in value):
            value = "\n".join(value)
        if isinstance(value, bool | list | dict | None):
            if value:
                self.note("Left out, because they are not text", quote(field))
            return ""
        self.spend(len(text := str(value)))
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
        text = _CONTROL.sub("", text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " "))
        text, tags = _MARKUP.subn(lambda tag: "\n" if tag[1] else "", text)
        if tags:
            self.note("HTML formatting and pictures inside the text were removed")
        for _ in range(2):  # One macro can stand inside another.
            text = _MACRO.sub(self._fill, text)
        return text.strip()

    def _fill(self, macro: re.Match[str]) -> str:
        name, _, options = (macro[1] or macro[2] or macro[3] or "").strip().partition(":")
        match name.lower():
            case "char" | "bot":
                self.spend(len(self.character))
                return self.character
            case "user" | "character.name":
                self._names_player = True
                self.note(f'The player is called "{PLAYER}" where the file asks for a name')
                return PLAYER
            case "random" | "pick":
                self.note("Where the file picks at random, the first choice was taken")
                return options[1:].split("::")[0] if options.startswith(":") else options.split(",")[0]
            case "newline" | "[input]" | "[output]" | "[system]":
                return "\n"
            case "original":
                return ""
        self.note("Placeholders and comments that were removed", quote(macro[0]))
        return ""

    def add(self, entry: Lore) -> None:
        self.spend(keys=len(entry.keys) + len(entry.also))
        self.lore.append(entry)
        check_entries(len(self.lore))

    def shelve(self, label: str, text: str) -> None:
        """Keeps text as lore that its own words bring up, behind what the author wrote as lore."""
        pieces = [piece for part in split(text, _PIECE_TOKENS) if (piece := part.strip())]
        for piece, keys in zip(pieces, telling_words(pieces), strict=True):
            self.add(Lore(text=f"{label}: {piece}", keys=keys or (self.character,), order=_BACKGROUND_ORDER))

    def fit(self, label: str, text: str, tokens: int, *, keep_end: bool = False) -> str:
        if rough_tokens(text) <= tokens:
            return text
        pieces, kept = split(text, _PIECE_TOKENS), 0
        for piece in reversed(pieces) if keep_end else pieces:
            if (tokens := tokens - rough_tokens(piece)) < 0:
                break
            kept += len(piece)
        cut = len(text) - kept if keep_end else kept
        stays, goes = (text[cut:], text[:cut]) if keep_end else (text[:cut], text[cut:])
        self.shelve(label, goes)
        self.note(
            f"{label}: too long for every prompt, so the {'first' if keep_end else 'last'} {len(goes):,} of "
            f"{len(text):,} characters became lore, recalled when the story touches them"
        )
        return stays.strip()

    def title(self, given: str) -> str:
        return self._shorten("title", given, 80) or self._file_title

    def finish(
        self, title: str, pitch: str, sections: Mapping[str, str], opening: str, choices: Sequence[str]
    ) -> Scenario:
        """Sections share the system prompt. Short ones go in whole, and leave their room to the long."""
        parts = {label: text for label, text in sections.items() if text}
        room = PROMPT_TOKENS
        for done, label in enumerate(sorted(parts, key=lambda label: rough_tokens(parts[label]))):
            parts[label] = self.fit(label, parts[label], room // (len(parts) - done))
            room -= rough_tokens(parts[label])
        if sum(rough_tokens(entry.text) for entry in self.lore if entry.always and entry.enabled) > _MOST_LORE_TOKENS:
            self.note("The always-on lore is more than one turn has room for, so the highest order goes first")
        intro = _NARRATOR + f' "{PLAYER}" means the player.' * self._names_player
        return Scenario(
            title=title,
            description=self._shorten("description", pitch, 200) or None,
            system_prompt="\n\n".join([intro, *(f"{label}: {text}" for label, text in parts.items())]),
            opening=opening or f"{title} begins here. You take a breath and look about you.",
            choices=tuple(Choice(text=choice) for choice in choices),
            length="endless",
            lore=tuple(self.lore),
        )

    def _shorten(self, field: str, text: str, most: int) -> str:
        if (line := clip(text, most)) != clip(text, most * 2):
            self.note(f"The {field} in the lobby was shortened to {most} characters")
        return line


def check_entries(count: int) -> None:
    if count > MAX_LORE:
        raise Refused(f"The file comes to more than {MAX_LORE:,} lore entries. Split it up.")
