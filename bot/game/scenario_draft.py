"""A scenario that somebody is still working on."""

from bot.game.base import Frozen
from bot.game.settings import Settings


class Redo(Frozen):
    part: str
    wish: str = ""


class ScenarioDraft(Frozen):
    id: int = 0
    author: int
    guild: int | None
    channel: int
    settings: Settings
    answers: dict[str, str]
    """All of its words by label, the premise and the notes among them. The scenario is assembled from these."""
    earlier: dict[str, str] | None = None
    """The answers before the last change."""
    refused: dict[str, str] = {}
    """What its author last typed into a form that was refused, so that it can be mended."""
    written: int = 0
    """How many of the generator's forms are done."""
    redo: Redo | None = None
    """Asked for, and not yet written."""
    error: str | None = None
    """Why the model last stopped."""
    game: int | None = None
    """The game that is being played from it already. The draft goes once that has every scene."""

    @property
    def community(self) -> int:
        return self.guild or self.channel
