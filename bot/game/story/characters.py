"""The characters whom a party has met. Each has an id, and may go by several names."""

from collections.abc import Iterable, Sequence

from pydantic import Field

from bot.game import matching
from bot.game.base import Frozen, Label, Line, Name, Paragraph
from bot.game.story.items import Item

REGARD = {-2: "hostile", -1: "wary", 0: "neutral", 1: "friendly", 2: "devoted"}
MAX_CHARACTERS = 30
LEFT_BEHIND = -1
NOT_YET_MET_AGAIN = -2
"""The scene of someone who is known only from an earlier adventure."""
MAX_CAST = 16
_MAX_ALIASES = 4
# Every turn stores these, so there are few.
_KNOWN_AT_THE_START = 6


class Character(Frozen):
    id: str = Field(min_length=1, max_length=100)
    """Made from the name that they were first met by, so that replaying a vote's asides gives the same one."""
    name: Name
    aliases: tuple[Name, ...] = Field((), max_length=_MAX_ALIASES)
    """Their other names."""
    about: Line | None = None
    place: Label | None = None
    """Where they were first met."""
    regard: int = 0
    scene: int = 0
    """The last that they were in, or `LEFT_BEHIND` once a detour has begun."""
    gone: bool = False
    """They have left that scene."""
    at: str | None = Field(None, max_length=240)
    """The id of the place where they are."""
    has: tuple[Item, ...] = Field((), max_length=300)
    dead: bool = False

    @staticmethod
    def called(name: str) -> "Character":
        return Character(id=name.casefold(), name=name)

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.aliases

    def goes_by(self, name: str) -> bool:
        return any(own.casefold() == name.casefold() for own in self.names)

    def also_called(self, *names: str) -> "Character":
        new = (name for name in dict.fromkeys(names) if not self.goes_by(name))
        return self.but(aliases=(*self.aliases, *new)[-_MAX_ALIASES:])


class Remembered(Frozen):
    """Someone from an earlier adventure."""

    name: Name
    aliases: tuple[Name, ...] = Field((), max_length=_MAX_ALIASES)
    about: Line | None = None
    regard: int = Field(0, ge=min(REGARD), le=max(REGARD))
    memory: Paragraph
    """What they remember of the party."""


def already_known(cast: Sequence[Remembered]) -> tuple[Character, ...]:
    """The cast who are in no scene yet. Whenever one turns up, they think of the party as they did."""
    return tuple(
        Character.called(each.name).but(aliases=each.aliases, regard=each.regard, scene=NOT_YET_MET_AGAIN)
        for each in cast[:_KNOWN_AT_THE_START]
        if each.regard
    )


def meant(typed: str, among: Iterable[Character]) -> list[Character]:
    return matching.meant(typed, among, lambda each: each.names)
