"""Whom a player plays."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from bot.game.base import Frozen, Line, Name
from bot.game.story.items import Item, ItemText

Skill = Literal["might", "grace", "wits", "charm"]
Power = Literal["heal", "reroll", "shield", "reveal"]
Advance = Skill | Literal["signature", "tough", "hardy", "steady"]
FULL_HEALTH = 100
SECOND_SKILL = 2
MAX_ADVANCES = 10
MAX_GEAR = 12
MAX_SCARS = 3
_BELONGINGS = 4


class Signature(Frozen):
    """A hero's own move, which bends the rules a few times in a game."""

    name: Name
    does: Power
    uses: int | None = Field(None, ge=1, le=9)
    """In a short game; longer ones give more. Default: 1 for a reroll, and otherwise 2."""


class Career(Frozen):
    """What a hero has from earlier adventures."""

    advances: tuple[Advance, ...] = Field((), max_length=MAX_ADVANCES)
    scars: tuple[Line, ...] = Field((), max_length=MAX_SCARS)
    belongings: tuple[ItemText, ...] = Field((), max_length=MAX_GEAR - _BELONGINGS)
    """Beyond those that a new hero may have."""


class Hero(Frozen):
    name: Name
    role: Name
    skill: Skill
    """Rolls that use this skill are easier for this hero."""
    about: Line | None = None
    pronouns: Name | None = Field(None, exclude_if=lambda text: text is None)
    """Such as "she/her". A player can change them, and the look."""
    look: Line | None = Field(None, exclude_if=lambda text: text is None)
    belongings: tuple[ItemText, ...] = Field((), max_length=_BELONGINGS)
    move: Signature | None = None
    """Default: one that suits their skill."""
    career: SkipJsonSchema[Career | None] = Field(None, exclude_if=lambda career: career is None)

    @property
    def gear(self) -> tuple[Item, ...]:
        """All that they begin an adventure with."""
        return self.belongings + self.career.belongings if self.career else self.belongings

    @property
    def advances(self) -> tuple[Advance, ...]:
        return self.career.advances if self.career else ()

    def times(self, advance: Advance) -> int:
        return self.advances.count(advance)

    def with_career(self, **changes: object) -> Self:
        return self.but(career=(self.career or Career()).but(**changes))

    def holding(self, gear: Sequence[Item]) -> Self:
        return self.but(belongings=tuple(gear[:_BELONGINGS])).with_career(belongings=tuple(gear[_BELONGINGS:]))
