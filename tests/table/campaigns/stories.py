"""A first adventure of two turns, and a model that can write its sequels."""

import itertools

from bot.game.scenario import Scenario
from tests.library.outline import ANSWERS, filling_in
from tests.stories import CRYPT, narrator

FERRY = Scenario(
    title="The Ferry",
    description="A river to cross by night.",
    system_prompt="HIDDEN: the river is a god.",
    opening="Odile waits by her boat. She buried the tin whistle under the willow.",
    dice=True,
    length="short",
    inventory=["rope"],
    choices=[{"text": "Pay Odile", "risk": "sure"}, {"text": "Sink the boat", "risk": "sure", "goal": 2}],
    heroes=CRYPT.heroes,
    flags=[{"name": "sunk"}],
    scenes=[
        {
            "location": "The bank",
            "truth": ["HIDDEN: the boat leaks."],
            "people": [{"name": "Odile", "about": "A ferrywoman.", "knows": "HIDDEN: she is a ghost."}],
            "goals": [
                {"text": "Get aboard", "steps": 1, "reward": [{"gain": "silver bell"}, {"regard": "Odile", "by": 2}]},
                {
                    "text": "Stop the crossing",
                    "steps": 1,
                    "reward": [{"flag": "sunk"}, {"harm": 100}, {"regard": "Odile", "by": -2}],
                },
            ],
        },
        {
            "location": "The far bank",
            "required": True,
            "goals": [{"text": "Land", "steps": 1, "ways": [{"text": "Step ashore", "shown": True}]}],
        },
    ],
    endings=[
        {"title": "Drowned", "outcome": "loss", "finale": "HIDDEN: they sink.", "flags": {"sunk": True}},
        {"title": "Across", "outcome": "win", "finale": "HIDDEN: they land.", "at_least": {"progress": 100}},
    ],
)
HOOKS = {
    "Aftermath": "The river floods the valley.",
    "Visitor": "Odile asks for help at the lighthouse.",
    "Loose end": "A bishop wants his bell back.",
}


def campaign_model():
    """An `answer` for the scripted server. Each sequel has a title and people of its own."""
    sequels, tell, answers = itertools.count(2), narrator(), ANSWERS | HOOKS

    def answer(body):
        if "\nTitle: (" in body["messages"][-1]["content"]:
            number = next(sequels)
            answers["Title"] = f"The Dark Lamp {number}"
            answers.update({label: f"{ANSWERS[label]} {number}" for label in ANSWERS if label.endswith(" person")})
        return filling_in(answers, otherwise=tell)(body)

    return answer
