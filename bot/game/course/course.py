"""Which goals are open, how big each is in a game of this length, and how much time the party has for them all."""

from collections.abc import Callable
from statistics import fmean
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached

from bot.game import dice
from bot.game.course import scenes
from bot.game.course.scenes import Stop
from bot.game.plot import END, Goal, Scene
from bot.game.scenario import Length, Scenario
from bot.game.settings import TURNS, Difficulty, Settings
from bot.game.story.characters import REGARD, already_known
from bot.game.story.effect import Effect
from bot.game.story.item_effects import Gain, Lose
from bot.game.story.items import Item
from bot.game.story.state import State
from bot.game.story.world import FIRST_PURSUIT, Detour

LONGEST_GOAL = 3
"""In obstacles that the model makes up. A plot that would need longer goals to fill a game gets detours."""
_LONGEST_SIDE_GOAL = 2
# The main goals take this much of a game's length, and the rest is for side goals and bad luck.
_MAIN_SHARE = 0.72
# Luck evens out over a hundred rolls.
_LONG_MAIN_SHARE = 0.9
_STEPS_A_ROLL = 0.7
# A plot that fills this much of a game gets no detours, since the players have their own.
_FULL_ENOUGH = 0.78
_PURSUIT_STEPS = 2
_TURNS_A_ROOM = 1.6
_TIME_WITHOUT_DICE = 1.8
# Giving up costs this much more than the goal's remaining steps should have taken.
_GIVING_UP = 1.25
_PLOTS_KEPT = 256
# The clock's length, over the turns that the main goals should take. Set by `tests/benchmarks/balance.py`.
TIME_ALLOWED: dict[Length, dict[Difficulty, float]] = {
    "short": {"easy": 1.34, "normal": 1.29, "hard": 1.18},
    "medium": {"easy": 1.4, "normal": 1.31, "hard": 1.28},
    # Over a hundred rolls, the higher targets alone would make a hard game too hard.
    "long": {"easy": 1.16, "normal": 1.19, "hard": 1.19},
}


class OpenGoal(NamedTuple):
    number: int
    goal: Goal
    done: int
    steps: int
    """How many obstacles it has in all."""
    obstacle: str | None = None
    """What is in the way now. None where that is simply what the scene shows."""
    here: bool = True
    """Whether the party is where it can be attempted."""

    @property
    def left(self) -> int:
        return self.steps - self.done


class _Sizes(NamedTuple):
    plot: tuple[Scene, ...]
    """Held so that no other plot can take its id."""
    scale: float
    detours: dict[int | None, int]
    """How many come before each scene."""
    turns_from: dict[int | None, float]
    turns: float


def first_state(scenario: Scenario, seed: str) -> State:
    return State(
        luck=seed,
        meters={meter.name: meter.start for meter in scenario.meters},
        inventory=scenario.inventory,
        characters=already_known(scenario.cast),
        location=scenario.location or scenario.plot[0].location,
        site=scenario.plot[0].location if scenario.map and scenario.plot[0].location != scenario.location else None,
        flags=(dice.pick(scenario.secrets, seed, "secret"),) if scenario.secrets else (),
    )


def next_scene(scenario: Scenario, scene: int, goal: Goal) -> int | None:
    """The scene that a goal leads to, or None where the goal ends the story."""
    if goal.next and goal.next != END:
        return next(place for place, each in enumerate(scenario.plot) if each.name == goal.next)
    return None if goal.next or scene + 1 == len(scenario.plot) else scene + 1


def effects_of_goals(scenario: Scenario) -> list[Effect]:
    """What its goals and their ways bring about."""
    goals = [goal for scene in scenario.scenes for goal in scene.goals]
    return [*(e for goal in goals for e in goal.reward), *(e for g in goals for way in g.ways for e in way.effects)]


def plot_items(scenario: Scenario) -> list[Item]:
    """The items that a goal gives or takes. Nothing else may move them."""
    return [effect.item for effect in effects_of_goals(scenario) if isinstance(effect, Gain | Lose)]


def is_plot_item(scenario: Scenario, item: Item) -> bool:
    return any(map(item.is_like, plot_items(scenario)))


def _is_spoilt(goal: Goal, state: State) -> bool:
    who = state.character(goal.who) if goal.who else None
    return who is not None and (who.dead or (goal.side and (who.regard == min(REGARD) or not who.is_up)))


