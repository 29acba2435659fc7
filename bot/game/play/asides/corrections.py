"""The host's corrections. Each is shown on the card with the host's name, and can be undone."""

import re
from collections.abc import Callable
from typing import NamedTuple

from pydantic import ValidationError

from bot.game.errors import Refused
from bot.game.game import Actor, Game, PendingTurn
from bot.game.play import voting
from bot.game.play.asides import replay
from bot.game.rules import company, resolution
from bot.game.rules.goals import Course, OpenGoal
from bot.game.scenario import Control, Scenario
from bot.game.story import items
from bot.game.story.effects import Condition, Cure, Depart, Effect, Gain, Harm, Heal, Lose, Meet, Move, Regard, Step
from bot.game.story.heroes import FULL_HEALTH
from bot.game.story.people import REGARD
from bot.game.turn import Aside, Option, Plan, Speech, Turn, VoteResult

MAX_NOTE = 400
_MOST_ITEMS = 200


class Correction(NamedTuple):
    kind: str
    subject: str = ""
    """The item, hero, person, goal or scene."""
    value: str = ""


def make(game: Game, scenario: Scenario, head: Turn, actor: Actor, correction: Correction) -> Game:
    """`head` is as stored. Completing a goal or changing the scene needs new options, so the narrator tells it."""
    game.require_host(actor)
    voting.open_to_the_host(game)
    if (kind := KINDS.get(correction.kind)) is None:
        raise Refused(f"The host can correct: {', '.join(KINDS)}.")
    subject, value = (" ".join(text.split()) for text in correction[1:])
    try:
        return kind(_Corrector(game, scenario, head, actor), subject, value)
    except ValidationError as error:
        most = error.errors()[0].get("ctx", {}).get("max_length")
        raise Refused(f"That is too long: the most is {most} characters." if most else "Give it a name.") from None


def undo(game: Game, scenario: Scenario, head: Turn, actor: Actor) -> Game | None:
    """Takes back the latest since the last turn, if there is one."""
    places = [place for place, aside in enumerate(game.asides) if aside.kind in replay.BY_THE_HOST]
    if not places or game.telling or game.over:
        return None
    game = replay.with_only(game, scenario, head, (a for place, a in enumerate(game.asides) if place != places[-1]))
    return game.noting("{} undid a correction.", actor.person)


