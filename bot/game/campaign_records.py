"""What a game keeps about the adventures before it."""

from typing import Literal

from pydantic import Field

from bot.game.base import Frozen, Label
from bot.game.person import Person
from bot.game.story.characters import Remembered
from bot.game.story.heroes import Hero
from bot.game.story.items import Item
from bot.game.turn import Option

MAX_ADVENTURES = 100
MAX_ROSTER = 24


class OwnHero(Frozen):
    """A hero who is kept for their player, whether or not that player has a seat."""

    player: Person
    hero: Hero
    choosing: bool = False
    """Their latest advance is new, and the player may still take another in its place."""


class Campaign(Frozen):
    title: Label
    """That of its first adventure."""
    number: int = Field(ge=2, le=MAX_ADVENTURES)
    earlier: tuple[int, ...] = Field((), max_length=MAX_ADVENTURES)
    """The games before this one, oldest first. Some may have been deleted since."""
    mature: bool = False
    """An earlier adventure was, and this one can quote it."""


class Legacy(Frozen):
    """What the last adventure left. It holds only what its players were shown."""

    title: str
    pitch: str
    ending: str
    lost: bool
    story: str
    deeds: tuple[str, ...] = ()
    """The last goals that were achieved."""
    threads: tuple[str, ...]
    pack: tuple[Item, ...]
    found: tuple[Item, ...]
    """Items that the party did not begin it with."""
    left_behind: tuple[Item, ...]
    cast: tuple[Remembered, ...]


class Interlude(Frozen):
    """A sequel's lobby, until its scenario is written. Meanwhile the game holds the last adventure's scenario."""

    legacy: Legacy
    proposed: bool = False
    """Whether the narrator's ideas are on the game's ballot yet."""
    chosen: Option | None = None
    written: int = 0
    """How many of the generator's forms are filled in."""
    answers: dict[str, str] = {}
    error: str | None = None

    @property
    def stage(self) -> Literal["proposing", "voting", "writing", "failed"]:
        if self.chosen:
            return "failed" if self.error else "writing"
        return "voting" if self.proposed else "proposing"
