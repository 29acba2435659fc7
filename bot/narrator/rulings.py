"""Asking the model what kind of thing a player's written action is, and to whom, with what and where.

The question extends the table's prompt. Every answer comes from a closed list, or is a run of the player's own words.
So the reply can carry no secret to the players, and an action that talks the model round clears one obstacle at most.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, get_args

from bot.game import matching, numerals
from bot.game.course import presence
from bot.game.rules import fights, offers
from bot.game.rules.deeds import AT_SOMEONE
from bot.game.story.heroes import Hero, Skill
from bot.game.story.items import MAX_COUNT, Item, amount_in, meant
from bot.game.story.state import State
from bot.game.turn import ActionKind, Ruling
from bot.narrator import grammar, judging, plan_text
from bot.narrator.judging import GIFT, GIVEN, IDLE, KINDS, MADE_UP, OBJECTIONS
from bot.narrator.past import Past
from bot.narrator.plan_text import MEANS
from bot.narrator.replies import prose
from bot.narrator.replies.naming import bare
from bot.narrator.request import Request
from bot.narrator.text import escape, rough_tokens

_SPARE_TOKENS = 100
_LONGEST_NAME = 60
_RISKS = ("sure", "safe", "risky", "bold")
_NO_GOAL = "Carry the story on"
_MISSING = Ruling(risk="impossible", objection="missing")
_PIECES = re.compile(rf"(\W*)([{matching.UNSPACED}]|[^\W{matching.UNSPACED}]+)")
_BY = r"\bmeans\W*:\W*"
_FOR = r"\b(?:kind|purpose|for)\W*:\W*"


class Case(NamedTuple):
    """An action, and all that a ruling on it depends on."""

    text: str
    hero: Hero | None
    party: Sequence[Hero]
    state: State
    read_as: ActionKind | None = None
    """The kind that its writer says it is."""
    is_a_message: bool = False
    """It was typed in the channel, so it may also be words to a character, or chat between friends."""


def _label(text: str) -> str:
    """A text as the model sees it and writes it."""
    return " ".join(escape(text).split()).rstrip(".")


class _Lists:
    """All that a ruling can refer to, each by its label. A small model chooses among words better than numbers."""

    def __init__(self, past: Past, case: Case) -> None:
        course, state = past.course, presence.introduced(past.course, case.state)
        # Without dice, the author's options carry the consequences, which the same deed in other words must not escape.
        self.decisions = [] if past.scenario.dice else offers.authored(course, state, case.party)
        goals = {_label(goal.goal.text): Ruling(goal=goal.number) for goal in course.goals_here(state)}
        goals |= {_label(option.text): option.ruling for option in self.decisions if option.ruling}
        self.goals = goals or ({} if state.site else {_NO_GOAL: Ruling()})
        self.held = {_label(item.label): item for item in state.held(case.party)}
        self.things = {_label(item.label): item for item in state.things}
        self.places = {_label(place.name): place.name for place in state.destinations}
        self.people = {_label(each.name): each for each in presence.present(course, state)}
        self.wares = {_label(item.label): item for each in self.people.values() for item in each.has}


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
    lists = _Lists(past, case)
    goals = [plan_text.goal(goal) for goal in past.course.goals_here(case.state)] or [*lists.goals] or ["none here"]
    decisions = sorted(_label(option.text) for option in lists.decisions)
    lines = [
        judging.HOW,
        "Goals:",
        *(f"- {goal}" for goal in goals),
        *(["If it comes to the same as one of these, it is for that instead:"] if decisions else []),
        *(f"- {text}" for text in decisions),
        *plan_text.scene(past.course, case.state, drawn=False),
        *(f"A fight is on: {each.character.name} {each.intent}." for each in fights.threats(past.course, case.state)),
        *([f"Heroes: {', '.join(hero.name for hero in case.party)}."] if case.party else []),
        f"Carried: {', '.join(lists.held) or 'nothing'}.",
        *([f"Places to go: {', '.join(lists.places)}."] if lists.places else []),
        f'Action: "{" ".join(case.text.split())}"',
    ]
    named = (lists.goals, lists.held, lists.places, lists.people)
    tokens = _SPARE_TOKENS + sum(max(map(rough_tokens, each), default=0) for each in named)
    return Request(past.then(escape("\n".join(lines))), tokens, _grammar(lists, case), creative=False)


def _kinds(lists: _Lists, case: Case) -> dict[str, str]:
    """The kinds that the action could be, each with the grammar of what follows its label."""

    def matched(labels: Collection[str], otherwise: str) -> str:
        return f'" " words " is " {grammar.any_of([*labels, otherwise])}'

    people = grammar.any_of(lists.people)
    gift = f'{matched(lists.held, MADE_UP)} " to " {people} amount'
    rests: dict[str, str] = {
        "ask": "",
        "go": matched(lists.places, judging.NEW_PLACE),
        "take": matched(lists.things, judging.UNLISTED),
        "drop": f"{matched(lists.held, MADE_UP)} amount",
        "rest": "",
        "ruin": "how",
        "pursue": "",
    }
    if lists.people:
        wares = f'{matched(lists.wares, judging.UNLISTED)} " from " {people}'
        rests |= {"buy": f"{wares} tool", "steal": wares, "hurt": f'" " {people} how', "kill": f'" " {people} how'}
        rests |= dict.fromkeys(["please", "threaten", "cheat", "recruit"], f'" " {people}')
    if case.is_a_message:
        rests |= {"chat": ""} | ({"talk": f'" " {people}'} if lists.people else {})
    if case.state.foes:
        rests |= {"guard": f'" " {grammar.any_of(hero.name for hero in case.party)}', "flee": ""}
    return {
        label: gift if label == judging.HANDING else rests[kind]
        for label, kind in KINDS.items()
        if kind in rests and case.read_as in (None, kind) and (lists.people or label != judging.HANDING)
    }


def _grammar(lists: _Lists, case: Case) -> str:
    purposes = [f"{grammar.literal(label)} {rest}" for label, rest in _kinds(lists, case).items()]
    if case.read_as in (None, "attempt") or not purposes:
        aims = [*lists.goals] if case.read_as == "attempt" and lists.goals else [*lists.goals, *IDLE]
        purposes.append(f'{grammar.any_of(aims)} " | " {grammar.any_of(_RISKS)} how')
    parting = grammar.any_of(["gone", *(f"{GIVEN} {name}" for name in _friends(case))])
    carried = [f'{grammar.any_of(lists.held)} ", " ("kept" | {parting} amount)'] if lists.held else []
    origins = " | ".join([*carried, grammar.any_of([*lists.things, "part of the scene", MADE_UP])])
    means = [*MEANS, judging.EVERYDAY, *(f"{how} {name}" for how in judging.AGAINST for name in lists.people)]
    return "\n".join(
        [
            f'root ::= "In short: " [^:\\n]{{3,{_LONGEST_NAME}}} "\\nKind: " ({" | ".join(purposes)})',
            f'how ::= "\\nMeans: " ({grammar.any_of(OBJECTIONS)} | {grammar.any_of(means)} tool)',
            f'tool ::= "\\nTool: " ("none" | words " is " ({origins}))',
            f'amount ::= (": " {grammar.any_of("0123456789")}{{1,9}} (" " | "\\n")?)?',
            *_runs_of_words(case.text),
        ]
    )


def _runs_of_words(text: str) -> list[str]:
    """Rules for any run of an action's words, in quotation marks. They grow only as fast as the action does."""
    pieces = _PIECES.findall(escape(text)) or [("", "?")]
    rules = [f'words ::= "\\"" ({" | ".join(f"w{at}" for at in range(len(pieces)))}) "\\""']
    for at, (_, word) in enumerate(pieces):
        more = f" ({grammar.literal(' ' * bool(pieces[at + 1][0]))} w{at + 1})?" if at + 1 < len(pieces) else ""
        rules.append(f"w{at} ::= {grammar.literal(word)}{more}".replace('("" ', "("))
    return rules