class _Corrector:
    def __init__(self, game: Game, scenario: Scenario, head: Turn, actor: Actor) -> None:
        self._game, self._scenario, self._head, self._person = game, scenario, head, actor.person
        self._course = Course(scenario, game.settings)
        self._state = company.introduced(self._course, replay.amended(game, scenario, head).state)

    def add(self, item: str, hero: str) -> Game:
        if len(self._state.held(self._game.party)) >= _MOST_ITEMS:
            raise Refused(f"The party cannot carry more than {_MOST_ITEMS} things.")
        owner = self._hero(hero) if hero else None
        return self._change(f"{owner or 'The party'} has {item}.", Gain(gain=item, hero=owner))

    def remove(self, item: str, _: str) -> Game:
        if (held := items.meant(item, self._state.items(self._game.party))) is None:
            raise Refused(f"The party has no one thing called {item}.")
        number = min(items.split(item)[0] or items.MAX_COUNT, items.count(held.label))
        deed = f"{held.owner or 'The party'} no longer has {items.with_count(held.label, number)}."
        return self._change(deed, Lose(lose=items.exactly(held.label, number)), hero=held.owner)

    def health(self, hero: str, value: str) -> Game:
        hero = self._hero(hero, rolling=True)
        now = self._state.health_of(hero)
        wanted = _number(value, f"Give {hero}'s health, from 0 to {FULL_HEALTH}", FULL_HEALTH)
        effect = Heal(heal=wanted - now, hero=hero) if wanted > now else Harm(harm=now - wanted, hero=hero)
        return self._change(f"{hero}'s health is {wanted}.", effect)

    def condition(self, hero: str, value: str) -> Game:
        cure = Cure(cure=(hero := self._hero(hero, rolling=True)))
        if value.casefold() in ("", "none"):
            return self._change(f"{hero} has no condition.", cure)
        return self._change(f"{hero} is {value}.", cure, Condition(condition=value, hero=hero))

    def person(self, name: str, about: str) -> Game:
        return self._change(f"{name} is here{f': {about}' if about else '.'}", Meet(meet=name, about=about or None))

    def gone(self, name: str, _: str) -> Game:
        return self._change(f"{name} is not here.", Depart(depart=self._known(name)))

    def regard(self, name: str, value: str) -> Game:
        levels = {word: level for level, word in REGARD.items()}
        if (level := levels.get(value.casefold())) is None:
            raise Refused(f"Give how they regard the party: {', '.join(levels)}.")
        person = self._state.person(name := self._known(name))
        assert person
        return self._change(f"{name} is {REGARD[level]}.", Regard(regard=name, by=level - person.regard))

    def goal(self, place: str, value: str) -> Game:
        goals = self._course.open_goals(self._state)
        goal = goals[_number(place, f"Give the goal's place in the list, from 1 to {len(goals)}", len(goals), 1) - 1]
        text, asked = goal.goal.text.rstrip("."), f'Give the steps done, from 0 to {goal.steps}, or "done"'
        if (steps := goal.steps if value.casefold() == "done" else _number(value, asked, goal.steps)) == goal.steps:
            return self._tell(f"Correction: “{text}” is done", goal=goal)
        change = steps - self._state.steps.get(goal.number, 0)
        return self._change(f"“{text}” is at {steps} of {goal.steps}.", Step(steps=change, goal=goal.number))

    def place(self, name: str, _: str) -> Game:
        return self._change(f"The party is at: {name}.", Move(move=name))

    def scene(self, number: str, _: str) -> Game:
        most = len(self._scenario.plot)
        asked = f'Give the scene\'s number, from 1 to {most}, or "next". This is scene {self._state.scene + 1}'
        scene = _number(str(self._state.scene + 2) if number.casefold() == "next" else number, asked, most, 1) - 1
        return self._tell(f"Correction: the party is in scene {scene + 1}", scene=scene)

    def note(self, text: str, _: str) -> Game:
        """It replaces any earlier one."""
        said = Speech(author=self._person, hero=None, text=voting.tidy(text, MAX_NOTE))
        game = self._game.but(asides=tuple(aside for aside in self._game.asides if aside.kind != "note"))
        return replay.add(game, self._scenario, self._head, Aside(kind="note", by=self._person, said=(said,)))

    def _change(self, deed: str, *effects: Effect, hero: str | None = None) -> Game:
        aside = Aside(kind="correction", by=self._person, hero=hero, deed=deed, effects=effects)
        return replay.add(self._game, self._scenario, self._head, aside, "That is so already.")

    def _tell(self, label: str, *, goal: OpenGoal | None = None, scene: int = 0) -> Game:
        game, ballot = self._game, voting.open_to_votes(self._game)
        control = Control(label="Correction", instruction="Tell briefly how this comes about.", advances=False)
        option = Option(id="x", kind="control", text=label[: voting.MAX_ACTION], author=self._person, control=control)
        state = self._state if goal else self._state.but(progress=0)
        plan = Plan(state=state, party=ballot.party, lead=ballot.lead, said=ballot.said)
        plan = voting.completed(
            game, self._scenario, resolution.decree(self._course, plan, option, goal=goal, scene=scene)
        )
        telling = PendingTurn(id=game.last_id + 1, parent=self._head.id, plan=plan, verdict=VoteResult())
        return game.but(telling=telling, last_id=telling.id, notes=(), recap=None)

    def _hero(self, name: str, *, rolling: bool = False) -> str:
        names = [hero.name for hero in self._game.party]
        if rolling and not (names and self._scenario.dice):
            raise Refused("This story keeps no health or conditions.")
        if found := [each for each in names if each.casefold() == name.casefold() or (not name and len(names) == 1)]:
            return found[0]
        raise Refused(f"The heroes are: {', '.join(names) or 'none'}.")

    def _known(self, name: str) -> str:
        if person := self._state.person(name):
            return person.name
        raise Refused(f"The party has met: {', '.join(each.name for each in self._state.people) or 'nobody'}.")


KINDS: dict[str, Callable[[_Corrector, str, str], Game]] = {
    name: method for name, method in vars(_Corrector).items() if not name.startswith("_")
}


def _number(text: str, asked: str, most: int, least: int = 0) -> int:
    if not (re.fullmatch(r"\d{1,4}", text) and least <= int(text) <= most):
        raise Refused(f"{asked}.")
    return int(text)
