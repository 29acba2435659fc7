"""Who is in the scene, and whom the party has met."""

from bot.game.course.course import Course
from bot.game.plot import SceneCharacter
from bot.game.story.characters import Character
from bot.game.story.effects import Context, Meet
from bot.game.story.state import State


def written_into(course: Course, state: State) -> list[SceneCharacter]:
    return [each for each in course.scene(state).people if state.meets(each.when)]


def introduced(course: Course, state: State) -> State:
    """The state with the author's people for this scene among those met. Anyone on record here stays as they are."""
    for each in written_into(course, state):
        known = state.character(each.name)
        if (known is None or known.scene != state.scene) and (
            met := Meet(meet=each.name, about=each.about).apply(state, Context())
        ):
            state = met[0]
    return state


def present(course: Course, state: State) -> list[Character]:
    """One whom the author put here under a condition is gone once it no longer holds."""
    absent = {each.name for each in course.scene(state).people} - {each.name for each in written_into(course, state)}
    here = (each for each in introduced(course, state).characters if each.scene == state.scene and not each.gone)
    return [each for each in here if not any(map(each.goes_by, absent))]


def absent(course: Course, state: State) -> list[Character]:
    here = {each.id for each in present(course, state)}
    return [each for each in state.characters if each.id not in here]
