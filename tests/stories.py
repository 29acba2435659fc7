"""Small scenarios, and a narrator that needs no model."""

import itertools

from bot.game.scenario import Scenario

CLINIC = Scenario(
    title="First Day at the Clinic",
    system_prompt="You run a training exercise for a new receptionist.",
    opening="The phone rings while three people wait at the desk.",
    choices=["Answer the phone", "Greet the first visitor"],
    meters=[{"name": "trust", "start": 50}, {"name": "stress", "start": 10}],
)
CRYPT = Scenario(
    title="The Crypt",
    system_prompt="A crypt under the sea.",
    opening="The door grinds open, and the stair goes down into the dark.",
    dice=True,
    clock="tide",
    length="short",
    location="The stair",
    inventory=["storm lantern", "rope"],
    choices=[
        {"text": "Study the carvings", "risk": "safe", "skill": "wits"},
        {"text": "Wade into the water", "risk": "risky", "skill": "grace"},
        {"text": "Smash the altar", "risk": "bold", "skill": "might"},
    ],
    meters=[{"name": "nerve", "start": 50, "good": "high", "step": 10}],
    flags=[{"name": "king_awake", "meaning": "The king has woken.", "signs": ["king wakes"]}],
    heroes=[
        {"name": "Hedda", "role": "Rower", "skill": "might", "belongings": ["boat hook"]},
        {"name": "Oswin", "role": "Scholar", "skill": "wits"},
        {"name": "Tamsin", "role": "Climber", "skill": "grace"},
    ],
    beats=[
        {"goal": "Get down the stair.", "twists": ["A bell tolls under the water."]},
        {"goal": "Find the crown.", "location": "The vault", "scene": "The vault hides a sleeping serpent."},
    ],
    lore=[
        {"keys": ["altar"], "text": "The altar is hollow."},
        {"keys": ["carvings", "altar"], "text": "The serpent fears music.", "from_beat": 2},
    ],
)

_VERBS = ("Climb", "Search", "Question", "Follow", "Barricade", "Examine", "Unlock")
_THINGS = (
    "tower",
    "wreckage",
    "ferryman",
    "footprints",
    "gatehouse",
    "mural",
    "strongbox",
    "bridge",
    "chapel",
    "well",
    "orchard",
)
_TAGS = ("safe, wits", "safe, charm", "risky, grace", "risky, might", "bold, might")


def reply(story="The water rises, and the dark leans closer.", stats="", number=0):
    actions = (
        f"{n}. ({tag}) {_VERBS[(number * 5 + n) % 7]} the {_THINGS[(number * 5 + n) % 11]}"
        for n, tag in enumerate(_TAGS, 1)
    )
    return "\n".join(filter(None, [story, "[STATS]", stats, "[ACTIONS]", *actions]))


def is_summary(body):
    return "[CHAPTER]" in body["messages"][-1]["content"]


def narrator():
    """An `answer` for the scripted server: every scene is different, and summaries are believable."""
    numbers = itertools.count(1)

    def answer(body):
        number = next(numbers)
        if is_summary(body):
            gist = "The water rises in the scene, and the dark leans closer and closer."
            return f"[CHAPTER]\n{gist}\n[STORY]\nThe door grinds open. {gist}\n[PEOPLE]\n[THREADS]\n- The water rises"
        return reply(f"Scene {number}. The water rises, and the dark leans closer.", number=number)

    return answer
