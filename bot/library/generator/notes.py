"""A host's notes about their world. All of them become lore, and the model that plans the story reads what fits."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePath

from bot.game.errors import Refused
from bot.game.scenario import Lore
from bot.library.importers.modules import markdown
from bot.library.importers.pieces import split, telling_words
from bot.library.parsing.jsonc import decode
from bot.narrator.quoting import one_line
from bot.narrator.text import rough_tokens, sentences, words

MAX_NOTES = 40_000
_MAX_BYTES = 4 * MAX_NOTES + 4
_SUFFIXES = ("", ".txt", ".text", ".md", ".markdown")
_TOO_LONG = f"The notes are too long: the most is {MAX_NOTES:,} characters."
# With its heading, an entry fits the room that a turn has for lore in a context of 4,096 tokens.
_ENTRY_TOKENS = 135
_FEW = 3
_HEADING = re.compile(r"#{1,6} (.{1,60})|\*\*([^*]{1,60})\*\*:?|([^.:]{1,60}):")
_LIST_ITEM = re.compile(r"(?:[-*•]|\d{1,3}[.)]) |[^.:]{1,40}: ")
_WORD = re.compile(r"[^\W\d_]{2,40}")
_NOT_NAMES = frozenset(
    words(
        "the an and but or if so as at by for from in of on to with it its he she his her they their them we our you "
        "your my this that these those there here when where who what why how no not all each every some after before "
        "now then once only one is are was do"
    )
)


def tidy(notes: str) -> str:
    if len(notes) > MAX_NOTES:
        raise Refused(_TOO_LONG)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(map(one_line, markdown.tidy(notes).splitlines()))).strip()


def check_file(name: str, size: int) -> None:
    if PurePath(name).suffix.lower() not in _SUFFIXES:
        raise Refused("Notes must be plain text, in a .txt or .md file.")
    if size > _MAX_BYTES:
        raise Refused(_TOO_LONG)


def from_file(name: str, data: bytes) -> str:
    check_file(name, len(data))
    if "\0" in (text := decode(data)):
        raise Refused("That is not a text file. Save the notes as UTF-8.")
    if not words(notes := tidy(text)):
        raise Refused("That file has no words in it.")
    return notes


def _paragraphs(notes: str) -> Iterator[tuple[str, str]]:
    """Each paragraph or list item, after its heading. A heading with nothing under it is a paragraph."""
    heading, used = "", True
    lines: list[str] = []
    for line in [*notes.splitlines(), ""]:
        title = _HEADING.fullmatch(line)
        if lines and (title or not line or _LIST_ITEM.match(line)):
            yield heading, " ".join(lines)
            lines, used = [], True
        if title:
            if not used:
                yield "", heading
            heading, used = title[title.lastindex or 0].strip("#*: "), False
        elif words(line):
            lines.append(line.removeprefix("- ").removeprefix("* "))
    if not used:
        yield "", heading


class Notes:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def entries(self) -> list[str]:
        return [
            f"{heading}: {piece.strip()}" if heading else piece.strip()
            for heading, paragraph in _paragraphs(self.text)
            for piece in split(paragraph, _ENTRY_TOKENS)
            if piece.strip()
        ]

    @cached_property
    def _names(self) -> Counter[str]:
        """Words with a capital inside a sentence, or never without one, and how often each is used."""
        found = Counter(_WORD.findall(self.text))
        inside = set(re.findall(rf"(?<=[^\W\d_] ){_WORD.pattern}", self.text))
        capitalised = (word for word in found if word[0].isupper() and word.lower() not in _NOT_NAMES)
        return Counter({word: found[word] for word in capitalised if word in inside or word.lower() not in found})

    def _names_in(self, text: str) -> list[str]:
        return [word for word in dict.fromkeys(_WORD.findall(text)) if word in self._names]

    def lore(self) -> Iterator[Lore]:
        spread = Counter(name for entry in self.entries for name in self._names_in(entry))
        for entry, telling in zip(self.entries, telling_words(self.entries), strict=True):
            # A word that most entries have would bring them all up, and crowd out the one that was meant.
            names = self._names_in(entry)
            names = [name for name in names if spread[name] <= max(_FEW, len(self.entries) / 2)] or names
            keys = [*names, *(word for word in telling if word not in words(" ".join(self._names_in(entry))))]
            # Nothing could bring up an entry without keys. One that raised others would raise all under its heading.
            yield Lore(text=entry, keys=tuple(keys), always=not keys, raises_others=False)

    def excerpt(self, tokens: int) -> str:
        """The whole if it fits. Else the beginning, then where each name first comes up, then the rest in order."""
        if rough_tokens(self.text) <= tokens:
            return self.text
        lines = [(at, sentence) for at, entry in enumerate(self.entries) for sentence in sentences(entry)]
        unmet, weights, before = Counter(self._names), [], 0
        for _, sentence in lines:
            weight = sum(unmet.pop(name, 0) for name in self._names_in(sentence))
            before += rough_tokens(sentence)
            weights.append((before > tokens // 4, -weight))
        kept = []
        for place in sorted(range(len(lines)), key=weights.__getitem__):
            if (size := rough_tokens(lines[place][1])) <= tokens:
                kept.append(place)
                tokens -= size
        by_entry: dict[int, list[str]] = {}
        for at, sentence in (lines[place] for place in sorted(kept)):
            by_entry.setdefault(at, []).append(sentence)
        return "\n".join(map(" ".join, by_entry.values()))

    def about(self, text: str) -> list[str]:
        """The entries that share a name with a text, those with the most and rarest first."""
        wanted = set(self._names_in(text))
        scores = {
            entry: sum(1 / self._names[name] for name in self._names_in(entry) if name in wanted)
            for entry in self.entries
        }
        return sorted(filter(scores.__getitem__, scores), key=lambda entry: -scores[entry])
