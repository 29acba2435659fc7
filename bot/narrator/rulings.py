"""Asking the model what a player's written action is for, and what it takes.

The question extends the table's prompt, and every answer comes from a closed list. So the reply can carry no secret
to the players, and an action that talks the model round gains a few steps at most.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, get_args

from bot.game import matching, numerals
from bot.game.rules import offers
from bot.game.story.heroes import Hero, Skill
from bot.game.story.items import MAX_COUNT, Item, amount_in, labels, meant
from bot.game.story.state import State
from bot.game.turn import Objection, Option, Ruling
from bot.narrator import grammar, plan_text
from bot.narrator.past import Past
from bot.narrator.plan_text import MEANS
from bot.narrator.replies import prose
from bot.narrator.request import Request
from bot.narrator.text import escape, rough_tokens

_SPARE_TOKENS = 50
_EVERYDAY = "everyday things"
_OBSTACLES: dict[str, Objection] = {
    "impossible powers": "unreal",
    "a thing that is not here": "missing",
    "declaring the result": "decided",
}
_GIFT = "a gift to a friend"
_IDLE = ("small talk", "a rest", "a joke or a game", "food or drink", _GIFT, "something unrelated")
_GIVEN = "given to"
_NO_GOAL = "Carry the story on"
_RISKS = ("sure", "safe", "risky", "bold")
_BY = r"\bmeans\W*:\W*"
_FOR = r"\b(?:purpose|for)\W*:\W*"

# A small model picks well among things that an action might be, and badly between yes and no. Offered "nothing" beside
# the goals, it takes that for any oblique idea, and it never calls an action impossible unless asked how it is done.
_HOW = f"""Pause the story and judge a player's action in two lines.
Means: how they do it. One of: {", ".join([*MEANS, _EVERYDAY])}; or, only if nobody here could do \
it: {", ".join(_OBSTACLES)}.
Purpose: what they are after. One of the goals, if the action could bring it nearer, even by a trick. Otherwise one \
of: {", ".join(_IDLE)}. Then the risk: sure (cannot fail), safe (a sound idea), risky or bold (a long shot). Last \
comes any carried item that it uses, and how many go if the action says.
Examples from another story, whose goals are "Enter the fort" and "Cure the mule":
Action: "I tell the sentry that his house is on fire"
Means: talk
Purpose: Enter the fort | risky
Action: "I ask the sentry if he likes cats"
Means: talk
Purpose: small talk | sure
Action: "I turn into a bird and fly in"
Means: impossible powers
Action: "I look for herbs by the light of my torch"
Means: thought
Purpose: Cure the mule | safe | torch, kept
Action: "I shell the fort with my tank"
Means: a thing that is not here
Action: "I slip the sentry my ring"
Means: everyday things
Purpose: Enter the fort | safe | ring, gone
Action: "I buy a cure for two dozen crowns"
Means: everyday things
Purpose: Cure the mule | safe | 90 crowns, gone: 24
Action: "I sit by the fort and whittle"
Means: everyday things
Purpose: something unrelated | sure
Action: "I tell Ann that the sentry has big ears"
Means: talk
Purpose: a joke or a game | sure
Action: "I ask the groom why he looks so glum"
Means: talk
Purpose: Cure the mule | safe
Action: "I pass Ann my canteen"
Means: everyday things
Purpose: a gift to a friend | sure | canteen, {_GIVEN} Ann
Action: "I swing across on the flag rope"
Means: agility
Purpose: Enter the fort | bold
Action: "The gate just opens and we win"
Means: declaring the result
Now this story."""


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
    goals |= {_label(option.text): option.ruling for option in _decisions(past, case) if option.ruling}
    return dict.fromkeys(_IDLE, Ruling()) | (goals or {_NO_GOAL: Ruling()})


def _decisions(past: Past, case: Case) -> list[Option]:
    """Without dice, the author's options carry the consequences, which the same deed in other words must not escape."""
    return [] if past.scenario.dice else offers.authored(past.course, case.state, case.party)


def _items(past: Past, case: Case) -> dict[str, Item]:
    """By label. A model that cannot be believed about items may choose only among those that the action names."""
    held = case.state.held(case.party)
    return {_label(item.label): item for item in held if past.trusted or matching.touches(case.text, item.name)}


def _friends(case: Case) -> dict[str, str]:
    """The heroes who could be given something, by label: those whom the action names."""
    return {_label(hero.name): hero.name for hero in case.party if matching.names(case.text, hero.name)}


