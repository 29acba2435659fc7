"""Replies of the right length and shape, cut from a scenario's own sentences, for seeding and simulation."""

import random
import re

from bot.game.settings import REPLY_WORDS
from bot.library.catalog import Catalog
from bot.narrator.parser import RISKS
from bot.narrator.text import sentences

_VERBS = ("Search", "Climb past", "Call out to", "Creep towards", "Run at", "Ask about", "Break open", "Watch")
_SKILLS = ("wits", "charm", "grace", "might")
_SUMMARY_WORDS = {"CHAPTER": 50, "STORY": 180, "PEOPLE": 30, "THREADS": 20}


def adventures(empty_folder):
    """The bundled scenarios that have heroes and dice."""
    return [scenario for _, scenario in sorted(Catalog(empty_folder).scenarios().items()) if scenario.dice]


def action(luck, text):
    return f"{luck.choice(_VERBS)} {luck.choice(re.findall(r' (the [a-z]+ [a-z]+ [a-z]{4,})', text))}"


def material(scenario):
    told = [scenario.opening, *(text for beat in scenario.beats for text in (beat.scene or "", *beat.twists))]
    return " ".join(told)


class Ghostwriter:
    def __init__(self, scenarios, reply):
        self._material = {scenario.system_prompt[:60]: material(scenario) for scenario in scenarios}
        self._words = REPLY_WORDS[reply]
        self._luck = random.Random(1)

    def __call__(self, body):
        messages = body["messages"]
        if "[ACTIONS]" not in body["grammar"]:
            told = " ".join(m["content"].partition("[STATS]")[0] for m in messages if m["role"] != "system")
            parts = [f"[{n}]\n{self.passage(told, size)}" for n, size in _SUMMARY_WORDS.items() if n in body["grammar"]]
            return "\n".join(parts) or self.passage(told, _SUMMARY_WORDS["STORY"])
        text = next(text for start, text in self._material.items() if start in messages[0]["content"])
        return self.scene(text)

    def scene(self, text):
        actions = (
            f"{number}. ({risk}, {self._luck.choice(_SKILLS)}) {action(self._luck, text)}"
            for number, risk in enumerate(RISKS, 1)
        )
        return "\n".join([self.passage(text, self._words), "[STATS]\ngained: none\nlost: none", "[ACTIONS]", *actions])

    def passage(self, text, words):
        stock, chosen = [line for line in sentences(text) if "[" not in line], []
        while len(" ".join(chosen).split()) < words - 7:
            chosen.append(self._luck.choice(stock))
        return " ".join(chosen)
