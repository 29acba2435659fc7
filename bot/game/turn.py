"""The pieces of one turn, from an option on the ballot to the scene that was told."""

from typing import Literal

from bot.game.rules.dice import Outcome, Roll
from bot.game.scenario import Choice, Control, Ending, Frozen, Hero, Risk, Skill
from bot.game.state import State


class Person(Frozen):
    id: int
    name: str


class Option(Frozen):
    place: str
    """Names the option on its ballot, and picks its roll."""
    kind: Literal["story", "written", "control", "rescue", "finale"] = "story"
    text: str
    risk: Risk | None = None
    """None takes no roll."""
    skill: Skill | None = None
    author: Person | None = None
    control: Control | None = None
    rescues: str | None = None


class Act(Frozen):
    option: Option
    hero: str | None = None
    roll: Roll | None = None
    harm: int = 0


class Speech(Frozen):
    author: Person
    hero: str | None
    text: str


class Plan(Frozen):
    """All that the engine decides before the model is asked to tell it."""

    acts: tuple[Act, ...] = ()
    said: tuple[Speech, ...] = ()
    party: tuple[Hero, ...] = ()
    lead: str | None = None
    state: State
    new_beat: bool = False
    twist: str | None = None
    ending: Ending | None = None

    @property
    def outcomes(self) -> set[Outcome]:
        return {act.roll.outcome for act in self.acts if act.roll}


class Claims(Frozen):
    """What the model says has changed."""

    meters: dict[str, int] = {}
    """The change in each."""
    location: str | None = None
    gained: tuple[str, ...] = ()
    lost: tuple[str, ...] = ()
    flags: dict[str, bool] = {}


class VoteResult(Frozen):
    """How a vote went."""

    votes: int = 1
    voters: int = 1
    tie: bool = False


class Turn(Frozen):
    id: int
    """Never reused within a game, unlike `number`."""
    parent: int | None
    number: int
    """Distance from the opening, which is 0."""
    plan: Plan
    verdict: VoteResult = VoteResult()
    narration: str
    claims: Claims = Claims()
    """Only those that the engine accepted."""
    choices: tuple[Choice, ...]
    state: State
    window: int = 1
    """The number of the oldest turn that the prompt still quoted."""
    corrected_by: Person | None = None
