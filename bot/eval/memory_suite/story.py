"""The suite's fixed stories: planted facts, buried in filler that reuses their people, places and words."""

import random
import re
from collections import defaultdict
from importlib import resources
from typing import Literal

from bot.game.base import Frozen
from bot.game.course.course import first_state
from bot.game.scenario import Choice, Scenario
from bot.game.turn import Act, Option, Plan, Turn

Wording = Literal["direct", "paraphrased", "action"]

PLANTED_BY = 25
"""The last turn that plants a fact. Distances are counted from here."""
_SENTENCES = 3
# Each decoy is told once in every stretch of this many turns.
_DECOY_EVERY = 100
_FILES = resources.files(__package__) / "stories"


class Planted(Frozen):
    kind: Literal["name", "promise", "hiding", "changed"]
    was: str = ""
    """What the story said before the fact changed."""
    stale: str = ""
    told: str
    answer: str
    """A pattern that nothing else in the story matches."""
    direct: str
    paraphrased: str
    action: str
    """A move in the game that needs the fact."""
    decoys: tuple[str, ...]

    def is_in(self, text: str) -> bool:
        return _has(self.answer, text)

    def is_answered_by(self, text: str) -> bool:
        return self.is_in(text) and not (self.stale and _has(self.stale, text))


def _has(pattern: str, text: str) -> bool:
    return re.search(rf"\b(?:{pattern})s?\b", text, re.I) is not None


class _Filler(Frozen):
    actions: tuple[str, ...]
    sentences: tuple[str, ...]


class Story(Frozen):
    title: str
    held_out: bool
    """Kept for the report: nothing is tuned on it."""
    system_prompt: str
    opening: str
    slots: dict[str, tuple[str, ...]]
    facts: tuple[Planted, ...]

    @property
    def scenario(self) -> Scenario:
        choices = (Choice(text="Look around"), Choice(text="Find a bed for the night"))
        return Scenario(title=self.title, system_prompt=self.system_prompt, opening=self.opening, choices=choices)

    def turns(self, last: int) -> list[Turn]:
        """The turns from the opening to turn `last`. A longer telling begins with the shorter one."""
        filler = _Filler.model_validate_json((_FILES / "filler.json").read_bytes())
        chance, state, extras = random.Random(self.title), first_state(self.scenario, ""), self._extras(last)

        def fill(template: str) -> str:
            slots = {slot: chance.choice(values) for slot, values in self.slots.items()}
            text = template.format_map(slots | {"sound": slots["sound"].lower()})
            return text[0].upper() + text[1:]

        plan, choices = Plan(state=state), self.scenario.choices
        turns = [Turn(id=1, parent=None, number=0, plan=plan, narration=self.opening, choices=choices, state=state)]
        for number in range(1, last + 1):
            told = [*extras[number], *chance.sample(filler.sentences, max(1, _SENTENCES - len(extras[number])))]
            chance.shuffle(told)
            turns.append(
                turns[0].but(
                    id=number + 1,
                    parent=number,
                    number=number,
                    plan=doing(chance.choice(turns[-1].choices).text, turns[-1]),
                    narration=" ".join(map(fill, told)),
                    choices=tuple(Choice(text=fill(action)) for action in chance.sample(filler.actions, 2)),
                )
            )
        return turns

    def _extras(self, last: int) -> dict[int, list[str]]:
        """The facts and their decoys, by turn."""
        extras, chance = defaultdict(list), random.Random(self.opening)
        planted = [*(fact.was for fact in self.facts if fact.was), *(fact.told for fact in self.facts)]
        for place, text in enumerate(planted, 1):
            extras[place * PLANTED_BY // len(planted)].append(text)
        for start in range(0, last, _DECOY_EVERY):
            for decoy in (decoy for fact in self.facts for decoy in fact.decoys):
                extras[start + chance.randint(1, _DECOY_EVERY)].append(decoy)
        return extras


def doing(action: str, head: Turn) -> Plan:
    return Plan(acts=(Act(option=Option(id="1", text=action)),), state=head.state)


def stories() -> dict[str, Story]:
    files = sorted((file for file in _FILES.iterdir() if file.name != "filler.json"), key=lambda file: file.name)
    return {file.name.removesuffix(".json"): Story.model_validate_json(file.read_bytes()) for file in files}
