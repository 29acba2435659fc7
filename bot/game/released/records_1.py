"""Turns and games as database 2 and save 1 hold them, from before goals, rulings and effects.

These work on plain JSON and leave checking to the models. A save is a stranger's file, so a record of the wrong shape
raises one of `MALFORMED`.
"""

from typing import Any

from bot.game.rules.goals import Course
from bot.game.scenario import CONTROLS

Json = dict[str, Any]
MALFORMED = (AttributeError, LookupError, TypeError, ValueError, OverflowError)


def game(old: Json, course: Course) -> Json:
    new = dict(old)
    if ballot := old.get("ballot"):
        new["ballot"] = ballot | {"options": [_option(option) for option in ballot["options"]]}
    if telling := old.get("telling"):
        new["telling"] = telling | {"plan": _plan(telling["plan"], course)}
    return new


def turn(old: Json, course: Course) -> Json:
    claims = old.get("claims", {})
    effects = [
        *({"meter": name, "by": change} for name, change in claims.get("meters", {}).items()),
        *({"move": place} for place in [claims.get("location")] if place),
        *({"gain": item} for item in claims.get("gained", ())),
        *({"lose": item} for item in claims.get("lost", ())),
        *({"flag": name} for name, on in claims.get("flags", {}).items() if on),
    ]
    return old | {"plan": _plan(old["plan"], course), "claims": effects, "state": _state(old["state"], course)}


def _plan(old: Json, course: Course) -> Json:
    new = {name: value for name, value in old.items() if name != "new_beat"}
    acts = [_act(act) for act in old.get("acts", ())]
    return new | {"acts": acts, "state": _state(old["state"], course), "new_scene": old.get("new_beat", False)}


def _act(old: Json) -> Json:
    new = {name: value for name, value in old.items() if name != "harm"}
    effects = [{"harm": old["harm"], "hero": old.get("hero")}] if old.get("harm") else []
    return new | {"option": _option(old["option"]), "effects": effects}


def _option(old: Json) -> Json:
    """Every action used to count toward the plot."""
    new = {name: value for name, value in old.items() if name not in ("place", "risk", "skill")}
    goal = 1 if old.get("kind", "story") in ("story", "written") else None
    if control := old.get("control"):
        gives_up = any(each.gives_up and each.instruction == control["instruction"] for each in CONTROLS)
        new["control"] = control | {"gives_up": gives_up}
    return new | {
        "id": old["place"],
        "ruling": {"goal": goal, "risk": old.get("risk") or "sure", "skill": old.get("skill")},
    }


def _state(old: Json, course: Course) -> Json:
    """Beats shared progress equally, so progress says how far the party was through its scene."""
    scenario, scene, progress = course.scenario, old.get("beat", 0), old.get("progress", 0)
    if not 0 <= scene < len(scenario.plot):
        raise ValueError("no such beat")
    steps = course.steps_of(scenario.plot[scene].goals[0])
    done = max(0, min(steps - 1, int((progress / 100 * len(scenario.plot) - scene) * steps)))
    told = min(old.get("twists_told", 0), len(scenario.plot[scene].twists))
    new = {name: value for name, value in old.items() if name != "beat"}
    return new | {"scene": scene, "steps": {"1": done} if done else {}, "twists_told": list(range(told))}
