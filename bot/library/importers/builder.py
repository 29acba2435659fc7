"""A scenario being put together, and the record of all that did not go in as it was.

Text is kept whole up to a scenario's own limits. Fitting it to a server's context is left to each game.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import PureWindowsPath

from bot.game.errors import Refused
from bot.game.plot import Goal, Scene
from bot.game.scenario import MAX_LORE, MAX_OPTIONS, MAX_SCENES, Choice, Lore, Scenario
from bot.library.importers.greeting import listed_options, stated_aim
from bot.library.importers.languages import language_for
from bot.library.importers.macros import Macros
from bot.library.importers.markup import plain
from bot.library.importers.pieces import as_lore, first_part, last_part
from bot.narrator.quoting import clip, quote
from bot.narrator.text import rough_tokens

MAX_TEXT = 20_000_000
MAX_KEYS = 1_000_000

_PROMPT_CHARACTERS = 58_000
_OPENING_CHARACTERS = 20_000
# About a page. A story under way goes on from there, and nobody wants all of it posted again.
_LAST_PAGE_CHARACTERS = 3000
_SURE_TO_FIT_CHARACTERS = 2500
_MOST_LORE_TOKENS = 1000
_NAMES_PER_SENTENCE = 20
_SAMPLE = 2000
_CONTROL = re.compile(r"\x1b\[[\d;]*+m|[\x00-\x08\x0b-\x1f\x7f]")
_PLACEHOLDER = re.compile(r"\{[^{}]*+\}")
_PROSE_FIELDS = ("entries", "data", "content", "value", "entry", "text")
# Fields that describe the file rather than the story.
_BOOKKEEPING = {"spec", "kind", "type", "tags", "avatar", "chat", "creator", "author", "user", "source", "metadata"}
_BOOKKEEPING |= {"talkativeness", "fav", "image", "id", "nsfw"}
_BOOKKEEPING_ENDS = ("version", "Version", "_date", "At", "Id", "_id")
_NARRATOR = "You narrate an interactive story in the second person, and voice everyone in it but the player."
_ASKS = " A question in brackets is for the players to answer. Until they do, leave it open."


def fields(value: object) -> Mapping[str, object]:
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def by_id(numbered: Mapping[str, object]) -> list[object]:
    """The values in the order of their numbered keys, since a tool that sorts keys puts "10" before "2"."""
    return [numbered[key] for key in sorted(numbered, key=lambda key: (len(key), key))]


class ScenarioBuilder:
    def __init__(self, file_name: str) -> None:
        self.macros = Macros(self.note, self.spend)
        self.lore: list[Lore] = []
        self.lore_only = False
        self._file_title = clip(PureWindowsPath(file_name).stem.replace("_", " "), 80) or "Imported story"
        self._secrets: list[str] = []
        self._read: set[str] = set()
        self._notes: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._characters = self._keys = 0

    def note(self, what: str, name: str = "") -> None:
        """Records something that was left out or changed. Names under the same words are gathered into a list."""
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

    def detect_language(self, greeting: object, *rest: object) -> None:
        """Sets the file's language. Call it before reading any text, since placeholders are filled in it."""
        samples = (" ".join(islice(_samples(part), 20)) for part in (greeting, list(rest)))
        self.macros.language = language_for(*samples)

    def text(self, source: Mapping[str, object], *names: str, shown: bool = False) -> str:
        """The first of these fields that has any text."""
        for name in names:
            if text := self.prose(source.get(name), name, shown=shown):
                self._read.update(other for other in names if source.get(other) == source[name])
                return text
            self._read.add(name)
        return ""

    def pitch(self, source: Mapping[str, object], *names: str) -> str:
        """The text for the lobby. The model is told nothing of it, not even what it hides."""
        known = len(self._secrets)
        text = self.text(source, *names, shown=True)
        del self._secrets[known:]
        return text

    def prose(self, value: object, field: str, *, shown: bool = False) -> str:
        """A field as plain text. If it is `shown` to players, whatever it hides is kept for the narrator."""
        if isinstance(value, list) and all(isinstance(line, str) for line in value):
            value = "\n".join(value)
        if isinstance(value, bool | list | dict | None):
            if value:
                self.note("Left out, because they are not text", quote(field))
            return ""
        self.spend(len(text := str(value)))
        text = _CONTROL.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
        if "<" in text or "{" in text:
            text = self.macros.fill(text)
        if "<" in text or "[" in text or "&" in text:
            text, hidden, had_markup = plain(text, shown=shown)
            self._secrets += hidden
            if had_markup:
                self.note("HTML formatting and pictures inside the text were removed")
        return text.replace("\xa0", " ").strip()

    def name_unread(self, source: Mapping[str, object], *known: str) -> None:
        """Names every field with something in it that was neither read as text nor is among the known."""
        for name, value in source.items():
            unread = not (
                name in self._read or name in known or name in _BOOKKEEPING or name.endswith(_BOOKKEEPING_ENDS)
            )
            if unread and value and isinstance(value, str | list | dict):
                self.note("Fields that were left out", quote(name))

    def add(self, entry: Lore) -> None:
        self.spend(keys=len(entry.keys) + len(entry.also) + len(entry.unless))
        self.lore.append(entry)
        check_entries(len(self.lore))

    def add_as_lore(self, label: str, text: str) -> None:
        for entry in as_lore(label, text):
            self.add(entry)

    def _fit(self, label: str, text: str, most: int, *, keep_end: bool = False) -> str:
        if len(text) <= most:
            return text
        near = text[-most:] if keep_end else text[:most]
        stays = (last_part if keep_end else first_part)(near, rough_tokens(near) - 1)
        self.add_as_lore(label, goes := text[: len(text) - len(stays)] if keep_end else text[len(stays) :])
        self.note(
            f"{label}: the {'first' if keep_end else 'last'} {len(goes):,} of {len(text):,} characters became lore, "
            "recalled when the story touches them"
        )
        return stays.strip()

    def title(self, given: str) -> str:
        return self._shorten("title", given, 80) or self._file_title

    def finish(
        self,
        title: str,
        pitch: str,
        sections: Mapping[str, str],
        opening: str,
        *,
        aims: Sequence[str] = (),
        under_way: bool = False,
    ) -> Scenario:
        language = self.macros.language
        label, most = ("Story so far", _LAST_PAGE_CHARACTERS) if under_way else ("Opening scene", _OPENING_CHARACTERS)
        opening = self._fit(label, opening, most, keep_end=True)
        system_prompt = self._system_prompt(sections)
        if sum(rough_tokens(entry.text) for entry in self.lore if entry.always and entry.enabled) > _MOST_LORE_TOKENS:
            self.note("The always-on lore is more than a small context has room for, so the highest order goes first")
        options = listed_options(opening)
        for option in options[MAX_OPTIONS:]:
            self.note("Options that do not fit the first ballot, and can be written in", quote(option))
        setting = "\n".join(text[:_PROMPT_CHARACTERS] for text in sections.values())
        goals = [goal for aim in aims or [stated_aim(opening, setting) or ""] if (goal := clip(aim, 200))]
        for goal in goals[MAX_SCENES:]:
            self.note("Quests that were left out", quote(goal))
        return Scenario(
            title=title,
            description=self._shorten("description", pitch, 200) or None,
            system_prompt=system_prompt,
            opening=opening or language.opening or title,
            choices=tuple(Choice(text=choice) for choice in options[:MAX_OPTIONS]),
            language=language.name,
            length="short" if len(goals) == 1 else "medium",
            scenes=tuple(Scene(goals=(Goal(text=goal),)) for goal in goals[:MAX_SCENES]),
            lore=tuple(self.lore),
        )

    def _system_prompt(self, sections: Mapping[str, str]) -> str:
        parts = {label: text for label, text in sections.items() if text}
        if self._secrets:
            parts["Only you know"] = "\n".join(self._secrets)
            self.note("Text that the opening hides from players is told to the narrator alone")
        shortest_first, room = sorted(parts, key=lambda label: len(parts[label])), _PROMPT_CHARACTERS
        for done, label in enumerate(shortest_first):
            parts[label] = self._fit(label, parts[label], room // (len(parts) - done))
            room -= len(parts[label])
        # A small context cuts a long prompt after its start, so the short sections then go first.
        labels = shortest_first if _PROMPT_CHARACTERS - room > _SURE_TO_FIT_CHARACTERS else list(parts)
        player = f' "{self.macros.language.player}" means the player.' * self.macros.names_player
        intro = _NARRATOR + player + _ASKS * self.macros.asks
        return "\n\n".join([intro, *(f"{label}: {parts[label]}" for label in labels)])

    def _shorten(self, field: str, text: str, most: int) -> str:
        if (line := clip(text, most)) != clip(text, most * 2):
            self.note(f"The {field} in the lobby was shortened to {most} characters")
        return line


def _samples(value: object, depth: int = 0) -> Iterator[str]:
    """The start of a text, or of each text in a lorebook, without the macros and markup that look like English."""
    if isinstance(value, str):
        text = plain(value[: _SAMPLE * 5], shown=True).text[:_SAMPLE]
        if text := _PLACEHOLDER.sub("", text).strip("{} \n"):
            yield text
    elif depth < 6 and isinstance(value, dict | list):
        named = [value[name] for name in _PROSE_FIELDS if name in value] if isinstance(value, dict) else []
        for part in named or (value.values() if isinstance(value, dict) else value):
            yield from _samples(part, depth + 1)


def check_entries(count: int) -> None:
    if count > MAX_LORE:
        raise Refused(f"The file comes to more than {MAX_LORE:,} lore entries. Split it up.")
