"""Scenario format 1, whose plot is a list of beats. Each beat becomes a scene with one main goal."""

from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from bot.game.base import Frozen, Label, Line, Name, Passage
from bot.game.plot import MAX_GOALS, Fact, Goal, Scene
from bot.game.scenario import CONTROLS, MAX_LORE, Flag, Lore, Scenario, Shared, disagreement
from bot.game.story.effects import SetFlag

_GIVING_UP = {control.instruction for control in CONTROLS if control.gives_up}
# The main goals share this many, so that a side goal costs a tenth of the game however few beats there are.
_STEPS_IN_ALL = 20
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

    def upgraded(self) -> Lore:
        fields: dict[str, Any] = {name: getattr(self, name) for name in Lore.model_fields}
        fields["from_scene"] = self.from_beat
        return Lore.model_construct(**fields)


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
    flags: tuple[BeatFlag, ...] = Field((), max_length=30)
    beats: tuple[Beat, ...] = Field((), max_length=20)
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
        self.upgraded().check_names()
        return self

    def upgraded(self) -> Scenario:
        earned = self._earned()
        flags = (
            Flag(name=flag.name, meaning=flag.meaning, claimed_from=None if flag in earned else flag.from_beat)
            for flag in self.flags
        )
        lore = (entry.upgraded() for entry in self.lore)
        shared: dict[str, Any] = {name: getattr(self, name) for name in Shared.model_fields} | {
            "clock": self._clock(),
            "controls": tuple(
                each.but(gives_up=True) if each.instruction in _GIVING_UP else each for each in self.controls
            ),
        }
        scenes = tuple(self._scene(beat, number, earned) for number, beat in enumerate(self.beats, 1))
        return Scenario.model_construct(**shared, flags=tuple(flags), scenes=scenes, lore=tuple(lore))

    def _clock(self) -> str:
        """Without dice there was no clock, so its name may be unfit or a meter's."""
        if self.dice or not self.beats:
            return self.clock
        taken = {meter.name.casefold() for meter in self.meters}
        return next(name for name in ("time", *(f"time {n}" for n in range(2, 11))) if name not in taken)

    def _earned(self) -> list[BeatFlag]:
        """Flags that only lead to victories become side goals. The rest stay with the narrator."""
        wanted = {(name, ending.outcome) for ending in self.endings for name, on in ending.flags.items() if on}
        earned = [flag for flag in self.flags if (flag.name, "win") in wanted and (flag.name, "loss") not in wanted]
        return earned[: MAX_GOALS - 1] if self.beats else []

    def _scene(self, beat: Beat, number: int, earned: list[BeatFlag]) -> Scene:
        # A flag's meaning can give the plot away, so players see only its name.
        side = (
            Goal(
                text=(flag.name.replace("_", " ").strip() or flag.name).capitalize(),
                about=flag.meaning,
                steps=2,
                side=True,
                when={flag.name: False},
                reward=(SetFlag(flag=flag.name),),
            )
            for flag in earned
            if flag.from_beat <= number
        )
        main = Goal(text=beat.goal, steps=max(4, round(_STEPS_IN_ALL / len(self.beats))))
        twists = tuple(Fact(text=twist) for twist in beat.twists)
        return Scene(location=beat.location, setting=beat.scene, goals=(main, *side), twists=twists)
