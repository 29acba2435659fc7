"""A scenario's own numbers."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from bot.game.base import Amount, Frozen, Line, Name


class Meter(Frozen):
    """A number that effects and the narrator move, within bounds that the engine keeps."""

    name: Name
    start: Amount = 50
    min: Amount = 0
    max: Amount = 100
    good: Literal["high", "low", "neither"] = "neither"
    """Which end is good for the players. Colours the bar, and with dice ties the meter to the roll."""
    step: Annotated[int, Field(ge=1)] | None = None
    """The most that the narrator can move it in one turn."""
    meaning: Line | None = None
    """Tells the model what moves it."""
    social: bool = False
    """It measures what people think of the party, so failing to charm them worsens it."""

    @model_validator(mode="after")
    def _in_range(self) -> Self:
        if self.min >= self.max:
            raise ValueError(f"min ({self.min}) must be below max ({self.max})")
        if not self.min <= self.start <= self.max:
            raise ValueError(f"start ({self.start}) must be between min ({self.min}) and max ({self.max})")
        return self
