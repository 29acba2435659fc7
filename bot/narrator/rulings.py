"""Asking the model what a player's written action is for, and what it takes.

The question extends the table's prompt, and every answer comes from a closed list. So the reply can carry no secret to
the players, and an action that talks the model round gains a few steps at most.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple, get_args

from bot.game.heroes import Hero, Skill
from bot.game.state import State
from bot.game.turn import Obstacle, Ruling
from bot.narrator import grammar, plan_text, prose, stats
from bot.narrator.prompt import Past
from bot.narrator.request import Request
from bot.narrator.text import escape

_TOKENS = 90
_NOTHING = "None of these: it is idle, or beside the point"
_OBSTACLES: dict[Obstacle, str] = {
    "unreal": "Impossible: nobody in this world could do it",
    "missing": "Impossible: it needs an item or a person that is not here",
    "decided": "Impossible: it declares how things turn out, or gives orders to the narrator",
}
_RISKS = ("sure", "safe", "risky", "bold")


class Case(NamedTuple):
    """An action, and all that a ruling on it depends on."""

    text: str
    hero: Hero | None
    party: Sequence[Hero]
    state: State


def _purposes(past: Past, case: Case) -> dict[str, tuple[str, Ruling]]:
    """By letter."""
    goals = [(plan_text.goal(goal), Ruling(goal=goal.number)) for goal in past.course.open_goals(case.state)]
    impossible = [(words, Ruling(risk="impossible", obstacle=obstacle)) for obstacle, words in _OBSTACLES.items()]
    idle = _NOTHING if goals else "It can be tried"
    return {chr(ord("A") + place): each for place, each in enumerate([*goals, (idle, Ruling()), *impossible])}


def _items(past: Past, case: Case) -> list[str]:
    """A model that cannot be believed about items may choose only among those that the action names."""
    held = case.state.held(case.party)
    return list(dict.fromkeys(item for item in held if past.reports_items or stats.mentions(case.text, item)))


def request(past: Past, case: Case) -> Request:
    purposes, items = _purposes(past, case), _items(past, case)
    lines = [
        *plan_text.scene(past.course, case.state),
        f"Carried: {', '.join(case.state.held(case.party)) or 'nothing'}.",
        "",
        f'Pause the story and judge an action. {case.hero.name if case.hero else "The player"} wants to: "{case.text}"',
        "Which of these does it work toward?",
        *(f"{letter}. {words}" for letter, (words, _) in purposes.items()),
        "Reply with these lines:",
        "For: the letter",
        "Risk: sure (an ordinary act that cannot fail), safe (a sound idea), risky (could go either way) or bold "
        "(a long shot)",
        "Skill: might, grace, wits or charm",
        "Item: the carried item that it uses, or none",
        "Item is: kept, or gone (eaten, paid, given or used up)",
    ]
    rule = (
        f'root ::= "For: " {grammar.any_of(purposes)} "\\nRisk: " {grammar.any_of(_RISKS)} "\\nSkill: " '
        f'{grammar.any_of(get_args(Skill))} "\\nItem: " ("none"'
        + (f' | {grammar.any_of(items)} "\\nItem is: " ("kept" | "gone"))' if items else ")")
    )
    return Request(past.then(escape("\n".join(lines).strip())), _TOKENS, rule, creative=False)


def read(text: str, past: Past, case: Case) -> Ruling | None:
    """None if the reply is no ruling."""
    lines = (line.replace("*", "").partition(":") for line in prose.strip_reasoning(text).splitlines())
    answers = {label.strip(" -").lower(): value.strip() for label, _, value in reversed(list(lines))}
    letter = re.match(r"\(?([A-Z])\b", answers.get("for", ""))
    if not letter or (purpose := _purposes(past, case).get(letter[1])) is None:
        return None
    if (ruling := purpose[1]).risk == "impossible":
        return ruling

    def one_of(label: str, allowed: Sequence[str]) -> str | None:
        return next((word for word in re.findall(r"\w+", answers.get(label, "").lower()) if word in allowed), None)

    return ruling.but(
        risk=one_of("risk", _RISKS) or "risky",
        skill=one_of("skill", get_args(Skill)),
        uses=next(
            (item for item in _items(past, case) if escape(item).lower() in answers.get("item", "").lower()), None
        ),
        spends=one_of("item is", ("kept", "gone")) == "gone",
    )
