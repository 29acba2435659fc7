"""What an author writes. Field descriptions double as the JSON Schema's documentation."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

Risk = Literal["safe", "risky", "bold"]
Skill = Literal["might", "grace", "wits", "charm"]
Length = Literal["short", "medium", "long", "endless"]
Rating = Literal["family", "teen", "mature"]

PROGRESS = "progress"
STANDING = "heroes"
MAX_OPTIONS = 6
MAX_HEROES = 20
MAX_LORE = 50_000

_ONE_LINE = r"^[^\x00-\x1f]*$"
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=32, pattern=_ONE_LINE)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80, pattern=_ONE_LINE)]
Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=_ONE_LINE)]
Passage = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
Amount = Annotated[int, Field(ge=-1_000_000, le=1_000_000)]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Choice(Frozen):
    text: Line
    risk: Risk = "risky"
    """Bolder choices gain and cost more. Ignored without dice."""
    skill: Skill | None = None
    """A hero with this skill has better odds."""


class Meter(Frozen):
    """A number that the model moves, within bounds that the engine keeps."""

    name: Name
    start: Amount = 50
    min: Amount = 0
    max: Amount = 100
    good: Literal["high", "low", "neither"] = "neither"
    """Which end is good for the players. Colours the bar, and with dice ties the meter to the roll."""
    step: Annotated[int, Field(ge=1)] | None = None
    """The most it can move in one turn."""
    meaning: Line | None = None
    """Tells the model what moves it."""

    @model_validator(mode="after")
    def _in_range(self) -> Self:
        if self.min >= self.max:
            raise ValueError(f"min ({self.min}) must be below max ({self.max})")
        if not self.min <= self.start <= self.max:
            raise ValueError(f"start ({self.start}) must be between min ({self.min}) and max ({self.max})")
        return self


class Hero(Frozen):
    name: Name
    role: Name
    skill: Skill
    """Rolls that use this skill are easier for this hero."""
    about: Line | None = None
    belongings: tuple[Label, ...] = Field((), max_length=4)


class Beat(Frozen):
    """One stretch of the plot. Beats share the game's length equally, in order."""

    goal: Line
    """Shown to the players once the beat is reached."""
    scene: Passage | None = None
    """For the model alone: what happens in this stretch."""
    location: Label | None = None
    """The party is moved here when the beat begins."""
    twists: tuple[Line, ...] = Field((), max_length=30)
    """Events handed to the model one at a time, spread over the beat, so that the story keeps moving."""


class Flag(Frozen):
    """Something that has or has not happened. Starts false; once the model shows it, it stays true."""

    name: Name
    meaning: Line
    signs: tuple[Label, ...] = Field((), max_length=20)
    """The change counts only if the narration has one of these phrases. Default: every word of the name."""
    from_beat: int = Field(1, ge=1)
    """Unknown to the model before this beat."""


class Ending(Frozen):
    """The first ending whose conditions all hold ends the game."""

    title: Label
    outcome: Literal["win", "loss"]
    finale: Passage
    """Tells the model how the story ends."""
    at_least: dict[Name, Amount] = {}
    """Lowest values, by meter. Also takes `progress`, the clock's name, and `heroes` (how many still stand)."""
    at_most: dict[Name, Amount] = {}
    """Highest values, by the same names."""
    flags: dict[Name, bool] = {}


class Lore(Frozen):
    """A fact about the world, given to the model when the story touches it."""

    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)]
    keys: tuple[Line, ...] = Field((), max_length=200)
    """Words or phrases, in any letter case, that bring it up."""
    also: tuple[Line, ...] = Field((), max_length=200)
    """If given, one of these must appear as well."""
    always: bool = False
    enabled: bool = True
    order: Amount = 100
    """Higher goes first when there is not room for all."""
    from_beat: int = Field(1, ge=1)
    """Withheld before this beat."""


class Control(Frozen):
    """A way to steer the narrator that takes no roll."""

    label: Name
    instruction: Passage
    advances: bool = True
    """Whether it counts toward the length of a game without dice."""


