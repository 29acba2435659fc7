"""When a story needs the model to make something up, and how the answer joins the state."""

from typing import Literal, NamedTuple

from bot.game.course import presence, scenes
from bot.game.course.course import MOST_STEPS, Course, is_plot_item
from bot.game.scenario import Choice
from bot.game.story.detours import Detour, Sketch
from bot.game.story.state import MAX_ITEMS, State
from bot.game.turn import Plan, Turn

_TURNS_BETWEEN_TRIES = 4


class Need(NamedTuple):
    """It does not depend on which action closes a scene, so that one answer serves the whole ballot."""

    scene: Literal["here", "next", "last"] | None = None
    """Goals for where the party is, a new scene, or a place for the finale."""
    aim: bool = False
    choices: bool = False
    onward: int | None = None
    """The author's scene that lies ahead."""


class Answer(NamedTuple):
    sketch: Sketch = Sketch()
    aim: str | None = None
    choices: tuple[Choice, ...] = ()


def for_opening(course: Course, opening: Turn) -> Need | None:
    need = _need(course, opening.state, arriving=False)
    return need if course.scenario.choices else (need or Need())._replace(choices=True)


def for_plan(course: Course, plan: Plan) -> Need | None:
    return None if plan.ending else _need(course, plan.state, arriving=plan.new_scene)


def foreseen(course: Course, state: State) -> Need | None:
    """What the next turn will need, if it may close this scene."""
    leading = course.leading_goal(state)
    if leading is None or leading.left > (MOST_STEPS if course.scenario.dice else 1):
        return None
    stop = course.after(state, leading.goal)
    return _need(course, state.in_scene(*stop), arriving=True) if stop else None


def _need(course: Course, state: State, *, arriving: bool) -> Need | None:
    if (detour := course.detour(state)) is None or (detour.finale and not scenes.is_bare(course.scenario)):
        return None
    aim = not (course.scenario.scenes or state.aim or detour.onward is None)
    lacking = aim if detour.finale else not (detour.sketch and detour.sketch.goal)
    # A model that gave no answer is asked again, but not on every turn.
    if detour.sketch and not (lacking and (state.scene_turns + 1) % _TURNS_BETWEEN_TRIES == 0):
        return None
    if detour.finale:
        return Need("last" if arriving else None, aim, onward=detour.onward) if arriving or aim else None
    return Need("next" if arriving else "here", aim, onward=detour.onward)


def with_answer(course: Course, plan: Plan, answer: Answer) -> Plan:
    state = plan.state
    if (detour := course.detour(state)) is None:
        return plan
    if state.detour is None and not detour.finale:
        # What was done belongs to goals that are being replaced.
        state = state.in_scene(state.scene) if state.finished else state.but(goals_done=())
    sketch = _merged(detour, answer.sketch)
    # A prize may not be the author's to give, or let an endless game's pack grow for ever.
    if sketch.prize and (is_plot_item(course.scenario, sketch.prize) or len(state.inventory) >= MAX_ITEMS):
        sketch = sketch.but(prize=None)
    state = state.but(detour=detour.but(sketch=sketch), aim=state.aim or answer.aim)
    if plan.new_scene or not state.location:
        state = state.moved_to(course.scene(state).location)
    return plan.but(state=presence.introduced(course, state))


def _merged(detour: Detour, new: Sketch) -> Sketch:
    return (detour.sketch or Sketch()).but(**{name: value for name, value in new if value is not None})


def opened(course: Course, opening: Turn, answer: Answer) -> Turn:
    plan = with_answer(course, opening.plan, answer)
    return opening.but(plan=plan, state=plan.state, choices=answer.choices or opening.choices)
