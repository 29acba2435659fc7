"""Scenario format 1, whose plot is a list of beats. Each beat becomes a scene with one main goal."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from bot.game.base import Frozen, Label, Line, Name, Passage
from bot.game.effects import SetFlag
from bot.game.plot import MAX_GOALS, Fact, Goal, Scene
from bot.game.scenario import CONTROLS, MAX_LORE, Flag, Lore, Scenario, Shared, disagreement

_GIVING_UP = {control.instruction for control in CONTROLS if control.gives_up}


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
    from_beat: int = Field(1, ge=1)

    def upgraded(self) -> Lore:
        fields: dict[str, Any] = {name: getattr(self, name) for name in Lore.model_fields}
        fields["from_scene"] = max(self.from_beat, self.from_scene)
        return Lore.model_construct(**fields)


def is_format_1(value: dict[str, Any]) -> bool:
    """Most files give no number. One with nothing particular to either format reads the same in both."""
    if "format" in value or "scenes" in value:
        return value.get("format") == 1
    entries = (entry for field in ("flags", "lore") if isinstance(value.get(field), list) for entry in value[field])
    old = any(isinstance(entry, dict) and entry.keys() & {"from_beat", "signs"} for entry in entries)
    return old or "beats" in value or bool(value.get("flags"))


class Scenario1(Shared):
    format: Literal[1] = 1
    flags: tuple[BeatFlag, ...] = Field((), max_length=30)
    beats: tuple[Beat, ...] = Field((), max_length=20)
    lore: tuple[BeatLore, ...] = Field((), max_length=MAX_LORE)

    @model_validator(mode="after")
    def _can_be_upgraded(self) -> Self:
        gated: tuple[BeatFlag | BeatLore, ...] = (*self.flags, *self.lore)
        if (latest := max((entry.from_beat for entry in gated), default=1)) > max(1, len(self.beats)):
            raise disagreement((), f"from_beat is {latest}, but the scenario has {len(self.beats)} beats")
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
            "controls": tuple(each.but(gives_up=each.instruction in _GIVING_UP) for each in self.controls),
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
        twists = tuple(Fact(text=twist) for twist in beat.twists)
        return Scene(location=beat.location, setting=beat.scene, goals=(Goal(text=beat.goal), *side), twists=twists)
