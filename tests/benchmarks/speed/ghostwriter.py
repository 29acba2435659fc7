"""Replies of the right length and shape, cut from a scenario's own sentences, for seeding and simulation."""

import random
import re

from bot.game.rules.offers import OFFERED
from bot.game.settings import REPLY_WORDS
from bot.library.catalog import Catalog
from bot.narrator.text import sentences
from tests.scripted_server import is_check, is_ruling

_VERBS = ("Search", "Climb past", "Call out to", "Creep towards", "Run at", "Ask about", "Break open", "Watch")
_SKILLS = ("thought", "talk", "stealth", "force")
_TALK_WORDS = 30
_SUMMARY_WORDS = {"CHAPTER": 50, "STORY": 180, "PEOPLE": 30, "THREADS": 20}


def kind_of(body):
    first, last = (body["messages"][at]["content"] for at in (0, -1))
    if not body.get("stream"):
        return "reading ahead"
    if is_ruling(body):
        return "ruling"
    if first.startswith("You play "):
        return "talk"
    if "[ACTIONS]" in body.get("grammar", "") or is_check(body):
        return "blocks"
    if "plan ahead" in last:
        return "next scene"
    return "summary" if "Pause the story" in last or "[CHAPTER]" in last else "scene"


def adventures(empty_folder):
    """The bundled scenarios that have heroes and dice."""
    return [scenario for _, scenario in sorted(Catalog(empty_folder).scenarios().items()) if scenario.dice]


def action(luck, text):
    return f"{luck.choice(_VERBS)} {luck.choice(re.findall(r' (the [a-z]+ [a-z]+ [a-z]{4,})', text))}"


def material(scenario):
    twists = (twist.text for scene in scenario.scenes for twist in scene.twists)
    return " ".join([scenario.opening, *(scene.setting or "" for scene in scenario.scenes), *twists])


class Ghostwriter:
    def __init__(self, scenarios, reply):
        self._material = {scenario.system_prompt[:60]: material(scenario) for scenario in scenarios}
        self._words = REPLY_WORDS[reply]
        self._luck = random.Random(1)

    def __call__(self, body):
        messages, grammar = body["messages"], body.get("grammar", "")
        checked = "".join(f"{end} paragraph: story\n" for end in ("first", "last") if f"{end} paragraph" in grammar)
        if is_check(body):
            return checked
        if is_ruling(body):
            goal = re.findall(r"^- ([^(\n]+)", messages[-1]["content"], re.M)[0].strip()
            return f"Means: thought\nPurpose: {goal} | risky"
        told = " ".join(m["content"].partition("[STATS]")[0] for m in messages if m["role"] == "assistant")
        if (kind := kind_of(body)) == "talk":
            return f"{self.passage(' '.join(self._material.values()), _TALK_WORDS)} [unmoved]"
        if kind == "next scene":
            labels = re.findall(r"^([A-Z][a-z ]+): \(", messages[-1]["content"], re.M)
            lines = {"Found": self.passage(told, 25), "Person": "Old Tam, who keeps the gate", "Prize": "tin cup"}
            text = " ".join(self._material.values())
            return "\n".join(f"{label}: {lines.get(label) or action(self._luck, text)}" for label in labels)
        if kind == "summary":
            parts = [f"[{n}]\n{self.passage(told, size)}" for n, size in _SUMMARY_WORDS.items() if n in grammar]
            return "\n".join(parts) or self.passage(told, _SUMMARY_WORDS["STORY"])
        text = next(text for start, text in self._material.items() if start in messages[0]["content"])
        if kind == "blocks":
            # The grammar has the model write each option's lead, too.
            leads = messages[-1]["content"].rpartition("Finish each line")[2].splitlines()[1:]
            return "\n".join([f"{checked}[STATS]\n[ACTIONS]", *(self._option(lead, text) for lead in leads)])
        return self.scene(text) if "[STATS]" in messages[0]["content"] else self.passage(text, self._words)

    def _option(self, lead, text):
        skill = "" if "(by " in lead else f" ({self._luck.choice(_SKILLS)})"
        return lead if lead.startswith("Goal: ") else f"{lead} {action(self._luck, text)}{skill}"

    def scene(self, text):
        actions = (self._option(f"{number}.", text) for number in range(1, OFFERED + 1))
        return "\n".join([self.passage(text, self._words), "[STATS]\ngained: none\nlost: none", "[ACTIONS]", *actions])

    def passage(self, text, words):
        stock, chosen = [line for line in sentences(text) if "[" not in line], []
        while len(" ".join(chosen).split()) < words - 7:
            chosen.append(self._luck.choice(stock))
        return " ".join(chosen)