def _find(among: Iterable[str], text: str, before: str = r"(?<![a-z])") -> tuple[str | None, str]:
    """The first of them in the text, and the rest of its line. Of two that begin at one place, it takes the longer."""
    found = [
        (match.start(1), -len(label), label, match[2])
        for label in among
        if (match := re.search(rf"(?im){before}({re.escape(label)})(?![a-z])(.*)", text))
    ]
    return min(found)[2:] if found else (None, "")


def _quoted(text: str) -> tuple[str, str]:
    """What a line has in quotation marks, and the line without it."""
    before, _, rest = text.partition('"')
    words, _, after = rest.partition('"')
    return words.strip(), before + after


def read(text: str, past: Past, case: Case) -> Ruling | None:
    """The ruling in a reply, or None if it has none."""
    lists, reply = _Lists(past, case), escape(prose.strip_reasoning(text))
    # A model with no grammar may first repeat the action, or leave out a line's label.
    if objection := _find(OBJECTIONS, reply, rf"(?:{_BY}|{_FOR}|^\W*)")[0]:
        return Ruling(risk="impossible", objection=OBJECTIONS[objection])
    purposes = {label: Ruling(kind=kind) for label, kind in KINDS.items()}
    # A model with no grammar may answer talk or chat where there is no such choice.
    idle = [
        *IDLE,
        "nothing",
        "small talk",
        *(label for label in KINDS if KINDS[label] in ("talk", "chat") and not case.is_a_message),
    ]
    purposes |= dict.fromkeys(idle, Ruling())
    purposes |= lists.goals
    purpose, rest = _find(purposes, reply, _FOR if re.search(f"(?i){_FOR}", reply) else r"^\W*")
    if purpose is None:
        return None
    called, tool = _quoted(_find(["tool"], reply, r"^\W*")[1])
    if MADE_UP in tool:
        # The records are surer than the model about what is carried.
        if len(held := matching.meant(called, lists.held, lambda it: [it])) != 1:
            return _MISSING
        tool = f"{held[0]}, kept"
    ruling = purposes[purpose].but(
        skill=MEANS.get(_find(MEANS, reply, _BY)[0] or "") or _find(get_args(Skill), rest)[0]
    )
    if ruling.kind == "attempt":
        ruling = ruling.but(risk=_find(_RISKS, rest)[0] or ("risky" if purpose in lists.goals else "sure"))
    label, fate = _find(lists.held, f"{_quoted(rest)[1]} {tool}" if ruling.kind in ("attempt", "drop") else tool)
    if label:
        fate = f"gone{fate}" if ruling.kind in ("buy", "drop") else fate
        ruling = _with_item(ruling, lists.held[label], fate, case, gift=purpose == GIFT)
    if ruling.kind == "attempt" and (against := _find(judging.AGAINST, reply, _BY))[0]:
        kind = judging.AGAINST[against[0] or ""]
        ruling, rest = ruling.but(kind=kind, skill="might" if kind == "hurt" else "charm"), against[1]
    return _with_object(ruling, rest, lists, past, case)


