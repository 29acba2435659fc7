"""The scene that a party is in: one of the author's, or one built from the model's sketch."""

from typing import NamedTuple

from bot.game.plot import Goal, Scene, SceneCharacter
from bot.game.scenario import Scenario
from bot.game.story.effects import Tell, Time
from bot.game.story.item_effects import Gain
from bot.game.story.items import Item
from bot.game.story.state import State
from bot.game.story.world import Detour, Sketch

DETOUR_STEPS = 2
_TIME_SAVED = Time(time=-1)
_ANYTHING = "Anything that carries the story on counts."


class Stop(NamedTuple):
    """Where a party goes next. On a detour, `scene` stays the last of the author's, so later lore stays withheld."""

    scene: int
    detour: Detour | None = None


class SizedGoal(Goal):
    """Its steps are not scaled to the game's length."""


def side_goal(text: str, steps: int, prize: Item | None) -> Goal:
    reward = (Gain(gain=prize), _TIME_SAVED) if prize else (_TIME_SAVED,)
    return SizedGoal(text=text, steps=steps, side=True, reward=reward)


def is_bare(scenario: Scenario) -> bool:
    """It has at most an aim, and does not say where that is to be achieved."""
    first, *later = scenario.plot
    return not (later or first.location or first.setting)


def scene_at(scenario: Scenario, state: State) -> Scene:
    """The scene being played, for readers with no `Course`. `Course.scene` also knows of a detour not yet begun."""
    scene = _as_planned(scenario, state)
    if not state.reroutes:
        return scene
    goals = dict(enumerate(scene.goals, 1))
    for new in (each for each in state.reroutes if each.goal in goals):
        # It leads where it did. What its author would have told of the old way is no longer true.
        old = goals[new.goal]
        reward = tuple(effect for effect in old.reward if not isinstance(effect, Tell))
        goals[new.goal] = SizedGoal(text=new.text, steps=new.steps, next=old.next, reward=reward, when=old.when)
    return scene.but(goals=tuple(goals.values()), twists=(), setbacks=())


def _as_planned(scenario: Scenario, state: State) -> Scene:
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
        return written.but(goals=_goals(sketch), twists=(), setbacks=(), required=False)
    return Scene(location=sketch.place, setting=sketch.setting, people=people, goals=_goals(sketch))


def _goals(sketch: Sketch) -> tuple[Goal, ...]:
    if sketch.goal is None:
        return (SizedGoal(text="Find a way on", about=_ANYTHING, steps=DETOUR_STEPS),)
    main = SizedGoal(text=sketch.goal, steps=DETOUR_STEPS)
    return (main, side_goal(sketch.side_goal, 1, sketch.prize)) if sketch.side_goal else (main,)
