"""Someone in the story whom the party has met."""

from bot.game.base import Frozen, Label, Line, Name

REGARD = {-2: "hostile", -1: "wary", 0: "neutral", 1: "friendly", 2: "devoted"}
MAX_PEOPLE = 30
LEFT_BEHIND = -1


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
