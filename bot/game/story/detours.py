"""A scene that no author wrote, as a story's state keeps it."""

from pydantic import Field

from bot.game.base import Frozen, Label, Line, Name, Paragraph
from bot.game.story.items import ItemText


class Sketch(Frozen):
    """The model's words for a scene. The engine sets its steps and rewards, so no answer can bend the rules."""

    place: Label | None = None
    setting: Paragraph | None = None
    person: Name | None = None
    about: Line | None = None
    goal: Line | None = None
    side_goal: Line | None = None
    prize: ItemText | None = None
    """An item, for the side goal."""


class Detour(Frozen):
    onward: int | None = Field(None, ge=0)
    """The author's scene that it leads toward. None where there is none left."""
    number: int = Field(1, ge=1, le=1000)
    """Its place among the detours before that scene."""
    finale: bool = False
    """It has arrived at a short scenario's only scene, whose goals are the story's aim."""
    sketch: Sketch | None = None
    """None until the model has been asked. Empty if it gave no answer."""