def _with_object(ruling: Ruling, rest: str, lists: _Lists, past: Past, case: Case) -> Ruling:
    """The ruling with the place, the item and the character that its purpose names."""
    words, named = _quoted(rest)
    words = bare(words[:_LONGEST_NAME].strip()) if matching.names(case.text, words) else ""
    if ruling.kind == "go":
        known = _find(lists.places, named)[0] or next(iter(matching.meant(words, lists.places, lambda it: [it])), None)
        return (
            ruling.but(place=lists.places[known] if known else matching.capitalised(words))
            if known or words
            else _MISSING
        )
    if ruling.kind == "guard":
        heroes = {_label(hero.name): hero.name for hero in case.party}
        return ruling.but(who=heroes.get(_find(heroes, named)[0] or ""))
    if ruling.kind in ("drop", "talk", *AT_SOMEONE):
        who = _find(lists.people, named.rpartition(" from ")[2])[0]
        ruling = ruling.but(who=lists.people[who].name if who else None)
    if ruling.kind not in ("take", "buy", "steal"):
        return ruling
    among = lists.things if ruling.kind == "take" else lists.wares
    if label := _find(among, named)[0] or next(iter(matching.meant(words, among, lambda it: [it])), None):
        item, count = among[label], amount_in(case.text, among[label])
        owner = next((each.name for each in lists.people.values() if item in each.has), None)
        wants = (
            item.with_count(min(count, item.count)) if count else item.with_count(1) if ruling.kind == "buy" else item
        )
        return ruling.but(wants=wants.but(written=wants.label) if item.count > 1 else wants, who=ruling.who and owner)
    # A trader may have what no scene has shown. Nothing else can be had that the story has not put there.
    told = " ".join(turn.narration for turn in (past.opening, *past.turns)[-2:])
    return (
        ruling.but(wants=Item(name=words))
        if words and (ruling.kind == "buy" or matching.touches(told, words))
        else _MISSING
    )


def _with_item(ruling: Ruling, item: Item, fate: str, case: Case, *, gift: bool) -> Ruling:
    """`fate` is what the reply says after the item. A number that the player typed is surer than the model's."""
    parting, friends = _find(("kept", "gone", GIVEN), fate)[0], _friends(case)
    if not (gift or parting in ("gone", GIVEN)):
        return ruling.but(uses=item)
    # The friend who is named may be the very hero whose turn it is to carry the action out.
    others = [label for label, name in friends.items() if not (case.hero and case.hero.name == name)] or friends
    to = (_find(friends, fate)[0] or _find(others, _label(case.text))[0]) if gift or parting == GIVEN else None
    said = numerals.ending(matching.terms(fate.partition(":")[2])[:1])
    amount = amount_in(case.text, item) or (min(said or 1, MAX_COUNT) if item.count > 1 else 1)
    return ruling.but(uses=item, spends=True, amount=amount, to=to and friends[to])
