"""Turns and games, from database 4 to 5 and from save 1 to 2. Risks become rulings, and claims become effects.

Each function takes the game's scenario after `scenario_1` has upgraded it.
"""

from bot.old_formats import Json, scenario_1

# How the release that brought goals sized them.
TURNS = {"short": 12, "medium": 30, "long": 100, "endless": 100}
_MAIN_SHARE = 0.72
_LONG_MAIN_SHARE = 0.9
_STEPS_A_ROLL = 1.6
_LONGEST_GOAL = 10
_CLIMAX = 8
_CLIMAX_WITHOUT_DICE = 5
_NO_PLOT: list[Json] = [{"goals": [{"steps": 4}]}]


def game(old: Json, scenario: Json) -> Json:
    new = dict(old)
    if ballot := old.get("ballot"):
        new["ballot"] = ballot | {"options": [_option(option) for option in ballot["options"]]}
    if telling := old.get("telling"):
        new["telling"] = telling | {"plan": _plan(telling["plan"], scenario, old["settings"])}
    return new


def turn(old: Json, scenario: Json, settings: Json) -> Json:
    claims = old.get("claims", {})
    effects = [
        *({"meter": name, "by": change} for name, change in claims.get("meters", {}).items()),
        *({"move": place} for place in [claims.get("location")] if place),
        *({"gain": item} for item in claims.get("gained", ())),
        *({"lose": item} for item in claims.get("lost", ())),
        *({"flag": name} for name, on in claims.get("flags", {}).items() if on),
    ]
    plan, state = _plan(old["plan"], scenario, settings), _state(old["state"], scenario, settings)
    return old | {"plan": plan, "claims": effects, "state": state}


def _plan(old: Json, scenario: Json, settings: Json) -> Json:
    new = {name: value for name, value in old.items() if name != "new_beat"}
    acts, state = [_act(act) for act in old.get("acts", ())], _state(old["state"], scenario, settings)
    return new | {"acts": acts, "state": state, "new_scene": old.get("new_beat", False)}


def _act(old: Json) -> Json:
    new = {name: value for name, value in old.items() if name != "harm"}
    effects = [{"harm": old["harm"], "hero": old.get("hero")}] if old.get("harm") else []
    return new | {"option": _option(old["option"]), "effects": effects}


def _option(old: Json) -> Json:
    """Every action used to count toward the plot."""
    new = {name: value for name, value in old.items() if name not in ("place", "risk", "skill")}
    goal = 1 if old.get("kind", "story") in ("story", "written") else None
    if control := old.get("control"):
        new["control"] = scenario_1.control(control)
    return new | {
        "id": old["place"],
        "ruling": {"goal": goal, "risk": old.get("risk") or "sure", "skill": old.get("skill")},
    }


def _state(old: Json, scenario: Json, settings: Json) -> Json:
    """Beats shared progress equally, so progress says how far the party was through its scene."""
    plot, scene, progress = scenario["scenes"] or _NO_PLOT, old.get("beat", 0), old.get("progress", 0)
    if not 0 <= scene < len(plot):
        raise ValueError("no such beat")
    steps = _steps_of_a_main_goal(plot, scenario.get("dice", False), settings.get("length", "medium"))
    done = max(0, min(steps - 1, int((progress / 100 * len(plot) - scene) * steps)))
    told = min(old.get("twists_told", 0), len(plot[scene].get("twists", ())))
    new = {name: value for name, value in old.items() if name != "beat"}
    return new | {"scene": scene, "steps": {"1": done} if done else {}, "twists_told": list(range(told))}


def _steps_of_a_main_goal(plot: list[Json], dice: bool, length: str) -> int:
    """Goals that were beats are all one size. Where they are too few to fill a game, detours fill the rest."""
    first, share = plot[0], _LONG_MAIN_SHARE if dice and length == "long" else _MAIN_SHARE
    steps = round(TURNS[length] * share * (_STEPS_A_ROLL if dice else 1) / len(plot))
    only_an_aim = len(plot) == len(first["goals"]) == 1 and not (first.get("location") or first.get("setting"))
    if only_an_aim or (steps > _LONGEST_GOAL and (len(plot) > 1 or length in ("medium", "long"))):
        steps = min(steps, _CLIMAX if dice else _CLIMAX_WITHOUT_DICE)
    return max(1, min(_LONGEST_GOAL, steps))
