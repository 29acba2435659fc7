"""Actions that are for no goal and still change the world: going, taking, trading, stealing and destroying."""

from collections.abc import Sequence

from bot.game import matching
from bot.game.course import presence
from bot.game.course.course import Course, plot_items
from bot.game.scenario import Scenario
from bot.game.story.effects import Depart, Effect, Gain, Go, Kill, Regard, Ruin, Take
from bot.game.story.items import Item
from bot.game.story.state import State
from bot.game.story.world import MAX_PURSUITS, Place
from bot.game.turn import ActionKind, Ruling

ERRANDS: frozenset[ActionKind] = frozenset(("go", "take", "drop", "buy"))
"""The kinds that cannot fail, and are quick."""
_AT_SOMEONE = ("buy", "steal", "hurt", "kill")


def lies_ahead(scenario: Scenario, state: State, place: str) -> bool:
    """Whether a place is a later scene's, so that the goals bar the way to it."""
    later = (each.location for each in scenario.plot[state.scene + 1 :] if each.location and not state.finished)
    return state.place(place) is None and any(matching.meant(place, [name], lambda it: [it]) for name in later)


def fitted(course: Course, state: State, ruling: Ruling) -> Ruling | None:
    """A ruling held to what is here, with the risk that its kind has. None if what it is about is not here."""
    if ruling.kind in ("attempt", "ask"):
        return ruling
    state = presence.introduced(course, state)
    who = next((each for each in presence.present(course, state) if each.goes_by(ruling.who or "")), None)
    if who is None and (ruling.who or ruling.kind in _AT_SOMEONE):
        return None
    if ruling.kind == "go" and ruling.place and lies_ahead(course.scenario, state, ruling.place):
        return _as_an_attempt(course, state, ruling, None)
    if ruling.wants and not any(map(ruling.wants.is_like, who.has if who else state.things)):
        if any(matching.touches(ruling.wants.name, item.name) for item in plot_items(course.scenario)):
            return _as_an_attempt(course, state, ruling, ruling.wants)
        # Only the narrator and the author put more than one of a thing in the world.
        ruling = ruling.but(wants=Item(name=ruling.wants.name))
    is_idle = {
        "go": Place.id_of(ruling.place) == Place.id_of(state.location),
        "pursue": len(state.pursuits) >= MAX_PURSUITS,
        "ruin": state.here is None or state.here.ruined,
    }
    if is_idle.get(ruling.kind):
        return Ruling()
    if ruling.kind in ERRANDS or ruling.kind == "pursue":
        return ruling.but(goal=None, risk="sure", skill=None)
    if ruling.overruled_by:
        return ruling
    risk, skill = ("bold", "might") if ruling.kind in ("kill", "ruin") else ("risky", "might")
    skill = ruling.skill or ("grace" if ruling.kind == "steal" else skill)
    return ruling.but(goal=None, risk=risk, skill=skill, place=state.location if ruling.kind == "ruin" else None)


def _as_an_attempt(course: Course, state: State, ruling: Ruling, prize: Item | None) -> Ruling | None:
    """What the plot keeps back is had only through a goal: the one that gives it, or the one that leads there."""
    for each in course.goals_here(state):
        gains = (effect.gain.name for effect in each.goal.reward if isinstance(effect, Gain))
        if any(matching.touches(prize.name, name) for name in gains) if prize else not each.goal.side:
            return None if each.goal.is_a_decision else Ruling(goal=each.number, risk="bold", skill=ruling.skill)
    return None


def effects_of(course: Course, ruling: Ruling) -> list[Effect]:
    """What an action does if it works, besides what it spends."""
    who = ruling.who or ""
    match ruling.kind:
        case "go" if ruling.place:
            return [Go(go=ruling.place)]
        case "take" | "buy" | "steal" if ruling.wants:
            return [Take(take=ruling.wants, owner=ruling.who)]
        case "hurt":
            return [Regard(regard=who, by=-4)]
        case "kill":
            # In a story for all ages they are only driven off.
            return (
                [Regard(regard=who, by=-4), Depart(depart=who)]
                if course.settings.rating == "family"
                else [Kill(kill=who)]
            )
        case "ruin" if ruling.place:
            return [Ruin(ruin=ruling.place)]
    return []


def effects_of_failing(ruling: Ruling) -> list[Effect]:
    """Whoever catches a hero at it does not forget."""
    return [Regard(regard=ruling.who, by=-2)] if ruling.who and ruling.kind in ("steal", "hurt", "kill") else []


def broken(course: Course, before: State, happened: Sequence[Effect]) -> str | None:
    """What has just been destroyed that the scene's goals may rest on: its place, or one of its people."""
    if before.site or (goal := course.leading_goal(before)) is None or goal.goal.is_a_decision:
        return None
    people = {each.name for each in course.scene(before).people}
    lost = (each for each in happened if isinstance(each, Ruin) or (isinstance(each, Kill) and each.kill in people))
    return next((each.caption for each in lost), None)
