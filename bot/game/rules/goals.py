"""Which goals are open, how big each is in a game of this length, and how much time the party has for them all."""

from collections.abc import Callable
from statistics import fmean
from typing import NamedTuple

from bot.game import items
from bot.game.people import already_known
from bot.game.plot import END, Goal
from bot.game.rules import dice
from bot.game.scenario import Length, Scenario
from bot.game.settings import TURNS, Difficulty, Settings
from bot.game.state import State

MOST_STEPS = 3
"""What one turn can do for a goal, short of an authored way."""
# The main goals take this much of a game's length, and the rest is for side goals and bad luck.
_MAIN_SHARE = 0.72
_STEPS_A_ROLL = 1.6
# A goal's last roll is usually worth more steps than were left.
_SPARE_TURNS = 0.4
_TIME_WITHOUT_DICE = 1.8
# The clock's length, over the turns that the main goals should take. Set by `tests/benchmarks/balance.py`.
TIME_ALLOWED: dict[Length, dict[Difficulty, float]] = {
    "short": {"easy": 1.33, "normal": 1.2, "hard": 1.11},
    "medium": {"easy": 1.22, "normal": 1.15, "hard": 1.075},
    "long": {"easy": 1.17, "normal": 1.05, "hard": 1.0},
}


class OpenGoal(NamedTuple):
    number: int
    goal: Goal
    done: int
    steps: int

    @property
    def left(self) -> int:
        return self.steps - self.done


def first_state(scenario: Scenario, seed: str) -> State:
    return State(
        luck=seed,
        meters={meter.name: meter.start for meter in scenario.meters},
        inventory=scenario.inventory,
        people=already_known(scenario.cast),
        location=scenario.location or scenario.plot[0].location,
        flags=(dice.pick(scenario.secrets, seed, "secret"),) if scenario.secrets else (),
    )


def next_scene(scenario: Scenario, scene: int, goal: Goal) -> int | None:
    """None where the goal ends the story."""
    if goal.next and goal.next != END:
        return next(place for place, each in enumerate(scenario.plot) if each.name == goal.next)
    return None if goal.next or scene + 1 == len(scenario.plot) else scene + 1


def plot_items(scenario: Scenario) -> list[str]:
    """Those that a goal gives or takes. Nothing else may move them."""
    goals = [goal for scene in scenario.scenes for goal in scene.goals]
    effects = [*(e for goal in goals for e in goal.reward), *(e for g in goals for way in g.ways for e in way.effects)]
    return [effect.names["item"] for effect in effects if "item" in effect.names]


def is_plot_item(scenario: Scenario, label: str) -> bool:
    return any(items.is_same(label, other) for other in plot_items(scenario))


class Course:
    """A scenario's plot, sized for one table's settings."""

    def __init__(self, scenario: Scenario, settings: Settings) -> None:
        self.scenario = scenario
        self.settings = settings
        self.timed = scenario.has_clock and settings.length != "endless"
        turns = TURNS[settings.length] * (_MAIN_SHARE if scenario.has_clock else 1)
        self._scale = turns * (_STEPS_A_ROLL if scenario.dice else 1) / self._ahead(lambda goal: goal.steps)[0]
        self._turns_from = self._ahead(lambda goal: self.turns_for(self.steps_of(goal)))

    def _ahead(self, size: Callable[[Goal], float]) -> dict[int | None, float]:
        """From each scene to the end, taking the mean at a fork. Goals lead only forward."""
        ahead: dict[int | None, float] = {None: 0}
        for at, scene in reversed([*enumerate(self.scenario.plot)]):
            main = [goal for goal in scene.goals if not goal.side]
            ahead[at] = fmean(size(goal) + ahead[next_scene(self.scenario, at, goal)] for goal in main)
        return ahead

    def steps_of(self, goal: Goal) -> int:
        if goal.steps == 1:
            return 1
        # A side goal grows more slowly, so that a long game has time for more of them.
        scale = min(self._scale, self._scale**0.5) if goal.side else self._scale
        return max(MOST_STEPS + 1 if goal.moves and self.scenario.dice else 1, round(goal.steps * scale))

    def turns_for(self, steps: int) -> float:
        return steps / _STEPS_A_ROLL + _SPARE_TURNS if self.scenario.dice else steps

    @property
    def tick(self) -> float:
        """What a turn adds to the clock."""
        if not self.timed:
            return 0
        allowed = TIME_ALLOWED[self.settings.length][self.settings.difficulty]
        return 100 / self._turns_from[0] / (allowed if self.scenario.dice else _TIME_WITHOUT_DICE)

    def open_goals(self, state: State) -> list[OpenGoal]:
        """Main goals first."""
        if state.finished or (self.settings.length == "endless" and not self.scenario.scenes):
            return []
        found = [
            OpenGoal(number, goal, min(state.steps.get(number, 0), (steps := self.steps_of(goal)) - 1), steps)
            for number, goal in enumerate(self.scenario.plot[state.scene].goals, 1)
            if number not in state.goals_done and state.meets(goal.when)
        ]
        return sorted(found, key=lambda each: each.goal.side)

    def open_goal(self, state: State, number: int | None) -> OpenGoal | None:
        return next((each for each in self.open_goals(state) if each.number == number), None)

    def leading_goal(self, state: State) -> OpenGoal | None:
        """The main goal that the party has done most for."""
        return max((g for g in self.open_goals(state) if not g.goal.side), key=lambda g: g.done / g.steps, default=None)

    def progress(self, state: State) -> float:
        """It never falls, and reaches 100 only when the last goal is done."""
        if (leading := self.leading_goal(state)) is None:
            return state.progress
        here, onward = (
            self._turns_from[state.scene],
            self._turns_from[next_scene(self.scenario, state.scene, leading.goal)],
        )
        left = here - (here - onward) * leading.done / leading.steps
        return max(state.progress, min(99, round(100 * (1 - left / self._turns_from[0]), 3)))

    def way_out(self, state: State) -> int | None:
        """The scene that giving up on this one leads to, where that is allowed."""
        if self.scenario.plot[state.scene].required or (leading := self.leading_goal(state)) is None:
            return None
        return next_scene(self.scenario, state.scene, leading.goal)
