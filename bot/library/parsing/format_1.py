"""Checking a scenario file in format 1, whose plot is a list of beats, so that faults are named in its own words."""

from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from bot.game.base import Frozen, Label, Line, Name, Passage
from bot.game.scenario import MAX_LORE, Lore, Scenario, Shared, disagreement
from bot.old_formats import scenario_1

_ONLY_IN_1 = {"signs", "from_beat", "goal"}
_ONLY_IN_2 = {"goals", "claimed_from", "from_scene"}


class Beat(Frozen):
    goal: Line
    scene: Passage | None = None
    location: Label | None = None
    twists: tuple[Line, ...] = Field((), max_length=30)


class BeatFlag(Frozen):
    name: Name
    meaning: Line
    signs: tuple[Label, ...] = Field((), max_length=20)
    from_beat: int = Field(1, ge=1)


class BeatLore(Lore):
    from_scene: ClassVar[int] = 1  # type: ignore[misc]  # This takes the field away.
    from_beat: int = Field(1, ge=1)


def is_format_1(value: dict[str, Any]) -> bool:
    """Most files give no number. One with nothing particular to either format reads the same in both."""
    if value.get("format") in (1, 2):
        return bool(value["format"] == 1)
    if value.keys() & {"scenes", "beats", "secrets"}:
        return "beats" in value and "scenes" not in value
    # Every list is looked at, so that a misspelt "beats" or "scenes" is still reported in its own format's words.
    lists = (entries for field, entries in value.items() if isinstance(entries, list) and field != "choices")
    inner = {field for entries in lists for entry in entries if isinstance(entry, dict) for field in entry}
    return not inner & _ONLY_IN_2 and bool(inner & _ONLY_IN_1 or value.get("flags"))


class Scenario1(Shared):
    format: Literal[1] = 1
    flags: tuple[BeatFlag, ...] = Field((), max_length=scenario_1.MAX_FLAGS)
    beats: tuple[Beat, ...] = Field((), max_length=scenario_1.MAX_BEATS)
    lore: tuple[BeatLore, ...] = Field((), max_length=MAX_LORE)

    @model_validator(mode="after")
    def _can_be_upgraded(self) -> Self:
        gated: dict[str, tuple[BeatFlag | BeatLore, ...]] = {"flags": self.flags, "lore": self.lore}
        for field, entries in gated.items():
            for place, entry in enumerate(entries):
                if entry.from_beat > max(1, len(self.beats)):
                    problem = f"from_beat is {entry.from_beat}, but the scenario has {len(self.beats)} beats"
                    raise disagreement((field, place), problem)
        for place, choice in enumerate(self.choices):
            if choice.goal not in (1, None):
                raise disagreement(("choices", place, "goal"), 'needs "scenes", since a beat has only one goal')
        return self

    def upgraded(self) -> Scenario:
        """Raises ValidationError where its names disagree, since both formats have the same rules for those."""
        return Scenario.model_validate(scenario_1.scenario(self.model_dump(mode="json", exclude_unset=True)))
