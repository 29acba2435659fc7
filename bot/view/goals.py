"""Open goals and rulings, as players see them."""

from string import ascii_uppercase
from typing import Literal

from bot.game.game import Game
from bot.game.play import voting
from bot.game.rules import rulings
from bot.game.rules.goals import Course, OpenGoal
from bot.game.story import items
from bot.game.story.effects import Step
from bot.game.story.state import State
from bot.game.turn import Obstacle, Option, Ruling, Turn
from bot.view.views import GoalView, RulingView

_OBSTACLES: dict[Obstacle | None, str] = {
    "unreal": "Nobody in this world could do that",
    "missing": "That needs something or someone that is not here",
    "decided": "Say what you try, and the story will say how it goes",
    None: "That cannot be done",
}
_MARKS = {"main": "🎯", "foe": "⚔️", "side": "💎"}


def _kind(goal: OpenGoal) -> Literal["main", "side", "foe"]:
    return "foe" if goal.goal.moves else "side" if goal.goal.side else "main"


def _mark(course: Course, state: State, goal: OpenGoal) -> str:
    """Goals of one kind are told apart by a letter, which each keeps for the whole scene."""
    alike = [each for each in course.open_goals(state) if _kind(each) == _kind(goal)]
    return _MARKS[_kind(goal)] + (ascii_uppercase[goal.number - 1] if len(alike) > 1 else "")


def open_goals(course: Course, turn: Turn) -> tuple[GoalView, ...]:
    steps = [] if turn.plan.new_scene else [effect for effect in turn.effects if isinstance(effect, Step)]
    return tuple(
        GoalView(
            number=each.number,
            text=each.goal.text,
            done=each.done,
            steps=each.steps,
            change=sum(step.steps for step in steps if step.goal == each.number),
            kind=_kind(each),
            mark=_mark(course, turn.state, each),
        )
        for each in course.open_goals(turn.state)
    )


def ruling(course: Course, game: Game, state: State, option: Option) -> RulingView | None:
    """None while it is awaited."""
    if (ruled := option.ruling) is None:
        return None
    goal = course.open_goal(state, ruled.goal)
    by = f"ruled by {ruled.overruled_by.name}" if ruled.overruled_by else ""

    def caption(*, brief: bool) -> str:
        parts = [*_chance(course, game, state, option, ruled, brief), _purpose(course, state, option, ruled, brief), by]
        return " · ".join(filter(None, parts))

    text = goal and goal.goal.text
    return RulingView(text, ruled.risk, ruled.skill, ruled.uses, caption(brief=False), caption(brief=True))


def _chance(course: Course, game: Game, state: State, option: Option, ruled: Ruling, brief: bool) -> list[str]:
    """When everyone acts, an offered option's chance is before each hero's own skill."""
    if option.is_impossible:
        return ["Impossible", _OBSTACLES[ruled.obstacle]]
    if option.kind in ("control", "finale"):
        return []
    anyone = game.settings.mode == "everyone" and len(game.party) > 1 and option.kind != "written"
    hero = None if anyone else voting.pick_for(game, state, option).hero
    item = [_item(course, state, option, ruled, ruled.uses)] if ruled.uses else []
    if (odds := rulings.odds(course, option, hero, state)) is None:
        return ["Sure" if course.scenario.dice else "", *item]
    suits = hero is not None and ruled.skill in (hero.skill, *hero.advances)
    skill = f"{ruled.skill}{' ★' if suits else ''}" if ruled.skill and game.party else ""
    hindrances = [reason for reason, amount in rulings.modifiers(option, hero, state).items() if amount < 0]
    return [f"{ruled.risk.capitalize()}{' ' if brief else ' · '}{odds}%", skill, *item, *hindrances]


def _item(course: Course, state: State, option: Option, ruled: Ruling, held: str) -> str:
    if not ruled.spends:
        return f"with {held}"
    goal = course.open_goal(state, ruled.goal)
    asked = goal.goal.ways[ruled.way].uses if goal and ruled.way is not None else None
    share = asked or items.with_count(held, items.number_named(option.text, held))
    return f"{'gives' if ruled.gift else 'spends'} {share}"


def _purpose(course: Course, state: State, option: Option, ruled: Ruling, brief: bool) -> str:
    if option.control and option.control.gives_up and course.way_out(state) is not None:
        return "Gives up on this scene, and costs time"
    goals = course.open_goals(state)
    if (goal := course.open_goal(state, ruled.goal)) is None:
        return "for no goal" if goals and option.kind in ("story", "written") and not option.is_impossible else ""
    worth = rulings.worth(option, goal)
    if len(goals) == 1:
        return f"+{worth} step{'s' * (worth != 1)}"
    at_a_fork = sum(not each.goal.side for each in goals) > 1
    gain = "ends the scene" if at_a_fork and not goal.goal.side and worth == goal.left else f"+{worth}"
    if brief:
        return f"{gain} {_mark(course, state, goal)}"
    return f"{gain} → {goal.goal.text.rstrip('.')}" if goal.goal.side or at_a_fork else f"{gain} main goal"
