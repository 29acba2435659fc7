"""Reading a finished reply. Servers drop grammars silently and some have none, so nothing is trusted."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, get_args

from rapidfuzz import fuzz

from bot.game import voting
from bot.game.heroes import Skill
from bot.game.plot import Risk
from bot.game.scenario import MAX_OPTIONS, Choice, Scenario
from bot.game.turn import Claims, Plan, Turn
from bot.narrator import prose
from bot.narrator.text import terms, without_emoji, words

RISKS: tuple[Risk, ...] = ("safe", "safe", "risky", "risky", "bold")
"""The spread that each ballot is asked for."""
LONGEST_OPTION = 140
LONGEST_NAME = 48
_NEAR_REPEAT = 85
FEWEST_OPTIONS = 2
_FEWEST_TO_PAD = 5
_PHRASE = 22
_LIST_MARKER = re.compile(r"^(?:[\s*_•>#-]|\(?\d{1,2}[.):](?!\d)|\(?[a-fA-F]\)|[a-fA-F]\.\s|Option \w+:)+")
_TAGS = re.compile(r"[(\[]\s*((?:safe|risky|bold|might|grace|wits|charm)\b[\w\s,/-]{0,24})[)\]]", re.I)
_AMOUNT = re.compile(r"([+\-−–]?) ?(\d{1,9})(?:\.\d+)?\s*(?:%|(?:/|of)\s*\d+|\(.*\))?\.?")
_FOR_ANOTHER = r"help|save|rescue|protect|follow|join|find|ask|tell|warn|comfort|(?:talk|speak|call) (?:to|with)"
_FILLER = {"a", "an", "the", "your", "his", "her", "their"}
_NEGATIONS = {"not", "dont", "never", "no", "without"}
_NOTHING = {"", "none", "nothing", "n a", "no change", "unchanged", "same", "null", "unknown"}


class ParsedReply(NamedTuple):
    narration: str
    claims: Claims
    choices: tuple[Choice, ...]


def parse(text: str, scenario: Scenario, plan: Plan, *, cut_off: bool = False) -> ParsedReply:
    if cut_off:
        text = re.sub(r"[\[<][^\]>\n]{0,40}\Z", "", text)
    story, stats, actions = prose.sections(text)
    if cut_off and (stats or actions):
        _, stats, actions = prose.sections(text.rpartition("\n")[0])
    narration = prose.finished(story, cut_off)
    return ParsedReply(
        narration, _claims(stats, scenario, plan), () if plan.ending else _choices(actions, scenario.dice)
    )


def options(text: str, scenario: Scenario, *, cut_off: bool) -> tuple[Choice, ...]:
    """From a reply that was asked for nothing else."""
    return _choices(prose.sections(text.rpartition("\n")[0] if cut_off else text)[2], scenario.dice)


def offered(choices: Sequence[Choice], plan: Plan, parent: Turn) -> tuple[Choice, ...]:
    """Last turn's options are dropped, unless that would leave next to nothing. So is Bram's chance to help Bram."""
    # Where several have just acted, any hero may take any option.
    if len(plan.acts) == 1 and (lead := voting.next_lead(plan, plan.state, plan.party)):
        to_oneself = re.compile(rf"(?:{_FOR_ANOTHER}) {re.escape(lead)}(?![\w'’])", re.I)
        choices = [choice for choice in choices if not to_oneself.match(choice.text)]
    stale = [*(act.option.text for act in plan.acts), *(choice.text for choice in parent.choices)]
    new = _fresh(choices, dict.fromkeys(stale))
    return new if len(new) >= FEWEST_OPTIONS else _fresh(choices, ())


def _fresh(choices: Iterable[Choice], stale: Iterable[str]) -> tuple[Choice, ...]:
    """Without those that nearly repeat one another, or anything stale."""
    seen, kept = list(stale), []
    for choice in choices:
        if not (repeats(choice.text, seen) or _loops(choice.text, seen)):
            kept.append(choice)
            seen.append(choice.text)
    return tuple(kept[:MAX_OPTIONS])


def _loops(text: str, others: Sequence[str]) -> bool:
    """A model in a loop offers an action again with more words on it, or hangs one phrase on every option."""
    key = _key(text)
    phrases = {key[at : at + _PHRASE] for at in range(len(key) - _PHRASE + 1)}
    padded = any(len(set(words(other))) >= _FEWEST_TO_PAD and _adds_to(other, text) for other in others)
    unlike = (_key(other) for other in others if not _swaps_one_word(text, other))
    return padded or sum(any(phrase in old for phrase in phrases) for old in unlike) >= 2


def repeats(text: str, others: Iterable[str]) -> bool:
    """The same words, give or take a few. One word in place of another, such as right for left, is something new."""
    return any(
        fuzz.ratio(" ".join(_gist(text)), " ".join(_gist(other))) >= _NEAR_REPEAT
        and (_adds_to(text, other) or _adds_to(other, text))
        for other in others
    )


def _gist(text: str) -> tuple[str, ...]:
    """A last word is never filler: it is the A of "Pull lever A"."""
    found = terms(text)
    return (*(term for term in found[:-1] if term not in _FILLER), *found[-1:])


def _adds_to(shorter: str, longer: str) -> bool:
    had, has = _gist(shorter), _gist(longer)
    rest = iter(has)
    return all(term in rest for term in had) and _NEGATIONS.intersection(has) <= set(had)


def _swaps_one_word(text: str, other: str) -> bool:
    ours, theirs = _gist(text), _gist(other)
    return len(ours) == len(theirs) and sum(a != b for a, b in zip(ours, theirs, strict=True)) == 1


def _key(text: str) -> str:
    return " ".join(words(text))


def _choices(block: str, dice: bool) -> tuple[Choice, ...]:
    lines = [line.strip() for line in block.splitlines() if line.strip()]
    # Where there is a list, lines outside it are chatter.
    lines = [line for line in lines if _LIST_MARKER.match(line)] or lines
    choices: list[Choice] = []
    for line in lines:
        tags = words(" ".join(_TAGS.findall(line)))
        text = _LIST_MARKER.sub("", _TAGS.sub("", line).replace("**", "").replace("`", ""))
        text = " ".join(re.sub(r"[\x00-\x1f]", " ", text).split()).strip("*_ :–—-").removesuffix(".")
        if len(text.encode()) < 4 or len(text) > LONGEST_OPTION or re.search(r"[\[\]<>]", text) or not words(text):
            continue
        risk = next((r for r in get_args(Risk) if r in tags), "risky") if dice else "risky"
        skill = next((s for s in get_args(Skill) if s in tags), None) if dice else None
        choices.append(Choice(text=text[0].upper() + text[1:], risk=risk, skill=skill))
    return tuple(choices)


def _claims(block: str, scenario: Scenario, plan: Plan) -> Claims:
    claims = Claims()
    held = plan.state.held(plan.party)
    for line in block.splitlines():
        label, _, value = _LIST_MARKER.sub("", line).replace("*", "").replace("：", ":").rpartition(":")
        field, value = _key(label), value.strip()
        meter = _named(label, [meter.name for meter in scenario.meters])
        if meter and (amount := _AMOUNT.fullmatch(value)):
            sign, size = amount[1], int(amount[2])
            change = size - plan.state.meters[meter] if not sign else size if sign == "+" else -size
            claims = claims.but(meters=claims.meters | {meter: change})
        elif field == "location" and (places := _names([value])):
            claims = claims.but(location=places[0][0].upper() + places[0][1:])
        elif field == "gained":
            claims = claims.but(gained=(*claims.gained, *map(bare, _names(value.split(",")))))
        elif field == "lost":
            lost = (
                item
                for name in value.split(",")
                if (_names([name]) or name.strip() in held) and (item := same_item(name, held))
            )
            claims = claims.but(lost=(*claims.lost, *lost))
        elif field == "flag":
            name, _, setting = value.partition("=")
            flag = _named(name, [flag.name for flag in scenario.flags])
            if flag and _key(setting) in ("", "true", "false"):
                claims = claims.but(flags=claims.flags | {flag: _key(setting) != "false"})
    return claims


def _named(given: str, names: Sequence[str]) -> str | None:
    """The one that is meant. If it could be either of two, it is neither."""
    found = (
        [name for name in names if name == given.strip()]
        or [name for name in names if terms(name) == terms(given)]
        or [name for name in names if terms(without_emoji(name)) == terms(given)]
        or [name for name in names if terms(name) == terms(without_emoji(given))]
    )
    return found[0] if len(found) == 1 and given.strip() else None


def _names(texts: Iterable[str]) -> list[str]:
    names = (" ".join(text.split()).strip("\"'`_. ") for text in texts)
    return [n for n in names if len(n) <= LONGEST_NAME and _key(n) not in _NOTHING and not re.search(r"[\[\]<>\0]", n)]


def bare(name: str) -> str:
    """An item as a list shows it, with no article."""
    return re.sub(r"^(?:an?|the|some|your) ", "", name, flags=re.I)


def same_item(name: str, held: Sequence[str]) -> str | None:
    """The held item that a name refers to: "lantern" is the storm lantern, unless there is another lantern."""
    wanted = terms(bare(name.strip()))
    known = {item: terms(bare(item)) for item in held}
    if exact := [item for item, has in known.items() if has == wanted]:
        return name.strip() if name.strip() in exact else exact[0]
    partial = [item for item, has in known.items() if has and (set(wanted) <= set(has) or set(has) <= set(wanted))]
    return partial[0] if wanted and len(partial) == 1 else None
