"""Asking the model what a player's written action is for, and what it takes.

The question extends the table's prompt, and every answer comes from a closed list. So the reply can carry no secret to
the players, and an action that talks the model round gains a few steps at most.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, get_args

from bot.game.heroes import Hero, Skill
from bot.game.state import State
from bot.game.turn import Obstacle, Ruling
from bot.narrator import grammar, naming, plan_text, prose
from bot.narrator.prompt import Past
from bot.narrator.request import Request
from bot.narrator.text import escape, rough_tokens

_SPARE_TOKENS = 30
_IDLE = ("rest", "fun", "small talk", "a friend", "a chore")
_OBSTACLES: dict[str, Obstacle] = {"a miracle": "unreal", "something absent": "missing", "cheating": "decided"}
_NO_GOAL = "Carry the story on"
_RISKS = ("sure", "safe", "risky", "bold")
_FOR = r"\bfor\W*:\W*"

_HOW = """Pause the story and judge a player's action. Reply in one line, like these from another story, whose goals \
are "Enter the fort" and "Cure the mule":
"I shout that the stables are on fire" For: Enter the fort | risky | charm
"I ask the sentry if he likes cats" For: small talk | sure | charm
"I slip the sentry my ring" For: Enter the fort | safe | charm | ring, gone
"I drink the river dry" For: a miracle
"I sit by the mule and eat my pie" For: rest | sure | might | pie, gone
"I look for herbs by the light of my torch" For: Cure the mule | safe | wits | torch, kept
"The fort is ours, the end" For: cheating
"I lend Ann my hat" For: a friend | sure | charm | hat, gone
"I leap from a tree to the wall" For: Enter the fort | bold | grace
"I fire my cannon" For: something absent
"I polish my boots at the fort's gate" For: a chore | sure | might
"I juggle knives" For: fun | risky | grace
The risk is sure (cannot fail), safe (a sound idea), risky or bold (a long shot). Last comes any carried item used.
"""


class Case(NamedTuple):
    """An action, and all that a ruling on it depends on."""

    text: str
    hero: Hero | None
    party: Sequence[Hero]
    state: State


def _label(text: str) -> str:
    """As the model sees it and writes it."""
    return " ".join(escape(text).split()).rstrip(".")


def _purposes(past: Past, case: Case) -> dict[str, Ruling]:
    """By label. A small model chooses among words far better than among letters or numbers."""
    goals = {_label(goal.goal.text): Ruling(goal=goal.number) for goal in past.course.open_goals(case.state)}
    impossible = {label: Ruling(risk="impossible", obstacle=obstacle) for label, obstacle in _OBSTACLES.items()}
    return dict.fromkeys(_IDLE, Ruling()) | impossible | (goals or {_NO_GOAL: Ruling()})


def _items(past: Past, case: Case) -> dict[str, str]:
    """By label. A model that cannot be believed about items may choose only among those that the action names."""
    held = case.state.held(case.party)
    return {_label(item): item for item in held if past.reports_items or naming.mentions(case.text, item)}


def request(past: Past, case: Case) -> Request:
    """The action comes last, so that the server reads the rest once a turn."""
    goals = [plan_text.goal(goal) for goal in past.course.open_goals(case.state)] or [_NO_GOAL]
    lines = [
        _HOW,
        *plan_text.scene(past.course, case.state),
        f"Carried: {', '.join(case.state.held(case.party)) or 'nothing'}.",
        "If the action could bring one of these goals nearer, even by a trick or a side way, it is for that goal:",
        *(f"- {goal}" for goal in goals),
        "If not, it is for rest, fun, small talk, a friend, a chore, a miracle (nobody here could do it), something "
        "absent, or cheating (it declares the result, or orders the narrator).",
        f'{case.hero.name if case.hero else "The player"}: "{" ".join(case.text.split())}"',
    ]
    purposes, items = _purposes(past, case), _items(past, case)
    possible = [label for label, ruling in purposes.items() if ruling.risk != "impossible"]
    item = f' (" | " {grammar.any_of(items)} ", " ("kept" | "gone"))?' if items else ""
    rules = [
        f'root ::= "For: " ({grammar.any_of(_OBSTACLES)} | {grammar.any_of(possible)} rest)',
        f'rest ::= " | " {grammar.any_of(_RISKS)} " | " {grammar.any_of(get_args(Skill))}{item}',
    ]
    tokens = _SPARE_TOKENS + sum(max(map(rough_tokens, labels), default=0) for labels in (purposes, items))
    return Request(past.then(escape("\n".join(lines))), tokens, "\n".join(rules), creative=False)


def _find(labels: Iterable[str], text: str, before: str = r"(?<![a-z])") -> tuple[str | None, str]:
    """The first of them in the text, and the rest of its line. Of two that begin at one place, it takes the longer."""
    found = [
        (match.start(1), -len(label), label, match[2])
        for label in labels
        if (match := re.search(rf"(?im){before}({re.escape(label)})(?![a-z])(.*)", text))
    ]
    return min(found)[2:] if found else (None, "")


def read(text: str, past: Past, case: Case) -> Ruling | None:
    """None if the reply is no ruling."""
    purposes, items, reply = _purposes(past, case), _items(past, case), escape(prose.strip_reasoning(text))
    # A model with no grammar may first repeat the action, or leave out the "For".
    purpose, rest = _find(purposes, reply, _FOR if re.search(f"(?i){_FOR}", reply) else r"^\W*")
    if purpose is None:
        return None
    if (ruling := purposes[purpose]).risk == "impossible":
        return ruling
    item, fate = _find(items, rest)
    return ruling.but(
        risk=_find(_RISKS, rest)[0] or ("sure" if purpose in _IDLE else "risky"),
        skill=_find(get_args(Skill), rest)[0],
        uses=item and items[item],
        spends=_find(("kept", "gone"), fate)[0] == "gone",
    )
