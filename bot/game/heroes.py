"""Whom a player plays."""

import re
from typing import Literal

from pydantic import Field

from bot.game.base import Frozen, Label, Line, Name

Skill = Literal["might", "grace", "wits", "charm"]
FULL_HEALTH = 100


class Hero(Frozen):
    name: Name
    role: Name
    skill: Skill
    """Rolls that use this skill are easier for this hero."""
    about: Line | None = None
    belongings: tuple[Label, ...] = Field((), max_length=4)

    def is_named_in(self, text: str) -> bool:
        return re.search(rf"(?<![a-z]){re.escape(self.name.casefold())}(?![a-z])", text.casefold()) is not None
