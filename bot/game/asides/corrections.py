"""The host's corrections. Each is shown on the card with the host's name, and can be undone.

A kind also says what it asks for, and both front ends build their form or command from that.
"""

from collections.abc import Mapping, Sequence
from typing import ClassVar, Literal, NamedTuple, Self

from pydantic import Field

from bot.game.asides.aside import Aside, Situation, hero_meant
from bot.game.base import Label, Line, Name
from bot.game.course import presence
from bot.game.errors import Refused
from bot.game.person import Speech, tidy
from bot.game.story import characters, items
from bot.game.story.character_effects import Meet
from bot.game.story.characters import REGARD, Character
from bot.game.story.effect import Context
from bot.game.story.heroes import FULL_HEALTH
from bot.game.story.items import Held, Item
from bot.game.story.state import State

MOST_CORRECTIONS = 30
MAX_NOTE = 400
_MOST_ITEMS = 200
_PACK = "the party's pack"


class Detail(NamedTuple):
    """One thing that a correction asks for."""

    question: str
    longest: int = 100
    choices: Mapping[str, str] | None = None
    """Labels by value, where it is picked from a list. An empty list means that there is nothing to correct."""
    usual: str = ""
    hint: str | None = None
    required: bool = True


class Correction(Aside):
    mark = "🛠️"
    title: ClassVar[str]
    usage: ClassVar[str]
    """How it is typed."""
    separator: ClassVar[str] = " "
    """What is typed between its two details."""

    @staticmethod
    def details(now: Situation) -> tuple[Detail, ...]:
        """Its subject, and then its value if it takes one."""
        raise NotImplementedError

    @classmethod
    def checked(cls, now: Situation, subject: str, value: str) -> Self:
        raise NotImplementedError

    def require_room(self, earlier: Sequence[Aside]) -> None:
        if sum(isinstance(each, Correction) for each in earlier) >= MOST_CORRECTIONS:
            raise Refused(f"A turn takes {MOST_CORRECTIONS} corrections at most. Make the rest after the next one.")

    @property
    def caption(self) -> str:
        return f"Corrected by {self.by.name}: {self.deed}"


class AddItem(Correction):
    title, usage, separator = "Add an item", "ITEM [to HERO]", " to "
    kind: Literal["add"] = "add"
    item: Item

    @staticmethod
    def details(now: Situation) -> tuple[Detail, ...]:
        owners = {_PACK: _PACK.capitalize()} | {hero.name: hero.name for hero in now.party}
        return Detail("What is it?", 80), *[Detail("Who has it?", choices=owners, usual=_PACK)] * bool(now.party)

    @classmethod
    def checked(cls, now: Situation, subject: str, value: str) -> Self:
        if len(now.state.held(now.party)) >= _MOST_ITEMS:
            raise Refused(f"The party cannot carry more than {_MOST_ITEMS} things.")
        return cls(by=now.by, item=Item.parse(subject), hero=None if value in ("", _PACK) else _hero(now, value))

    def apply(self, state: State, context: Context) -> tuple[State, Self]:
        return state.with_more(Held(self.item, self.hero), self.item.count, context.party), self

    @property
    def deed(self) -> str:
        return f"{self.hero or 'The party'} has {self.item}."


class RemoveItem(Correction):
    title, usage = "Remove an item", "ITEM"
    kind: Literal["remove"] = "remove"
    item: Item

    @staticmethod
    def details(now: Situation) -> tuple[Detail, ...]:
        return (Detail("Which?", choices={item.label: item.label for item in now.state.held(now.party)}),)

    @classmethod
    def checked(cls, now: Situation, subject: str, value: str) -> Self:
        carried = now.state.items(now.party)
        if held := next((each for each in carried if each.item.label == subject), None):
            return cls(by=now.by, item=held.item, hero=held.owner)
        if (held := items.meant(subject, carried)) is None:
            raise Refused(f"The party has no one thing called {subject}.")
        count = min(items.typed_item(subject)[1] or held.item.count, held.item.count)
        return cls(by=now.by, item=held.item.with_count(count), hero=held.owner)

    def apply(self, state: State, context: Context) -> tuple[State, Self] | None:
        return (after, self) if (after := self._without(self.item, state, context)) else None

    @property
    def deed(self) -> str:
        return f"{self.hero or 'The party'} no longer has {self.item}."