CONTROLS = (
    Control(label="Continue", instruction="Carry the scene on, and let the world make the next move."),
    Control(label="Raise the stakes", instruction="Bring in a new and pressing complication."),
    Control(
        label="Slow down",
        instruction="Linger on this moment: its sights, sounds and people. Nothing new goes wrong.",
        advances=False,
    ),
    Control(label="Move on", instruction="Close this scene and cut to the next place or moment that matters."),
    Control(
        label="New options",
        instruction="In two sentences, point out something not noticed before. Offer quite different actions.",
        advances=False,
    ),
)


def _spell_out(choice: object) -> object:
    return {"text": choice} if isinstance(choice, str) else choice


class Scenario(Frozen):
    format: Literal[1] = 1
    title: Label
    description: Line | None = None
    """The pitch in the lobby."""
    system_prompt: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=60_000)]
    """Tells the model the world and the voice. Hearthtale adds the rules and the reply format."""
    opening: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)] | None = None
    """The first scene, shown as written. The model imitates its style."""
    choices: tuple[Annotated[Choice, BeforeValidator(_spell_out, json_schema_input_type=Choice | Line)], ...] = Field(
        min_length=1, max_length=MAX_OPTIONS
    )
    """The first ballot."""
    accent: Annotated[str, StringConstraints(pattern=r"^#[0-9a-fA-F]{6}$")] = "#c8843c"
    """The colour of the cards."""
    language: Name | None = None
    """The language to narrate in, if not that of the opening."""
    rating: Rating = "teen"
    length: Length = "medium"
    """The lobby's default: about 12, 30 or 100 turns, or no end."""
    dice: bool = False
    """Roll for each action. Brings a clock and, with heroes, health."""
    clock: Name = "peril"
    """What runs out. It rises each turn, faster on failure, and at 100 the game is lost."""
    location: Label | None = None
    inventory: tuple[Label, ...] = Field((), max_length=12)
    meters: tuple[Meter, ...] = Field((), max_length=8)
    flags: tuple[Flag, ...] = Field((), max_length=30)
    heroes: tuple[Hero, ...] = Field((), max_length=MAX_HEROES)
    """Ready-made heroes, one for each player. Without any, the table plays as one "you"."""
    beats: tuple[Beat, ...] = Field((), max_length=20)
    endings: tuple[Ending, ...] = Field((), max_length=20)
    lore: tuple[Lore, ...] = Field((), max_length=MAX_LORE)
    controls: tuple[Control, ...] = Field(CONTROLS, max_length=8)
    """Replaces the director's menu."""

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        meters = [meter.name for meter in self.meters]
        built_in = [PROGRESS] * bool(self.beats or self.dice) + [self.clock] * self.dice
        built_in += [STANDING] * (self.dice and bool(self.heroes))
        _distinct("meter", [*meters, *built_in, "location", "gained", "lost", "flag"])
        _distinct("hero", (hero.name for hero in self.heroes))
        _distinct("flag", flags := [flag.name for flag in self.flags])
        for ending in self.endings:
            if not (ending.at_least or ending.at_most or ending.flags):
                raise ValueError(f'ending "{ending.title}" needs a condition, such as "at_least": {{"progress": 100}}')
            _known(ending, "meter", [*ending.at_least, *ending.at_most], {*meters, *built_in, PROGRESS})
            _known(ending, "flag", ending.flags, set(flags))
        gated: tuple[Flag | Lore, ...] = (*self.flags, *self.lore)
        if (latest := max((entry.from_beat for entry in gated), default=1)) > max(1, len(self.beats)):
            raise ValueError(f"from_beat is {latest}, but the scenario has {len(self.beats)} beats")
        return self


def _distinct(kind: str, names: Iterable[str]) -> None:
    for name, uses in Counter(name.casefold() for name in names).items():
        if uses > 1:
            raise ValueError(f'the {kind} name "{name}" is already taken; choose another')


def _known(ending: Ending, kind: str, used: Iterable[str], known: set[str]) -> None:
    for name in used:
        if name not in known:
            choices = ", ".join(sorted(known)) or "none"
            raise ValueError(f'ending "{ending.title}" names the {kind} "{name}", but the {kind}s are: {choices}')
