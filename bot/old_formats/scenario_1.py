"""From scenario format 1 to 2. Each beat of the plot becomes a scene with one main goal."""

from bot.old_formats import Json

MAX_BEATS = 20
MAX_FLAGS = 30
_MAX_SIDE_GOALS = 11
# The main goals share this many, so that a side goal costs a tenth of the game however few beats there are.
_STEPS_IN_ALL = 20
_MOVE_ON = "Close this scene and cut to the next place or moment that matters."


def scenario(old: Json) -> Json:
    beats, flags = old.get("beats", ()), old.get("flags", ())
    if len(beats) > MAX_BEATS or len(flags) > MAX_FLAGS:
        raise ValueError("too many beats or flags")
    earned = _earned(old) if beats else []
    side_goals = [(flag.get("from_beat", 1), _side_goal(flag)) for flag in earned]
    new = {name: value for name, value in old.items() if name != "beats"} | {
        "format": 2,
        "flags": [_flag(flag, earned) for flag in flags],
        "scenes": [_scene(beat, number, len(beats), side_goals) for number, beat in enumerate(beats, 1)],
        "lore": [_lore(entry) for entry in old.get("lore", ())],
    }
    if "controls" in old:
        new["controls"] = [control(each) for each in old["controls"]]
    if beats and not old.get("dice"):
        new["clock"] = _free_clock_name(old)
    return new


def control(old: Json) -> Json:
    """Format 1 knew the control that gives up a scene only by its words."""
    return old | {"gives_up": True} if old["instruction"] == _MOVE_ON else old


def _free_clock_name(old: Json) -> str:
    """Without dice there was no clock, so its name may be unfit or a meter's."""
    taken = {meter["name"].casefold() for meter in old.get("meters", ())}
    names = ("time", *(f"time {number}" for number in range(2, len(taken) + 2)))
    return next(name for name in names if name not in taken)


def _earned(old: Json) -> list[Json]:
    """Flags that only lead to victories become side goals. The rest stay with the narrator."""
    endings = old.get("endings", ())
    wanted = {(name, ending["outcome"]) for ending in endings for name, on in ending.get("flags", {}).items() if on}
    earned = [f for f in old.get("flags", ()) if (f["name"], "win") in wanted and (f["name"], "loss") not in wanted]
    return earned[:_MAX_SIDE_GOALS]


def _flag(old: Json, earned: list[Json]) -> Json:
    claimed_from = None if old in earned else old.get("from_beat", 1)
    return {"name": old["name"], "meaning": old["meaning"], "claimed_from": claimed_from}


def _lore(old: Json) -> Json:
    return {"from_scene" if name == "from_beat" else name: value for name, value in old.items()}


def _scene(beat: Json, number: int, beats: int, side_goals: list[tuple[int, Json]]) -> Json:
    main = {"text": beat["goal"], "steps": max(4, round(_STEPS_IN_ALL / beats))}
    return {
        "location": beat.get("location"),
        "setting": beat.get("scene"),
        "goals": [main, *(goal for from_beat, goal in side_goals if from_beat <= number)],
        "twists": [{"text": twist} for twist in beat.get("twists", ())],
    }


def _side_goal(flag: Json) -> Json:
    """A flag's meaning can give the plot away, so players see only its name."""
    name = flag["name"]
    return {
        "text": (name.replace("_", " ").strip() or name).capitalize(),
        "about": flag["meaning"],
        "steps": 2,
        "side": True,
        "when": {name: False},
        "reward": [{"flag": name}],
    }
