"""The parts of a scenario's plot, as an author writes them. Field descriptions double as the JSON Schema's."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from bot.game import matching
from bot.game.base import Conditional, Frozen, Label, Line, Name, Paragraph, Passage
from bot.game.story.characters import Profile, Strength
from bot.game.story.effects import AnyEffect
from bot.game.story.heroes import Skill
from bot.game.story.items import ItemText
from bot.game.story.world import MAX_FOES

Risk = Literal["sure", "safe", "risky", "bold"]
END = "end"
MAX_GOALS = 12
MAX_ROOMS = 400
MAX_READ_ALOUD = 1500
MAX_ROOM_NOTES = 2400
MAX_OBSTACLES = 12
_NAMELESS_FOE = "The enemy"
Effects = Annotated[tuple[AnyEffect, ...], Field(max_length=20)]


def spell_out(value: object) -> object:
    """Lets an author write a text in place of an object that has only that."""
    return {"text": value} if isinstance(value, str) else value


class SceneText(Conditional):
    text: Paragraph


AnySceneText = Annotated[SceneText, BeforeValidator(spell_out, json_schema_input_type=SceneText | Paragraph)]


class SceneCharacter(Profile, Conditional):
    """Someone who is in several scenes needs a profile and a strength in only one."""

    name: Name
    about: Line | None = None
    """Players can read this in the journal, so a secret belongs in the scene's truth."""
    knows: Paragraph | None = None
    """What they will tell a player who talks to them."""
    has: tuple[ItemText, ...] = Field((), max_length=6)
    """Items that can be bought or stolen from them, and that they leave if they are beaten."""
    strength: Strength | None = None
    """In a fight. Default: a main goal's first foe is a boss, a side goal's is tough, and all others are weak."""


class SidePlace(Frozen):
    """Somewhere that the party can go from a scene. It has no goals."""

    name: Label
    about: Paragraph | None = None
    """For the model: what the party finds there."""
    things: tuple[ItemText, ...] = Field((), max_length=12)
    people: tuple[SceneCharacter, ...] = Field((), max_length=4)


class Room(SidePlace):
    """A place on a scenario's map. The party knows of it once it has seen a way there."""

    read_aloud: (
        Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_READ_ALOUD)] | None
    ) = None
    """Printed as written, when the party first enters."""
    notes: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_ROOM_NOTES)] | None = (
        None
    )
    """For the model alone, which is told not to give it away."""
    exits: tuple[Label, ...] = Field((), max_length=MAX_ROOMS)
    """The rooms that it opens on. An exit leads both ways, so only one of the two need list it."""
    secret_exits: tuple[Label, ...] = Field((), max_length=MAX_ROOMS)
    """Those that a search finds."""
    hidden: tuple[ItemText, ...] = Field((), max_length=12)
    """Items that a search finds."""
    trap: Annotated[Paragraph, StringConstraints(max_length=300)] | None = None
    """What may wound the first hero to enter."""
    foes: tuple[Name, ...] = Field((), max_length=MAX_FOES)
    """Those of its people who attack on sight."""
    unread: bool = False
    """The model finds more people, foes, items and a trap in its text, when the party first enters."""


class Way(Conditional):
    """An answer to a goal that the author has foreseen."""

    text: Line
    risk: Risk = "sure"
    skill: Skill | None = None
    uses: ItemText | None = None
    """An item that it takes. Any action for this goal with this item counts as this way."""
    spends: bool = False
    """The item is used up."""
    keys: tuple[Name, ...] = Field((), max_length=20)
    """Words, or beginnings of five letters or more. An action for this goal that has one counts as this way."""
    shown: bool = False
    """It goes on the ballot. Otherwise the players have to think of it."""
    steps: Annotated[int, Field(ge=0, le=100)] | None = None
    """How many of the goal's obstacles it clears, or its share of the goal's steps. Default: all of them."""
    obstacle: Annotated[int, Field(ge=1, le=MAX_OBSTACLES)] | None = None
    """It works only while this one of the goal's obstacles is in the way, counted from 1."""
    effects: Effects = ()
    """What else follows if it works."""

    @model_validator(mode="after")
    def _can_be_taken(self) -> Self:
        if not (self.shown or self.uses or self.keys):
            raise ValueError('nobody could take this way; give it "uses" or "keys", or make it "shown"')
        return self


