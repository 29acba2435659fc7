"""The scene that a party is in: one of the author's, or one built from the model's sketch."""

from typing import NamedTuple

from bot.game.plot import Goal, Scene, SceneCharacter
from bot.game.scenario import Scenario
from bot.game.story.detours import Detour, Sketch
from bot.game.story.effects import Gain, Time
from bot.game.story.state import State

_SIDE_STEPS = 2
_TIME_SAVED = Time(time=-1)
_ANYTHING = "Anything that carries the story on counts."


class Stop(NamedTuple):
    """Where a party goes next. On a detour, `scene` stays the last of the author's, so later lore stays withheld."""

    scene: int
    detour: Detour | None = None


class SizedGoal(Goal):
    """Its steps are not scaled to the game's length."""


def detour_steps(scenario: Scenario) -> int:
    return 6 if scenario.dice else 4


def is_bare(scenario: Scenario) -> bool:
    """It has at most an aim, and does not say where that is to be achieved."""
    first, *later = scenario.plot
    return not (later or first.location or first.setting)


def scene_at(scenario: Scenario, state: State) -> Scene:
    """The scene being played, for readers with no `Course`. `Course.scene` also knows of a detour not yet begun."""
    written, detour = scenario.plot[state.scene], state.detour
    if detour is None:
        return written
    sketch = detour.sketch or Sketch()
    people = (SceneCharacter(name=sketch.person, about=sketch.about),) if sketch.person else ()
    if detour.finale:
        goals = (written.goals[0].but(text=state.aim, about=None),) if state.aim and not scenario.scenes else None
        return written.but(
            location=written.location or sketch.place,
            setting=written.setting or sketch.setting,
            people=written.people or people,
            goals=goals or written.goals,
        )
    if (detour.onward, detour.number) == (state.scene, 1) and not is_bare(scenario):
        # A story opens where its author set it.
        return written.but(goals=_goals(scenario, sketch), twists=(), setbacks=(), required=False)
    return Scene(location=sketch.place, setting=sketch.setting, people=people, goals=_goals(scenario, sketch))


def _goals(scenario: Scenario, sketch: Sketch) -> tuple[Goal, ...]:
    steps = detour_steps(scenario)
    if sketch.goal is None:
        return (SizedGoal(text="Find a way on", about=_ANYTHING, steps=steps),)
    main = SizedGoal(text=sketch.goal, steps=steps)
    if sketch.side_goal is None:
        return (main,)
    reward = (Gain(gain=sketch.prize), _TIME_SAVED) if sketch.prize else (_TIME_SAVED,)
    return main, SizedGoal(text=sketch.side_goal, steps=_SIDE_STEPS if scenario.dice else 1, side=True, reward=reward)
