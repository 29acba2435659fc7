"""Open goals and rulings, as players see them."""

from bot.game import voting
from bot.game.effects import Step
from bot.game.game import Game
from bot.game.rules import rulings
from bot.game.rules.goals import Course
from bot.game.state import State
from bot.game.turn import Obstacle, Option, Ruling, Turn
from bot.view.views import GoalView, RulingView

_OBSTACLES: dict[Obstacle | None, str] = {
    "unreal": "Nobody in this world could do that",
    "missing": "That needs something or someone that is not here",
    "decided": "Say what you try, and the story will say how it goes",
    None: "That cannot be done",
}


def open_goals(course: Course, turn: Turn) -> tuple[GoalView, ...]:
    steps = [] if turn.plan.new_scene else [effect for effect in turn.effects if isinstance(effect, Step)]
    return tuple(
        GoalView(
            number=each.number,
            text=each.goal.text,
            done=each.done,
            steps=each.steps,
            change=sum(step.steps for step in steps if step.goal == each.number),
            kind="foe" if each.goal.moves else "side" if each.goal.side else "main",
        )
        for each in course.open_goals(turn.state)
    )


def ruling(course: Course, game: Game, state: State, option: Option) -> RulingView | None:
    """None while it is awaited."""
    if (ruled := option.ruling) is None:
        return None
    goal = course.open_goal(state, ruled.goal)
    parts = [*_chance(course, game, state, option, ruled), _purpose(course, state, option, ruled)]
    parts += [f"ruled by {ruled.overruled_by.name}"] if ruled.overruled_by else []
    return RulingView(goal and goal.goal.text, ruled.risk, ruled.skill, ruled.uses, " · ".join(filter(None, parts)))


def _chance(course: Course, game: Game, state: State, option: Option, ruled: Ruling) -> list[str]:
    """When everyone acts, an offered option's chance is before each hero's own skill."""
    if option.is_impossible:
        return ["Impossible", _OBSTACLES[ruled.obstacle]]
    if option.kind in ("control", "finale"):
        return []
    anyone = game.settings.mode == "everyone" and len(game.party) > 1 and option.kind != "written"
    hero = None if anyone else voting.pick_for(game, state, option).hero
    item = [f"{'spends' if ruled.spends else 'with'} {ruled.uses}"] if ruled.uses else []
    if (odds := rulings.odds(course, option, hero, state)) is None:
        return ["Sure" if course.scenario.dice else "", *item]
    suits = hero is not None and ruled.skill in (hero.skill, *hero.advances)
    skill = f"{ruled.skill}{' ★' if suits else ''}" if ruled.skill and game.party else ""
    hindrances = [reason for reason, amount in rulings.modifiers(option, hero, state).items() if amount < 0]
    return [ruled.risk.capitalize(), f"{odds}%", skill, *item, *hindrances]


def _purpose(course: Course, state: State, option: Option, ruled: Ruling) -> str:
    if option.control and option.control.gives_up and course.way_out(state) is not None:
        return "Gives up on this scene, and costs time"
    goals = course.open_goals(state)
    if (goal := course.open_goal(state, ruled.goal)) is None:
        return "for no goal" if goals and option.kind in ("story", "written") and not option.is_impossible else ""
    worth = rulings.worth(course, option, goal)
    if len(goals) == 1:
        return f"+{worth} step{'s' * (worth != 1)}"
    at_a_fork = sum(not each.goal.side for each in goals) > 1
    if not (goal.goal.side or at_a_fork):
        return f"+{worth} main goal"
    decides = not goal.goal.side and worth == goal.left
    return f"{'ends the scene' if decides else f'+{worth}'} → {goal.goal.text.rstrip('.')}"
