"""Whom a player plays."""

import re
from typing import Literal

from pydantic import Field

from bot.game.base import Frozen, Label, Line, Name

Skill = Literal["might", "grace", "wits", "charm"]
Power = Literal["heal", "reroll", "shield", "reveal"]
FULL_HEALTH = 100


class Signature(Frozen):
    """A hero's own move, which bends the rules a few times in a game."""

    name: Name
    does: Power
    uses: int | None = Field(None, ge=1, le=9)
    """In a short game; longer ones give more. Default: 1 for a reroll, and otherwise 2."""


class Hero(Frozen):
    name: Name
    role: Name
    skill: Skill
    """Rolls that use this skill are easier for this hero."""
    about: Line | None = None
    belongings: tuple[Label, ...] = Field((), max_length=4)
    move: Signature | None = None
    """Default: one that suits their skill."""

    def is_named_in(self, text: str) -> bool:
        return re.search(rf"(?<![a-z]){re.escape(self.name.casefold())}(?![a-z])", text.casefold()) is not None