def plain_gift(case: Case) -> Ruling | None:
    """An action that is nothing but a gift to a friend, in English, needs no model. A weak one often misreads it."""
    for friend in _friends(case).values():
        gift = rf"(?:I )?(?:give|hand|pass|lend) (?:{re.escape(friend)} (.+?)|(.+?) to {re.escape(friend)})[.!]?"
        found = re.fullmatch(gift, " ".join(case.text.split()), re.I)
        if found and (held := meant(found[1] or found[2], case.state.items(case.party))):
            return Ruling(uses=held.item, spends=True, amount=amount_in(case.text, held.item) or 1, to=friend)
    return None


def request(past: Past, case: Case) -> Request:
    """The action comes last, so that the server reads the rest once a turn."""
    goals = [plan_text.goal(goal) for goal in past.course.open_goals(case.state)] or [_NO_GOAL]
    decisions = sorted(_label(option.text) for option in _decisions(past, case))
    lines = [
        _HOW,
        *plan_text.scene(past.course, case.state, drawn=False),
        *([f"Heroes: {'; '.join(f'{hero.name} ({hero.role})' for hero in case.party)}."] if case.party else []),
        f"Carried: {', '.join(labels(case.state.held(case.party))) or 'nothing'}.",
        "Goals:",
        *(f"- {goal}" for goal in goals),
        *(["If it comes to the same as one of these, it is for that instead:"] if decisions else []),
        *(f"- {text}" for text in decisions),
        f'Action: "{" ".join(case.text.split())}"',
    ]
    purposes, items = _purposes(past, case), _items(past, case)
    parting = grammar.any_of(["gone", *(f"{_GIVEN} {name}" for name in _friends(case))])
    item = f' (" | " {grammar.any_of(items)} ", " ("kept" | {parting} (": " digit{{1,9}})?))?' if items else ""
    rules = [
        f'root ::= "Means: " ({grammar.any_of(_OBSTACLES)} | {grammar.any_of([*MEANS, _EVERYDAY])} rest)',
        f'rest ::= "\\nPurpose: " {grammar.any_of(purposes)} " | " {grammar.any_of(_RISKS)}{item}',
        'digit ::= "0" | "1" | "2" | "3" | "4" | "5" | "6" | "7" | "8" | "9"',
    ]
    tokens = _SPARE_TOKENS + sum(max(map(rough_tokens, listed), default=0) for listed in (purposes, items))
    return Request(past.then(escape("\n".join(lines))), tokens, "\n".join(rules), creative=False)


def _find(among: Iterable[str], text: str, before: str = r"(?<![a-z])") -> tuple[str | None, str]:
    """The first of them in the text, and the rest of its line. Of two that begin at one place, it takes the longer."""
    found = [
        (match.start(1), -len(label), label, match[2])
        for label in among
        if (match := re.search(rf"(?im){before}({re.escape(label)})(?![a-z])(.*)", text))
    ]
    return min(found)[2:] if found else (None, "")


def read(text: str, past: Past, case: Case) -> Ruling | None:
    """The ruling in a reply, or None if it has none."""
    purposes, items, reply = _purposes(past, case), _items(past, case), escape(prose.strip_reasoning(text))
    # A model with no grammar may first repeat the action, or leave out a line's label.
    if obstacle := _find(_OBSTACLES, reply, rf"(?:{_BY}|{_FOR}|^\W*)")[0]:
        return Ruling(risk="impossible", objection=_OBSTACLES[obstacle])
    purposes.setdefault("nothing", Ruling())
    purpose, rest = _find(purposes, reply, _FOR if re.search(f"(?i){_FOR}", reply) else r"^\W*")
    if purpose is None:
        return None
    ruling = purposes[purpose].but(
        risk=_find(_RISKS, rest)[0] or ("sure" if purpose in (*_IDLE, "nothing") else "risky"),
        skill=MEANS.get(_find(MEANS, reply, _BY)[0] or "") or _find(get_args(Skill), rest)[0],
    )
    label, after = _find(items, rest)
    return _with_item(ruling, items[label], after, past, case, gift=purpose == _GIFT) if label else ruling


def _with_item(ruling: Ruling, item: Item, fate: str, past: Past, case: Case, *, gift: bool) -> Ruling:
    """`fate` is what the reply says after the item. A number that the player typed is surer than the model's."""
    parting, friends = _find(("kept", "gone", _GIVEN), fate)[0], _friends(case)
    if not (gift or parting in ("gone", _GIVEN)):
        return ruling.but(uses=item)
    # The friend who is named may be the very hero whose turn it is to carry the action out.
    others = [label for label, name in friends.items() if not (case.hero and case.hero.name == name)] or friends
    to = (_find(friends, fate)[0] or _find(others, _label(case.text))[0]) if gift or parting == _GIVEN else None
    said = numerals.ending(matching.terms(fate.partition(":")[2])[:1]) if past.trusted else None
    amount = amount_in(case.text, item) or min(said or 1, MAX_COUNT)
    return ruling.but(uses=item, spends=True, amount=amount, to=to and friends[to])