class Course:
    """A scenario's plot, sized for one table's settings, with detours where it is too short to fill the game."""

    def __init__(self, scenario: Scenario, settings: Settings) -> None:
        self.scenario = scenario
        self.settings = settings
        self._endless = settings.length == "endless"
        self.timed = scenario.has_clock and not self._endless
        self._last_open: tuple[State, list[OpenGoal]] | None = None
        _, self._scale, self._detours, self._turns_from, self._turns = self._size()

    # Every click builds several courses. Hashing a plot would take as long as sizing it.
    @cached(
        LRUCache(_PLOTS_KEPT),
        key=lambda self: (id(self.scenario.plot), self.scenario.dice, self.scenario.has_clock, self.settings.length),
        lock=Lock(),
    )
    def _size(self) -> _Sizes:
        scenario, settings = self.scenario, self.settings
        self._detours = {}
        share = _LONG_MAIN_SHARE if scenario.dice and settings.length == "long" else _MAIN_SHARE
        turns = TURNS[settings.length] * (share if scenario.has_clock else 1)
        steps = turns * (_STEPS_A_ROLL if scenario.dice else 1)
        main = [goal for scene in scenario.plot for goal in scene.goals if not goal.side]
        largest = max((goal.steps for goal in main if not goal.obstacles), default=1)
        self._scale = min(steps / self._ahead(lambda goal, _: goal.size)[0], LONGEST_GOAL / largest)
        written = self._ahead(lambda goal, _: self.steps_of(goal))[0]
        only_an_aim = scenes.is_bare(scenario) and len(scenario.plot[0].goals) == 1
        too_short = written < _FULL_ENOUGH * steps and not all(goal.is_a_decision for goal in main)
        # A short game is the plot as it was written. A lone scene also comes first in an endless one.
        as_written = settings.length == "short" or (self._endless and len(scenario.plot) == 1)
        if only_an_aim or (too_short and not (as_written or scenario.map)):
            self._fill_out(steps - written)
        self._turns_from = self._ahead(lambda goal, to: self.turns_for(self.steps_of(goal)) + self._turns_before(to))
        whole = self._turns_before(0) + self._turns_from[0] + _TURNS_A_ROOM * len(scenario.map)
        return _Sizes(scenario.plot, self._scale, self._detours, self._turns_from, whole)

    def _fill_out(self, missing: float) -> None:
        """Detours go between the author's scenes. A lone scene holds the story's aim, so they all come before it."""
        scenario = self.scenario
        wanted = missing / scenes.DETOUR_STEPS
        if len(scenario.plot) == 1:
            self._detours = {0: max(1, round(wanted))}
        elif gaps := self._ahead(lambda _, to: to is not None)[0]:
            each = max(0, wanted / gaps)
            self._detours = {to: round(each * to) - round(each * (to - 1)) for to in range(1, len(scenario.plot))}

    def _ahead(self, size: Callable[[Goal, int | None], float]) -> dict[int | None, float]:
        """From each scene to the end, taking the mean at a fork. Goals lead only forward."""
        ahead: dict[int | None, float] = {None: 0}
        for at, scene in reversed([*enumerate(self.scenario.plot)]):
            roads = [(goal, next_scene(self.scenario, at, goal)) for goal in scene.goals if not goal.side]
            ahead[at] = fmean(size(goal, to) + ahead[to] for goal, to in roads)
        return ahead

    def _turns_before(self, scene: int | None, played: int = 0) -> float:
        """What the detours before a scene should take, after this many of them."""
        return max(0, self._detours.get(scene, 0) - played) * self.turns_for(scenes.DETOUR_STEPS)

    def steps_of(self, goal: Goal) -> int:
        if goal.obstacles or goal.steps == 1 or isinstance(goal, scenes.SizedGoal):
            return goal.size
        return max(1, min(_LONGEST_SIDE_GOAL if goal.side else LONGEST_GOAL, round(goal.steps * self._scale)))

    def turns_for(self, steps: int) -> float:
        return steps / _STEPS_A_ROLL if self.scenario.dice else steps

    @property
    def tick(self) -> float:
        """What a turn adds to the clock."""
        if not self.timed:
            return 0
        allowed = TIME_ALLOWED[self.settings.length][self.settings.difficulty]
        return 100 / self._turns / (allowed if self.scenario.dice else _TIME_WITHOUT_DICE)

    def detour(self, state: State) -> Detour | None:
        """The one that the party is on. A state with no plot to play is on one before any is recorded in it."""
        if state.detour:
            return state.detour
        if self._endless and (state.finished or not self.scenario.scenes):
            return Detour()
        return self._toward(0, state).detour if 0 in self._detours and not state.finished else None

    def scene(self, state: State) -> Scene:
        """The scene being played, whoever wrote it. The party may have wandered off from it."""
        detour = self.detour(state)
        return scenes.scene_at(self.scenario, state if detour is state.detour else state.but(detour=detour))

    def aim(self, state: State) -> str | None:
        """What wins the whole story, where its scenes are improvised."""
        if (detour := self.detour(state)) is None or detour.onward != 0:
            return None
        written = (goal.text for scene in self.scenario.scenes for goal in scene.goals if not (goal.side or goal.when))
        return " / ".join(written) or state.aim

    def open_goals(self, state: State) -> list[OpenGoal]:
        """Main goals first. One card or ballot asks about the same state dozens of times."""
        last = self._last_open
        if last is None or last[0] is not state:
            last = self._last_open = state, self._open_goals(state)
        return list(last[1])

    def _open_goals(self, state: State) -> list[OpenGoal]:
        detour, goals = self.detour(state), dict(enumerate(self.scene(state).goals, 1))
        if detour and detour.onward is None and self._endless:
            # Nothing waits on a goal here, so there is none unless the model gave one.
            goals = goals if detour.sketch and detour.sketch.goal else {}
        elif state.finished:
            goals = {}
        for each in state.pursuits:
            goals[each.number] = scenes.side_goal(each.text, _PURSUIT_STEPS, each.prize)
        found = (self._open(state, *each) for each in goals.items() if each[0] not in state.goals_done)
        ranked = sorted((each for each in found if state.meets(each.goal.when)), key=lambda each: each.goal.side)
        possible = [each for each in ranked if not _is_spoilt(each.goal, state)]
        # The last main goal stays, so that the story can go on.
        is_stuck = ranked and not ranked[0].goal.side and all(each.goal.side for each in possible)
        return [ranked[0], *possible] if is_stuck else possible

    def _open(self, state: State, number: int, goal: Goal) -> OpenGoal:
        done = min(state.steps.get(number, 0), (steps := self.steps_of(goal)) - 1)
        made_up = (each.text for each in state.obstacles if (each.goal, each.cleared) == (number, done))
        foes = self.scene(state).foes_of(goal) if goal.ends_in_a_fight and done == steps - 1 else ()
        obstacle = next(made_up, goal.obstacles[done] if goal.obstacles else ", ".join(foes) or None)
        return OpenGoal(number, goal, done, steps, obstacle, state.site is None or number >= FIRST_PURSUIT)

    def goals_here(self, state: State) -> list[OpenGoal]:
        return [each for each in self.open_goals(state) if each.here]

    def open_goal(self, state: State, number: int | None) -> OpenGoal | None:
        return next((each for each in self.open_goals(state) if each.number == number), None)

    def leading_goal(self, state: State) -> OpenGoal | None:
        """The main goal that the party has done most for."""
        return max((g for g in self.open_goals(state) if not g.goal.side), key=lambda g: g.done / g.steps, default=None)

    def after(self, state: State, goal: Goal) -> Stop | None:
        """Where a main goal leads. None where it ends the story."""
        detour = self.detour(state)
        if detour is None or detour.finale:
            if (onward := next_scene(self.scenario, state.scene, goal)) is not None:
                return self._toward(onward, state)
        elif detour.onward is not None:
            return self._toward(detour.onward, state, detour.number)
        elif not (self._endless or state.finished):
            # The host has given an endless game a length.
            return self._toward(0, state)
        return Stop(state.scene, Detour()) if self._endless else None

    def _toward(self, scene: int, state: State, played: int = 0) -> Stop:
        """Detours that progress has already passed are skipped, as in a game whose length was changed."""
        for number in range(played + 1, self._detours.get(scene, 0) + 1):
            if self._reading(self._turns_before(scene, number) + self._turns_from[scene]) > state.progress:
                return Stop(state.scene, Detour(onward=scene, number=number))
        return Stop(scene, Detour(onward=0, finale=True) if scene == 0 else None)

    def ends_the_plot(self, state: State, stop: Stop | None) -> bool:
        """Whether going there leaves the last goal behind, even if an endless game then goes on."""
        here = self.detour(state)
        return stop is None or (stop.detour == Detour() and (here is None or here.finale))

    def _reading(self, turns_left: float) -> float:
        return min(99, round(100 * (1 - turns_left / self._turns), 3))

    def progress(self, state: State) -> float:
        """It never falls, and reaches 100 only when the last goal is done."""
        leading, detour = self.leading_goal(state), self.detour(state)
        if leading is None or (detour and detour.onward is None):
            return state.progress
        if detour and not detour.finale:
            onward = self._turns_before(detour.onward, detour.number) + self._turns_from[detour.onward]
            here = onward + self.turns_for(leading.steps)
        else:
            to = next_scene(self.scenario, state.scene, leading.goal)
            here, onward = self._turns_from[state.scene], self._turns_before(to) + self._turns_from[to]
        unexplored = _TURNS_A_ROOM * (len(self.scenario.map) - sum(each.entered for each in state.places))
        return max(state.progress, self._reading(unexplored + here - (here - onward) * leading.done / leading.steps))

    def way_out(self, state: State) -> Stop | None:
        """Where giving up on this scene leads, where that is allowed."""
        if self.scene(state).required or (leading := self.leading_goal(state)) is None:
            return None
        stop = self.after(state, leading.goal)
        return None if self.ends_the_plot(state, stop) else stop

    def cost_of_giving_up(self, goal: OpenGoal) -> float:
        """The turns that giving up costs. Without dice, the scenes before the last share all the time to spare."""
        turns, last = self.turns_for(goal.left), self._turns_from[len(self.scenario.plot) - 1]
        if self.scenario.dice:
            return _GIVING_UP * turns
        share = turns / max(turns, self._turns - last)
        return max(_GIVING_UP * turns, share * (_TIME_WITHOUT_DICE * self._turns - last))