class SetHealth(Correction):
    title, usage = "Set a hero's health", "[HERO] N"
    kind: Literal["health"] = "health"
    hero: Name
    health: int = Field(ge=0, le=FULL_HEALTH)

    @staticmethod
    def details(now: Situation) -> tuple[Detail, ...]:
        return _whose(now), Detail(f"Health, from 0 to {FULL_HEALTH}")

    @classmethod
    def checked(cls, now: Situation, subject: str, value: str) -> Self:
        hero = _rolling_hero(now, subject)
        return cls(by=now.by, hero=hero, health=_number(value, f"Give {hero}'s health", 0, FULL_HEALTH))

    def apply(self, state: State, context: Context) -> tuple[State, Self]:
        health = {} if state.health_of(self.hero) == self.health else {self.hero: self.health}
        return state.but(health=state.health | health), self

    @property
    def deed(self) -> str:
        return f"{self.hero}'s health is {self.health}."


class SetCondition(Correction):
    title, usage = "Set or end a condition", "[HERO] WORDS"
    kind: Literal["condition"] = "condition"
    hero: Name
    condition: Name | None

    @staticmethod
    def details(now: Situation) -> tuple[Detail, ...]:
        return _whose(now), Detail("The condition, or “none”", hint="soaked")

    @classmethod
    def checked(cls, now: Situation, subject: str, value: str) -> Self:
        condition = None if value.casefold() in ("", "none") else value
        return cls(by=now.by, hero=_rolling_hero(now, subject), condition=condition)

    def apply(self, state: State, context: Context) -> tuple[State, Self]:
        conditions = state.conditions | {self.hero: self.condition}
        return state.but(conditions={hero: word for hero, word in conditions.items() if word}), self

    @property
    def deed(self) -> str:
        return f"{self.hero} is {self.condition}." if self.condition else f"{self.hero} has no condition."


class AddCharacter(Correction):
    title, usage, separator = "Add or describe a person", "NAME[: WHO]", ":"
    kind: Literal["person"] = "person"
    name: Name
    about: Line | None = None

    @staticmethod
    def details(now: Situation) -> tuple[Detail, ...]:
        return Detail("Their name", 32), Detail("Who are they?", required=False)

    @classmethod
    def checked(cls, now: Situation, subject: str, value: str) -> Self:
        return cls(by=now.by, name=subject, about=value or None)

    def apply(self, state: State, context: Context) -> tuple[State, Self]:
        if (known := state.character(self.name)) and not known.is_up:
            state = state.knowing(known.but(dead=False, health=FULL_HEALTH))
        return (Meet(meet=self.name, about=self.about).apply(state, context) or (state,))[0], self

    @property
    def deed(self) -> str:
        return f"{self.name} is here{f': {self.about}' if self.about else '.'}"


class RemoveCharacter(Correction):
    title, usage = "Take a person out of the scene", "NAME"
    kind: Literal["gone"] = "gone"
    who: str = Field(max_length=100)
    name: Name

    @staticmethod
    def details(now: Situation) -> tuple[Detail, ...]:
        return (Detail("Who?", choices={each.name: each.name for each in presence.present(now.course, now.state)}),)

    @classmethod
    def checked(cls, now: Situation, subject: str, value: str) -> Self:
        known = _known(now, subject)
        return cls(by=now.by, who=known.id, name=known.name)

    def apply(self, state: State, context: Context) -> tuple[State, Self] | None:
        if (known := state.character(self.who)) is None:
            return None
        return state.knowing(known.but(gone=known.gone or state.is_here(known), following=False)), self

    @property
    def deed(self) -> str:
        return f"{self.name} is not here."


class SetRegard(Correction):
    title, usage = "Set how someone regards the party", "NAME WORD"
    kind: Literal["regard"] = "regard"
    who: str = Field(max_length=100)
    name: Name
    regard: int = Field(ge=min(REGARD), le=max(REGARD))

    @staticmethod
    def details(now: Situation) -> tuple[Detail, ...]:
        who = Detail("Who?", choices={each.name: each.name for each in reversed(now.state.characters)})
        return who, Detail("They are", choices={word: word.capitalize() for word in REGARD.values()})

    @classmethod
    def checked(cls, now: Situation, subject: str, value: str) -> Self:
        levels = {word: level for level, word in REGARD.items()}
        if (level := levels.get(value.casefold())) is None:
            raise Refused(f"Give how they regard the party: {', '.join(levels)}.")
        known = _known(now, subject)
        return cls(by=now.by, who=known.id, name=known.name, regard=level)

    def apply(self, state: State, context: Context) -> tuple[State, Self] | None:
        return (state.knowing(known.but(regard=self.regard)), self) if (known := state.character(self.who)) else None

    @property
    def deed(self) -> str:
        return f"{self.name} is {REGARD[self.regard]}."


