"""What a bad roll costs: something that fits what was tried."""

from collections.abc import Iterator, Sequence

from bot.game import dice
from bot.game.course.course import Course, OpenGoal, is_plot_item
from bot.game.plot import Setback
from bot.game.story.effect import Effect
from bot.game.story.effects import Condition, Harm, MeterChange, Tell, Time
from bot.game.story.heroes import Skill
from bot.game.story.item_effects import Lose
from bot.game.story.state import State
from bot.game.turn import Ruling

_HARM = {"safe": 12, "risky": 26, "bold": 40}
_CONDITIONS: dict[Skill, str] = {"might": "winded", "grace": "shaken", "wits": "rattled", "charm": "flustered"}
_DELAY = Time(time=0.5)
_TANGLE = Time(time=0.4)


def digest(text: str) -> str:
    return dice.fork("", text)[:4]


def of_setback(setbacks: Sequence[Setback], state: State, skill: Skill | None, *path: object) -> list[Effect]:
    """One of those that fit and have not been told in this scene, if there is any."""
    untold = (each for each in setbacks if digest(each.text) not in state.setbacks_told)
    fitting = [each for each in untold if state.meets(each.when) and (not each.skills or skill in each.skills)]
    if not fitting:
        return []
    setback = dice.pick(fitting, state.luck, "setback", *path)
    return [Tell(tell=setback.text), *setback.effects]


def of_standing(course: Course, by: float) -> list[Effect]:
    """The social meters, bettered or worsened by so many of their steps."""
    social = (meter for meter in course.scenario.meters if meter.social and meter.good != "neither")
    sizes = ((each, max(1, round(abs(by) * (each.step or (each.max - each.min) / 10)))) for each in social)
    return [MeterChange(meter=each.name, by=n if (by > 0) == (each.good == "high") else -n) for each, n in sizes]


def candidates(
    course: Course, state: State, ruling: Ruling, goal: OpenGoal | None, *path: object, failed: bool
) -> Iterator[list[Effect]]:
    """Likeliest first. The first that can happen is the cost, since a hero cannot be winded twice."""
    if goal:
        yield of_setback(goal.goal.moves, state, ruling.skill, *path)
    if dice.draw(2, state.luck, "authored", *path) == 1:
        yield of_setback(course.scene(state).setbacks, state, ruling.skill, *path)
    usual = _usual(course, ruling, failed=failed)
    yield from ([cost] for cost in sorted(usual, key=lambda cost: dice.fork(state.luck, type(cost).__name__, *path)))
    yield [_DELAY]


def of_helping(ruling: Ruling, helper: str) -> list[Effect]:
    """A helper's share of a roll that goes badly. The delay keeps help from being a gain on every roll."""
    if ruling.skill in ("might", "grace"):
        return [Harm(harm=_HARM[ruling.risk] // 2, hero=helper), _TANGLE]
    return [Condition(condition=_CONDITIONS[ruling.skill or "wits"], hero=helper), _TANGLE]


def _usual(course: Course, ruling: Ruling, *, failed: bool) -> list[Effect]:
    scenario, costs = course.scenario, list[Effect]()
    physical = ruling.skill in ("might", "grace")
    if physical and ruling.risk != "safe":
        costs.append(Harm(harm=_HARM[ruling.risk]))
    elif ruling.skill:
        costs += [Condition(condition=_CONDITIONS[ruling.skill]), _DELAY]
    if physical and failed and ruling.uses and not is_plot_item(scenario, ruling.uses):
        costs.append(Lose(lose=ruling.uses, taken=1))
    return costs + (of_standing(course, -1) if ruling.skill == "charm" else [])
