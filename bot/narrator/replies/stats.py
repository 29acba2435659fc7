"""Reading a reply's [STATS] block as effects. Models copy their earlier blocks, so the story must name the thing."""

import re
from collections.abc import Iterator, Sequence

from bot.game.rules.goals import plot_items
from bot.game.scenario import Scenario
from bot.game.story import items
from bot.game.story.effects import Effect, Gain, Lose, Meet, MeterChange, Move, SetFlag
from bot.game.turn import Plan
from bot.narrator.replies.naming import bare, is_within, meant_by, mentions, same_item
from bot.narrator.text import is_english, terms, without_emoji, words

_LONGEST_NAME = 80
_LONGEST_PERSON = 32
_LONGEST_LINE = 300
_MOST_LINES = 40
_LARGEST_CHANGE = 1_000_000
_BULLET = re.compile(r"^(?:[\s_•>#-]|\d{1,2}[.)] )+")
_AMOUNT = re.compile(
    r"(?:\d+ ?(?:->|→) ?)?([+\-−–]?) ?(\d{1,9})(?:\.\d+)?\s*(?:%|(?:/|of)\s*\d+)?(?:\s*[(（].*| [-–—] \D.*|\.)?"
)
_COMMA = re.compile(r"(?:,(?!\d{3})|[;，、])(?![^(（]*[)）])")
_REMARK = re.compile(r" ?[(（].*| [-–—] .*")
_SOME = re.compile(r"(?:some|half|part|a (?:few|little|bit))(?: of)? ", re.I)
_NOTHING = {
    tuple(words(name))
    for name in re.split(
        ", ",
        "n/a, na, nil, null, same, unchanged, unknown, empty, item, items, something, it, unverändert, leer, "
        "inchangé, sin cambios, igual, invariato, без изменений, пусто, geen, niets, nic, brak, inget, ingenting, yok, "
        "なし, 無し, ない, 特になし, 変化なし, 変更なし, 何もない, 何も, 无, 無, "
        "no change, 没有, 沒有, 无变化, 暂无, 없음, 없다, ไม่มี, "
        "لا شيء, कुछ नहीं, không, không có, tidak ada",
    )
}
_NONE_OF = re.compile(
    r"(?:no (?-i:[a-z])|0 |(?:none|nothing|nichts|kein\w{0,2}|rien|aucune?|néant|nada|ning[uú]n[oa]?|nenhuma?|niente"
    r"|nulla|nessun[oa]?|ничего|ничто|нет|нічого|немає)\b|no$)",
    re.I,
)


def read(block: str, narration: str, scenario: Scenario, plan: Plan) -> tuple[Effect, ...]:
    """The claims that the narration bears out. `rules.claims.settle` decides which of them the turn allows."""
    claims: list[Effect] = []
    for label, value in _fields(block):
        if meter := _named(label, [meter.name for meter in scenario.meters]):
            claims += _meter_change(meter, value, plan.state.meters[meter])
        elif words(label) == ["location"]:
            claims += _move(value, narration, plan.state.location)
        elif words(label) == ["met"]:
            claims += _meeting(value, narration, plan)
        elif words(label) == ["flag"]:
            name, _, setting = value.partition("=")
            flag = _named(name, [flag.name for flag in scenario.flags])
            claims += [SetFlag(flag=flag)] if flag and words(setting)[:1] in ([], ["true"]) else []
    held = plan.state.held(plan.party)
    return (*claims, *item_claims(block, narration, held, plan.items_moved, plot_items(scenario)))


def item_claims(
    block: str, narration: str, held: Sequence[str], moved: Sequence[str] = (), plot: Sequence[str] = ()
) -> list[Gain | Lose]:
    """`moved` by the engine this turn, and `plot` items, must not come or go again under another name."""
    claims: list[Gain | Lose | None] = []
    english = is_english(narration)
    for label, value in _fields(block):
        if (field := words(label)[-1:]) not in (["gained"], ["lost"]) or len(words(label)) > 2:
            continue
        for name in _listed(value, narration, held):
            if any(item in moved for item in meant_by(name, [*moved, *held], english=english)):
                continue
            if field == ["gained"]:
                claims.append(_gain(name, narration, held, plot, english))
            else:
                several = " and " in name and len(meant_by(name, held, english=english)) != 1
                claims += [
                    _loss(each, narration, held, english) for each in (name.split(" and ") if several else [name])
                ]
    return [claim for claim in claims if claim]


def _fields(block: str) -> Iterator[tuple[str, str]]:
    """Each line's label and value. A list under a bare label belongs to it."""
    above = ""
    for line in [line for line in block.splitlines() if 0 < len(line) <= _LONGEST_LINE][:_MOST_LINES]:
        text = _BULLET.sub("", " ".join(line.replace("*", "").replace("：", ":").split()))
        label, colon, value = text.partition(":")
        if colon:
            above = "" if value else label
            # A meter's name may have a colon of its own.
            if ":" in value and _AMOUNT.fullmatch(value.rpartition(":")[2].strip()):
                label, _, value = text.rpartition(":")
            yield label, value.strip()
        elif above:
            yield above, text


