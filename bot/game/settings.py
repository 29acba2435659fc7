"""What a table chooses for itself."""

from typing import Literal

from pydantic import Field

from bot.game.base import Frozen
from bot.game.scenario import Length, Rating, Scenario

Difficulty = Literal["easy", "normal", "hard"]
Mode = Literal["vote", "everyone"]
VoteDuration = Literal["live", "relaxed", "hourly", "daily"]
NarrationLength = Literal["brief", "normal", "rich"]

MAX_SEATS = 12
MAX_NOTE = 300
# An endless game still meets the scenario's scenes, at the pace of a long one.
TURNS: dict[Length, int] = {"short": 15, "medium": 30, "long": 100, "endless": 100}
VOTING_SECONDS: dict[VoteDuration, int] = {"live": 45, "relaxed": 300, "hourly": 3600, "daily": 86400}
REPLY_WORDS: dict[NarrationLength, int] = {"brief": 70, "normal": 130, "rich": 240}


class Settings(Frozen):
    difficulty: Difficulty = "normal"
    mode: Mode = "vote"
    pace: VoteDuration = "live"
    length: Length = "medium"
    rating: Rating = "teen"
    reply: NarrationLength = "normal"
    style: str = Field("", max_length=MAX_NOTE)
    avoid: str = Field("", max_length=MAX_NOTE)
    dice: Literal["on", "off"] | None = None
    """For a scenario that leaves it to the table. None is the scenario's own."""
    heroes: Literal["auto", "on", "off"] = "auto"
    """Likewise. "auto" turns to "on" when a second player joins."""
    pictures: Literal["on", "off"] = Field("on", exclude_if=lambda chosen: chosen == "on")
    voice: Literal["on", "off"] = Field("off", exclude_if=lambda chosen: chosen == "off")
    """These two count only where the host has something to paint or speak with."""
    locked: bool = False
    seats: int = Field(8, ge=1, le=MAX_SEATS)
    told_mature: bool | None = Field(None, exclude_if=lambda told: told is None)
    """Whether any scene was told under that rating. None where a game or save is older than this record."""

    @property
    def is_slow(self) -> bool:
        return self.pace in ("hourly", "daily")


def for_new_game(scenario: Scenario | None, **chosen: object) -> Settings:
    """Whatever is left out or None is the scenario's own, or the default while there is no scenario yet."""
    settings = Settings(length=scenario.length, rating=scenario.rating) if scenario else Settings()
    return settings.but(**{name: value for name, value in chosen.items() if value is not None})


def for_another_game(settings: Settings, rating: Rating | None = None) -> Settings:
    """A table's choices, without what belongs to the game that it has played."""
    return settings.but(rating=rating or settings.rating, locked=False, told_mature=False)
