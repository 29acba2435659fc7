"""Open goals and rulings, as players see them."""

from string import ascii_uppercase
from typing import Literal

from bot.game.course.course import Course, OpenGoal
from bot.game.game import Game
from bot.game.play import voting
from bot.game.rules import rulings
from bot.game.rules.deeds import ERRANDS
from bot.game.story.effects import Step
from bot.game.story.items import Item
from bot.game.story.state import State
from bot.game.story.world import FIRST_PURSUIT
from bot.game.turn import Objection, Option, Ruling, Turn
from bot.view import captions
from bot.view.views import GoalView, RulingView

_OBJECTIONS: dict[Objection | None, str] = {
    "unreal": "Nobody in this world could do that",
    "missing": "That needs something or someone that is not here",
    "decided": "Say what you try, and the story will say how it goes",
    "too few": "You do not have that many",
    "needed": "The story rests on that, so it cannot be parted with",
    "no ruling": "The narrator could not weigh that up, so send it again",
    None: "That cannot be done",
}
_MARKS = {"main": "🎯", "foe": "⚔️", "side": "💎"}


def _kind(goal: OpenGoal) -> Literal["main", "side", "foe"]:
    return "foe" if goal.goal.moves else "side" if goal.goal.side else "main"


def _mark(course: Course, state: State, goal: OpenGoal) -> str:
    """Goals of one kind are told apart by a letter, which each keeps for the whole scene."""
    alike = [each for each in course.open_goals(state) if _kind(each) == _kind(goal)]
    return _MARKS[_kind(goal)] + (
        ascii_uppercase[goal.number - 1 if goal.number < FIRST_PURSUIT else FIRST_PURSUIT - 1 - goal.number]
        if len(alike) > 1
        else ""
    )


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
            obstacle=each.obstacle,
            elsewhere=None if each.here else turn.state.site,
        )
        for each in course.open_goals(turn.state)
    )


def ruling(course: Course, game: Game, state: State, option: Option) -> RulingView | None:
    """An option's ruling, or None while it is awaited."""
    if (ruled := option.ruling) is None:
        return None
    goal = course.open_goal(state, ruled.goal)
    by = f"ruled by {ruled.overruled_by.name}" if ruled.overruled_by else ""

    def caption(*, brief: bool) -> str:
        parts = [
            *_chance(course, game, state, option, ruled, brief),
            _purpose(course, state, option, ruled, brief),
            by,
        ]
        return " · ".join(filter(None, parts))

    text = goal and goal.goal.text
    return RulingView(
        text,
        ruled.risk,
        ruled.skill,
        ruled.uses.label if ruled.uses else None,
        caption(brief=False),
        caption(brief=True),
    )


def _chance(course: Course, game: Game, state: State, option: Option, ruled: Ruling, brief: bool) -> list[str]:
    """When everyone acts, an offered option's chance is before each hero's own skill."""
    if option.is_impossible:
        return ["Not ruled on" if ruled.objection == "no ruling" else "Impossible", _OBJECTIONS[ruled.objection]]
    if option.kind in ("control", "finale") or ruled.kind in (*ERRANDS, "ask", "pursue"):
        return []
    anyone = game.settings.mode == "everyone" and len(game.party) > 1 and option.kind != "written"
    hero = None if anyone else voting.pick_for(game, state, option).hero
    item = [_item(ruled, ruled.uses)] if ruled.uses else []
    if (odds := rulings.odds(course, option, hero, state)) is None:
        return ["Sure" if course.scenario.dice else "", *item]
    suits = hero is not None and ruled.skill in (hero.skill, *hero.advances)
    skill = f"{ruled.skill}{' ★' if suits else ''}" if ruled.skill and game.party else ""
    hindrances = [reason for reason, amount in rulings.modifiers(option, hero, state).items() if amount < 0]
    return [f"{ruled.risk.capitalize()}{' ' if brief else ' · '}{odds}%", skill, *item, *hindrances]


def _item(ruled: Ruling, held: Item) -> str:
    return f"{'gives' if ruled.to else 'spends'} {held.with_count(ruled.amount)}" if ruled.spends else f"with {held}"


def _purpose(course: Course, state: State, option: Option, ruled: Ruling, brief: bool) -> str:
    if option.control and option.control.gives_up and course.way_out(state) is not None:
        return "Gives up on this scene, and costs time"
    goals = course.open_goals(state)
    if (goal := course.open_goal(state, ruled.goal)) is None:
        if option.kind == "go":
            return "Takes a little time" if course.timed else ""
        is_idle = goals and option.kind in ("story", "written") and not option.is_impossible
        return captions.deed(ruled) or ("for no goal" if is_idle else "")
    worth, time = rulings.worth(option, goal), rulings.extra_time(option) * course.timed
    pace = " · slow" if time > 0 else " · saves time" if time < 0 else ""
    at_a_fork = sum(not each.goal.side for each in goals) > 1
    name = goal.goal.text
    if at_a_fork and not goal.goal.side and worth == goal.left:
        gain = "ends the scene:"
    elif worth == 1 and goal.obstacle:
        gain, name = "clears:", goal.obstacle
    else:
        gain = f"clears {worth} of:" if worth > 1 else "for:"
    if brief:
        return f"{gain.removesuffix(':')} {_mark(course, state, goal)}{pace}"
    return f"{gain} {name.rstrip('.')}{pace}"
