"""Holding a ruling to the rules, whoever made it, and reading the odds from it."""

import re
from collections.abc import Sequence
from itertools import chain

from bot.game.plot import Way
from bot.game.rules import dice
from bot.game.rules.goals import Course, OpenGoal, is_plot_item
from bot.game.scenario import Choice
from bot.game.story import items
from bot.game.story.heroes import SECOND_SKILL, Hero
from bot.game.story.items import Item
from bot.game.story.state import State
from bot.game.turn import Option, Ruling

WOUNDED = 35
_SKILL = 3
_ITEM = 3
HELP = 2
_HINDRANCE = 2
_REPEAT = 4
_LONG_KEY = 5


def open_ways(goal: OpenGoal, state: State, party: Sequence[Hero]) -> dict[int, Way]:
    return {
        number: way
        for number, way in enumerate(goal.goal.ways)
        if state.meets(way.when)
        and (goal.number, number) not in state.ways_taken
        and (way.uses is None or state.find_enough(way.uses, party))
    }


def of_way(course: Course, goal: OpenGoal, number: int, state: State, party: Sequence[Hero]) -> Ruling:
    way = goal.goal.ways[number]
    item = state.find_enough(way.uses, party) if way.uses else None
    risk = way.risk if course.scenario.dice else "sure"
    return Ruling(goal=goal.number, risk=risk, skill=way.skill, uses=item and item.label, spends=way.spends, way=number)


def of_choice(course: Course, state: State, party: Sequence[Hero], choice: Choice) -> Ruling:
    proposed = Ruling(goal=choice.goal, risk=choice.risk, skill=choice.skill, uses=choice.uses)
    return checked(course, state, party, choice.text, proposed)


def by_default(course: Course, state: State) -> Ruling:
    """For when no ruling can be had. It never makes a party's one decision for it, such as whom to accuse."""
    leading = course.leading_goal(state)
    choosing = sum(not each.goal.side for each in course.open_goals(state)) > 1
    return Ruling(goal=None if not leading or (choosing and leading.steps == 1) else leading.number, risk="risky")


def checked(course: Course, state: State, party: Sequence[Hero], text: str, ruling: Ruling) -> Ruling:
    """Its goal is open and its item is held. If it is one of the author's ways, it is ruled as that."""
    if ruling.risk == "impossible":
        return Ruling(risk="impossible", obstacle=ruling.obstacle, overruled_by=ruling.overruled_by)
    goal = course.open_goal(state, ruling.goal)
    item = state.find(ruling.uses, party) if ruling.uses else None
    if goal and not ruling.overruled_by:
        ways = open_ways(goal, state, party)
        named = (number for number, way in ways.items() if way.shown and (number == ruling.way or text == way.text))
        found = (number for number, way in ways.items() if _is_found(way, text, item))
        if (number := next(chain(named, found), None)) is not None:
            way = of_way(course, goal, number, state, party)
            # A way that names no item leaves the action its own.
            return way if way.uses or item is None else way.but(uses=item.label)
    spends = ruling.spends and item is not None and not is_plot_item(course.scenario, item.label)
    ruling = ruling.but(goal=goal and goal.number, uses=item and item.label, spends=spends, way=None, obstacle=None)
    return ruling if course.scenario.dice else ruling.but(risk="sure", skill=None)


def _is_found(way: Way, text: str, item: Item | None) -> bool:
    by_item = way.uses and item and items.is_same(way.uses, item.label)
    return bool(by_item) or text == way.text or any(has_word(text, key) for key in way.keys)


def has_word(text: str, key: str) -> bool:
    """A short key takes only a plain ending, so that "sing" is not found in "single"."""
    ending = "" if len(key) >= _LONG_KEY else rf"(?:e?s|{re.escape(key[-1].casefold())}?(?:e?d|ing))?(?![a-z])"
    return re.search(rf"(?<![a-z]){re.escape(key.casefold())}{ending}", text.casefold()) is not None


def fingerprint(text: str) -> str:
    return dice.fork("", *re.findall(r"\w+", text.casefold()))[:8]


def helper(state: State, hero: Hero | None) -> str | None:
    helping = (each for each in state.support if hero and each.kind == "help" and each.friend in (None, hero.name))
    return next((each.hero for each in helping if hero and each.hero != hero.name), None)


def rolls_twice(state: State, hero: Hero | None) -> bool:
    return any(each.kind == "reroll" and each.friend in (None, hero and hero.name) for each in state.support)


def modifiers(option: Option, hero: Hero | None, state: State) -> dict[str, int]:
    """What is added to the roll, by the reason for it."""
    ruling, found = option.ruling or Ruling(), {}
    if hero and hero.skill == ruling.skill:
        found[f"good at {hero.skill}"] = _SKILL
    elif hero and ruling.skill and hero.times(ruling.skill):
        found[f"trained in {ruling.skill}"] = SECOND_SKILL
    if ruling.uses:
        found[ruling.uses] = _ITEM
    if friend := helper(state, hero):
        found[f"{friend} helps"] = HELP
    if hero and state.health_of(hero.name) <= WOUNDED and not hero.times("hardy"):
        found["wounded"] = -_HINDRANCE
    if hero and hero.name in state.conditions and not hero.times("steady"):
        found[state.conditions[hero.name]] = -_HINDRANCE
    if option.kind == "written" and fingerprint(option.text) in state.tried:
        found["tried already"] = -_REPEAT
    return found


def odds(course: Course, option: Option, hero: Hero | None, state: State) -> int | None:
    """The chance in 100 that it works, or None if it takes no roll."""
    target = dice.target(option.ruling.risk, course.settings.difficulty) if option.ruling else None
    return target and dice.odds(sum(modifiers(option, hero, state).values()), target, twice=rolls_twice(state, hero))


def worth(option: Option, goal: OpenGoal) -> int:
    """The steps that it earns if it works. A player's own sound idea is as quick as a risky one."""
    ruling = option.ruling or Ruling()
    if ruling.way is not None:
        share = goal.goal.ways[ruling.way].steps
        return goal.left if share is None else min(goal.left, -(-share * goal.steps // goal.goal.steps))
    steps = {"safe": 2 if option.kind == "written" else 1, "risky": 2, "bold": 3}.get(ruling.risk, 1)
    return min(goal.left, steps)