class SetGoal(Correction):
    """Completing a goal needs new options, so that is told as a turn and is not kept as an aside."""

    title, usage = "Set or complete a goal", "N STEPS"
    kind: Literal["goal"] = "goal"
    goal: int = Field(ge=1)
    text: Line
    done: int = Field(ge=0)
    steps: int

    @staticmethod
    def details(now: Situation) -> tuple[Detail, ...]:
        goals = enumerate(now.course.open_goals(now.state), 1)
        which = Detail(
            "Which?", choices={str(n): f"{each.goal.text} ({each.done} of {each.steps})" for n, each in goals}
        )
        return which, Detail("How many steps are done, or “done”", usual="done")

    @classmethod
    def checked(cls, now: Situation, subject: str, value: str) -> Self:
        goals = now.course.open_goals(now.state)
        goal = goals[_number(subject, "Give the goal's place in the list", 1, len(goals)) - 1]
        is_done = value.casefold() == "done"
        done = goal.steps if is_done else _number(value, "Give the steps done", 0, goal.steps, ', or "done"')
        text = goal.goal.text.rstrip(".") or goal.goal.text
        return cls(by=now.by, goal=goal.number, text=text, done=done, steps=goal.steps)

    def apply(self, state: State, context: Context) -> tuple[State, Self]:
        steps = {} if state.steps.get(self.goal, 0) == self.done else {self.goal: self.done}
        return state.but(steps=state.steps | steps), self

    @property
    def deed(self) -> str:
        return (
            f"“{self.text}” is done" if self.done == self.steps else f"“{self.text}” is at {self.done} of {self.steps}."
        )


class SetPlace(Correction):
    title, usage = "Rename the place", "NAME"
    kind: Literal["place"] = "place"
    place: Label

    @staticmethod
    def details(now: Situation) -> tuple[Detail, ...]:
        return (Detail("Where is the party?", 80),)

    @classmethod
    def checked(cls, now: Situation, subject: str, value: str) -> Self:
        return cls(by=now.by, place=subject)

    def apply(self, state: State, context: Context) -> tuple[State, Self]:
        return state.went_to(self.place) if state.site else state.moved_to(self.place), self

    @property
    def deed(self) -> str:
        return f"The party is at: {self.place}."


class SetScene(Correction):
    """It is told as a turn, as a completed goal is."""

    title, usage = "Go to another scene", "N"
    kind: Literal["scene"] = "scene"
    scene: int

    @staticmethod
    def details(now: Situation) -> tuple[Detail, ...]:
        choices: dict[str, str] | None = None if len(now.course.scenario.plot) > 1 else {}
        return (Detail("Its number, or “next”", 4, choices, usual="next"),)

    @classmethod
    def checked(cls, now: Situation, subject: str, value: str) -> Self:
        here, most = now.state.scene + 1, len(now.course.scenario.plot)
        typed = str(here + 1) if subject.casefold() == "next" else subject
        number = _number(typed, "Give the scene's number", 1, most, f', or "next". This is scene {here}')
        return cls(by=now.by, scene=number - 1)

    @property
    def deed(self) -> str:
        return f"the party is in scene {self.scene + 1}"


class NoteToNarrator(Correction):
    """It replaces any earlier one."""

    title, usage, is_private = "Send the narrator a private note", "TEXT", True
    kind: Literal["note"] = "note"

    @staticmethod
    def details(now: Situation) -> tuple[Detail, ...]:
        return (Detail("What should the next turn do?", MAX_NOTE, hint="Make it rain"),)

    @classmethod
    def checked(cls, now: Situation, subject: str, value: str) -> Self:
        return cls(by=now.by, said=(Speech(author=now.by, hero=None, text=tidy(subject, MAX_NOTE)),))

    @property
    def caption(self) -> str:
        return f"{self.by.name} sent the narrator a private note."

    def cue(self, state: State) -> str:
        return ""


KINDS: dict[str, type[Correction]] = {kind.model_fields["kind"].default: kind for kind in Correction.__subclasses__()}


def _whose(now: Situation) -> Detail:
    return Detail("Whose?", choices={hero.name: hero.name for hero in now.party if now.course.scenario.dice})


def _hero(now: Situation, typed: str) -> str:
    return now.party[0].name if len(now.party) == 1 and not typed else hero_meant(typed, now.party, "correct")


def _rolling_hero(now: Situation, typed: str) -> str:
    if not _whose(now).choices:
        raise Refused("This story keeps no health or conditions.")
    return _hero(now, typed)


def _known(now: Situation, typed: str) -> Character:
    if len(found := characters.meant(typed, now.state.characters)) != 1:
        raise Refused(f"The party has met: {', '.join(each.name for each in now.state.characters) or 'nobody'}.")
    return found[0]


def _number(text: str, asked: str, least: int, most: int, otherwise: str = "") -> int:
    if not (text.isdecimal() and len(text) < 5 and least <= int(text) <= most):
        raise Refused(f"{asked}, from {least} to {most}{otherwise}.")
    return int(text)