class Setback(Conditional):
    """What a bad roll costs."""

    text: Paragraph
    effects: Effects = ()
    skills: tuple[Skill, ...] = Field((), max_length=4)
    """The kinds of attempt that it fits. Default: all."""


class Goal(Conditional):
    """Something that the party can achieve in a scene."""

    text: Line
    """Shown to the players, as a short command."""
    about: Paragraph | None = None
    """For the model alone: what counts toward it."""
    obstacles: tuple[Line, ...] = Field((), max_length=MAX_OBSTACLES)
    """What stands in the way, in order. One success clears one. Default: the model makes them up."""
    steps: int = Field(4, ge=1, le=100)
    """Without obstacles: how big it is beside the other goals. It is scaled to the game, except that 1 stays 1."""
    side: bool = False
    """The scene goes on when it is done. Any other goal closes the scene."""
    next: Name | None = None
    """The later scene that it leads to, or "end". Default: the next in the list."""
    reward: Effects = ()
    ways: tuple[Way, ...] = Field((), max_length=12)
    moves: tuple[Setback, ...] = Field((), max_length=12)
    """What its first foe does in a fight, and to a hero whose attempt goes badly."""
    foes: tuple[Name, ...] = Field((), max_length=MAX_FOES)
    """Its last obstacle is a fight with these. Default, if it has moves: whichever of the scene's people they name."""
    who: Name | None = None
    """The character whom it rests on. It closes if they die, and a side goal also if they turn hostile."""

    @property
    def ends_in_a_fight(self) -> bool:
        return bool(self.moves or self.foes)

    @property
    def size(self) -> int:
        return len(self.obstacles) or self.steps

    @property
    def is_a_decision(self) -> bool:
        """Whether it is one choice, such as whom to accuse, with nothing in the way."""
        return self.steps == 1 and not self.obstacles

    @model_validator(mode="after")
    def _ways_fit(self) -> Self:
        if any((way.obstacle or 0) > len(self.obstacles) for way in self.ways):
            raise ValueError(f'a way names an obstacle that is not there; "obstacles" has {len(self.obstacles)}')
        return self


class Scene(Frozen):
    name: Name | None = None
    """For a goal's `next` to refer to."""
    location: Label | None = None
    """The party is moved here when the scene begins."""
    setting: Passage | None = None
    """For the model: what the party finds here."""
    truth: tuple[AnySceneText, ...] = Field((), max_length=20)
    """For the model alone, which is told not to give it away."""
    people: tuple[SceneCharacter, ...] = Field((), max_length=10)
    things: tuple[ItemText, ...] = Field((), max_length=12)
    """Items that lie here, for anyone to take."""
    places: tuple[SidePlace, ...] = Field((), max_length=6)
    """Where its open exits lead."""
    goals: tuple[Goal, ...] = Field(min_length=1, max_length=MAX_GOALS)
    twists: tuple[AnySceneText, ...] = Field((), max_length=30)
    """Events, of which each game draws a few."""
    setbacks: tuple[Setback, ...] = Field((), max_length=12)
    required: bool = False
    """The party cannot give up on it and go on."""

    def foes_of(self, goal: Goal) -> tuple[str, ...]:
        """Scenarios that were written before goals had `foes` name them only in their words."""
        texts = (goal.text, *(move.text for move in goal.moves))
        named = (each.name for text in texts for each in self.people if matching.names(text, each.name))
        return goal.foes or ((next(named, _NAMELESS_FOE),) if goal.moves else ())

    @model_validator(mode="after")
    def _can_close(self) -> Self:
        if not any(not goal.side and not goal.when for goal in self.goals):
            raise ValueError('the scene could never close; give it a goal with neither "side" nor "when"')
        if any(goal.side and goal.next for goal in self.goals):
            raise ValueError('a side goal does not close its scene, so it takes no "next"')
        return self