def _named(given: str, names: Sequence[str]) -> str | None:
    """The one that is meant. If it could be either of two, it is neither."""
    found = (
        [name for name in names if name == given.strip()]
        or [name for name in names if terms(name) == terms(given)]
        or [name for name in names if terms(without_emoji(name)) == terms(given)]
        or [name for name in names if terms(name) == terms(without_emoji(given))]
    )
    return found[0] if len(found) == 1 and given.strip() else None


def _meter_change(meter: str, value: str, now: int) -> list[MeterChange]:
    """A number with no sign is the new value."""
    if not (amount := _AMOUNT.fullmatch(value)):
        return []
    sign, size = amount[1], int(amount[2])
    change = size - now if not sign else size if sign == "+" else -size
    return [MeterChange(meter=meter, by=max(-_LARGEST_CHANGE, min(_LARGEST_CHANGE, change)))] if change else []


def _move(value: str, narration: str, here: str | None) -> list[Move]:
    place = _plain(value)
    if not _is_name(place) or (here and is_within(place, here, english=is_english(narration))):
        return []
    told = any(mentions(narration, part, [here] if here else []) for part in place.split(", "))
    return [Move(move=(place[0].upper() + place[1:])[:_LONGEST_NAME])] if told else []


def _meeting(value: str, narration: str, plan: Plan) -> list[Meet]:
    name, *about = re.split(r"[,，、(（:]| [-–—] ", _plain(value), maxsplit=1)
    name, who = bare(name.strip()), "".join(about).strip(" )）")
    is_known = any(mentions(person.name, name) for person in plan.state.people)
    if is_known or not _is_name(name) or len(name) > _LONGEST_PERSON or name.casefold() not in narration.casefold():
        return []
    return [Meet(meet=name[0].upper() + name[1:], about=who if _is_name(who) else None)]


def _plain(name: str) -> str:
    name = name.strip("\"“”'`_.。 ")
    return _REMARK.sub("", name) if len(name) > _LONGEST_NAME else name


def _is_nothing(name: str) -> bool:
    name = _REMARK.sub("", name.lstrip("(（")).strip()
    return not name or tuple(words(name)) in _NOTHING or bool(_NONE_OF.match(name))


def _is_name(name: str) -> bool:
    return len(name) <= _LONGEST_NAME and not _is_nothing(name) and not re.search(r"[\[\]<>\x00-\x1f]", name)


def _listed(value: str, narration: str, held: Sequence[str]) -> list[str]:
    """A comma parts two items, unless it is in brackets, in a held item's name, or in "small, rusty key"."""
    value = _plain(value)
    if any(terms(value) == terms(item) for item in held):
        return [value]
    parts = [_plain(part).removeprefix("and ") for part in _COMMA.split(value)]
    is_phrase = " " in parts[-1] and " ".join(words(items.split(bare(value))[1])) in " ".join(words(narration))
    if _is_nothing(parts[0]):
        return []
    return [name for name in ([value] if is_phrase and " " not in bare(parts[0]) else parts) if _is_name(name)]


def _number(name: str) -> int | None:
    return items.split(bare(name))[0] or (1 if re.match("an? ", name, re.I) else None)


def _gain(name: str, narration: str, held: Sequence[str], plot: Sequence[str], english: bool) -> Gain | None:
    number, kind = _number(name), items.split(bare(name))[1]
    known = [item for item in meant_by(name, [*held, *plot], english=english) if is_within(name, item, english=english)]
    if not mentions(narration, name, held):
        return None
    if not known:
        return Gain(gain=bare(name) if (number or 1) > 1 else kind)
    if len(known) > 1 or known[0] not in held:
        return None
    # More of what is carried takes its name, so that the two are counted together.
    is_counted = items.split(known[0])[0] or (items.split(bare(name))[0] and is_within(known[0], name, english=english))
    if number and is_counted:
        return Gain(gain=items.exactly(known[0], number))
    return Gain(gain=bare(name)) if (number or 1) > 1 else None


def _loss(name: str, narration: str, held: Sequence[str], english: bool) -> Lose | None:
    some = _SOME.match(name)
    name = re.sub(r"^all (?:of )?", "", name[some.end() :] if some else name, flags=re.I)
    item = same_item(name, held, english=english) or same_item(_REMARK.sub("", name), held, english=english)
    if item is None or not (mentions(narration, item, held) or mentions(narration, name, held)):
        return None
    count, kind = items.split(item)
    if (count or 1) == 1:
        return None if some else Lose(lose=item)
    number = _number(name) or (1 if some or _is_singular(name, item) else None)
    return Lose(lose=items.exactly(item, number) if number else kind)


def _is_singular(name: str, counted: str) -> bool:
    """Such as "coin" beside "four coins", or "torch" beside "3 × torch"."""
    ours, theirs = words(_REMARK.sub("", name))[-1:], words(items.split(counted)[1])[-1:]
    if ours == theirs:
        return "×" in counted and name.isascii() and not name.endswith("s")
    return bool(ours and theirs) and ours[0][:3] == theirs[0][:3] and len(ours[0]) < len(theirs[0])
