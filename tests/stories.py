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
    flags=[{"name": "king_awake", "meaning": "The king has woken.", "claimed_from": 1}],
    heroes=[
        {"name": "Hedda", "role": "Rower", "skill": "might", "belongings": ["boat hook"]},
        {"name": "Oswin", "role": "Scholar", "skill": "wits"},
        {"name": "Tamsin", "role": "Climber", "skill": "grace"},
    ],
    scenes=[
        {"goals": [{"text": "Get down the stair."}], "twists": ["A bell tolls under the water."]},
        {
            "goals": [{"text": "Find the crown."}],
            "location": "The vault",
            "setting": "The vault hides a sleeping serpent.",
        },
    ],
    lore=[
        {"keys": ["altar"], "text": "The altar is hollow."},
        {"keys": ["carvings", "altar"], "text": "The serpent fears music.", "from_scene": 2},
    ],
)
CARD = Scenario(
    title="Mirela",
    system_prompt="Mirela keeps the inn at the pass. Her brother Robin is missing.",
    opening="Mirela bars the door behind you. Her brother went up to the mine three days ago, and has not come back.",
)
HEIST = Scenario(
    title="The Heist",
    system_prompt="A museum at night.",
    opening="The porter looks up from his paper.",
    dice=True,
    clock="alarm",
    length="short",
    inventory=["meat pie", "four coins", "crowbar"],
    choices=[
        {"text": "Chat to the porter", "risk": "safe", "skill": "charm"},
        {"text": "Force the door", "risk": "bold", "skill": "might", "uses": "crowbar"},
        {"text": "Read the visitors' book", "risk": "safe", "skill": "wits", "goal": 3},
        {"text": "Find the drain", "skill": "grace", "goal": 2},
    ],
    meters=[{"name": "suspicion", "start": 20, "good": "low", "step": 10, "social": True}],
    flags=[{"name": name} for name in ("book_read", "curator_did_it", "porter_did_it", "accused_curator")],
    secrets=["curator_did_it", "porter_did_it"],
    heroes=CRYPT.heroes,
    scenes=[
        {
            "location": "The lobby",
            "people": [{"name": "Mr Pym", "about": "The porter."}],
            "truth": ["The porter has had no supper."],
            "twists": [f"Clock {n} strikes." for n in range(1, 9)],
            "goals": [
                {
                    "text": "Get past the porter",
                    "next": "gallery",
                    "reward": [{"gain": "brass key"}],
                    "ways": [{"text": "Give him the pie", "uses": "meat pie", "spends": True}],
                },
                {"text": "Get in by the drain", "next": "cellar", "ways": [{"text": "Swim", "keys": ["swim"]}]},
                {
                    "text": "Learn who came last",
                    "side": True,
                    "steps": 1,
                    "reward": [
                        {"flag": "book_read"},
                        {"clue": "The curator never signed out.", "when": {"curator_did_it": True}},
                        {"clue": "A page is torn out.", "when": {"porter_did_it": True}},
                    ],
                },
            ],
        },
        {"name": "cellar", "location": "The cellar", "goals": [{"text": "Find the stairs", "next": "office"}]},
        {
            "name": "gallery",
            "location": "The gallery",
            "required": True,
            "goals": [
                {"text": "Get past the dog", "moves": [{"text": "The dog bites.", "effects": [{"harm": 20}]}]},
            ],
        },
        {
            "name": "office",
            "location": "The office",
            "goals": [
                {
                    "text": "Accuse the curator",
                    "steps": 1,
                    "reward": [{"flag": "accused_curator"}],
                    "ways": [{"text": "Name the curator", "shown": True}],
                },
                {"text": "Accuse the porter", "steps": 1, "ways": [{"text": "Name the porter", "shown": True}]},
            ],
        },
    ],
    endings=[
        {
            "title": "Caught" if accused == guilty else "The Wrong One",
            "outcome": "win" if accused == guilty else "loss",
            "finale": "The police arrive.",
            "epilogue": f"It was the {'curator' if guilty else 'porter'}.",
            "at_least": {"progress": 100},
            "flags": {"accused_curator": accused, "curator_did_it": guilty},
        }
        for accused in (True, False)
        for guilty in (True, False)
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


def sketcher():
    """A `sketch` for the scripted server. It fills in every line, and each answer is different."""
    numbers = itertools.count(1)

    def answer(body):
        n = next(numbers)
        return (
            f"Aim: Bring her brother home\nPlace: Shaft {n}\nFound: A fall of rock blocks shaft {n}.\n"
            f"Person: Miner {n}, who saw him last\nMain goal: Clear rockfall {n}.\nSide goal: Free the pit pony\n"
            f"Prize: pick\nCareful action: Study the map\nSpoken action: Ask Mirela who went with him\n"
            "Deft action: Slip out to the stable\nDaring action: Break open his chest"
        )

    return answer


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


LAIR = Scenario.model_validate(
    CRYPT.model_dump()
    | {
        "location": None,
        "meters": [{"name": "goodwill", "start": 50, "good": "high", "step": 10, "social": True}],
        "gear": [{"item": "spear", "does": "weapon"}, {"item": "mail", "does": "armour"}],
        "scenes": [
            {
                "location": "The market",
                "people": [
                    {
                        "name": "Pottle",
                        "has": ["biscuit"],
                        "pronouns": "she/her",
                        "voice": "Sharp",
                        "wants": "Her trough back",
                        "hides": "Pottle saw the child float away.",
                    },
                    {"name": "Crake"},
                ],
                "goals": [
                    {"text": "Find the way down", "obstacles": ["A locked door"]},
                    {"text": "Hear the baker out", "side": True, "who": "Pottle", "obstacles": ["Her temper"]},
                ],
            },
            {
                "location": "The lair",
                "people": [{"name": "Eel", "has": ["spear"]}, {"name": "Crab"}],
                "goals": [
                    {
                        "text": "Get past the eel",
                        "obstacles": ["The eel"],
                        "foes": ["Eel", "Crab"],
                        "moves": [
                            {"text": "Its jaws close.", "effects": [{"harm": 24}]},
                            {"text": "It circles.", "effects": [{"time": 0.5}]},
                        ],
                        "ways": [{"text": "Sing it to sleep", "keys": ["sing"], "obstacle": 1}],
                    }
                ],
            },
            {"location": "The hall", "goals": [{"text": "Take the crown", "obstacles": ["A long stair"]}]},
        ],
    }
)

BARROW = """# The Barrow

## Background
The old king is cursed.

## 1. Porch
> Cold air breathes from the hill.

Bats roost overhead. A door leads to room 2.

## 2. Hall
> Pillars march into the dark.

Two skeletons stand guard. A silver cup lies under a slab. A secret door opens on area 3. Stairs go down to 4.

## 3. Vault
A pit opens under whoever walks in.

## 4. Tomb
The king sits here.
"""
