"""Someone in the story whom the party has met."""

from collections.abc import Sequence

from pydantic import Field

from bot.game.base import Frozen, Label, Line, Name, Note

REGARD = {-2: "hostile", -1: "wary", 0: "neutral", 1: "friendly", 2: "devoted"}
MAX_PEOPLE = 30
LEFT_BEHIND = -1
NOT_YET_MET_AGAIN = -2
"""The scene of someone who is known only from an earlier adventure."""
MAX_CAST = 16
# Every turn stores these, so there are few.
_KNOWN_AT_THE_START = 6


class Acquaintance(Frozen):
    name: Name
    about: Line | None = None
    place: Label | None = None
    """Where they were first met."""
    regard: int = 0
    scene: int = 0
    """The last that they were in, or `LEFT_BEHIND` once a detour has begun."""
    gone: bool = False
    """They have left that scene."""


class Remembered(Frozen):
    """Someone from an earlier adventure."""

    name: Name
    about: Line | None = None
    regard: int = Field(0, ge=min(REGARD), le=max(REGARD))
    memory: Note
    """What they remember of the party."""


def already_known(cast: Sequence[Remembered]) -> tuple[Acquaintance, ...]:
    """In no scene yet. Whenever one turns up, they think of the party as they did."""
    known = (each for each in cast[:_KNOWN_AT_THE_START] if each.regard)
    return tuple(Acquaintance(name=each.name, regard=each.regard, scene=NOT_YET_MET_AGAIN) for each in known)
