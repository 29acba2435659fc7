"""Reading a reply's [STATS] block as effects. Models copy their earlier blocks, so the story must name the thing."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from bot.game import matching
from bot.game.course.course import plot_items
from bot.game.scenario import Scenario
from bot.game.story import characters, items
from bot.game.story.character_effects import SAME_AS, SOMEONE_NEW, Kill, Meet
from bot.game.story.effect import Effect
from bot.game.story.effects import Arrive, Exit, MeterChange, SetFlag
from bot.game.story.item_effects import Gain, Lose, Thing
from bot.game.story.items import Item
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
        elif words(label) == ["thing"]:
            shown = (_item(name) for name in _listed(value, narration, ()))
            claims += [
                Thing(thing=each if each.count > 1 else Item(name=each.name))
                for each in shown
                if mentions(narration, each.name)
            ]
        elif words(label) == ["exit"]:
            known = [place.name for place in plan.state.places]
            found = (each.move for each in _move(value, narration, plan.state.location))
            claims += [Exit(exit=name) for name in found if not matching.meant(name, known, lambda it: [it])]
        elif words(label) == ["met"]:
            claims += _meeting(value, narration, plan)
        elif words(label) == ["killed"]:
            found_dead = characters.meant(_plain(value), plan.state.characters)
            claims += [Kill(kill=each.name) for each in found_dead[:1] if matching.touches(narration, each.name)]
        elif words(label) == ["flag"]:
            name, _, setting = value.partition("=")
            flag = _named(name, [flag.name for flag in scenario.flags])
            claims += [SetFlag(flag=flag)] if flag and words(setting)[:1] in ([], ["true"]) else []
    held = plan.state.held(plan.party)
    return (*claims, *item_claims(block, narration, held, plan.items_moved, plot_items(scenario)))


def item_claims(
    block: str, narration: str, held: Sequence[Item], moved: Sequence[Item] = (), plot: Sequence[Item] = ()
) -> list[Gain | Lose]:
    """`moved` by the engine this turn, and `plot` items, must not come or go again under another name."""
    claims: list[Gain | Lose | None] = []
    english = is_english(narration)
    for label, value in _fields(block):
        if (field := words(label)[-1:]) not in (["gained"], ["lost"]) or len(words(label)) > 2:
            continue
        for name in _listed(value, narration, held):
            if any(item in moved for item in meant_by(_item(name).name, [*moved, *held], english=english)):
                continue
            if field == ["gained"]:
                claims.append(_gain(name, narration, held, plot, english))
            else:
                several = " and " in name and len(meant_by(_item(name).name, held, english=english)) != 1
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


def _move(value: str, narration: str, here: str | None) -> list[Arrive]:
    place = _plain(value)
    if not _is_name(place) or (here and is_within(place, here, english=is_english(narration))):
        return []
    told = any(mentions(narration, part, [here] if here else []) for part in place.split(", "))
    return [Arrive(move=matching.capitalised(place))] if told else []


def _meeting(value: str, narration: str, plan: Plan) -> list[Meet]:
    """The line ends in who they are, from a closed list: someone known, one of the heroes, or someone new."""
    described, _, verdict = value.partition("|")
    name, *about = re.split(r"[,，、(（:]| [-–—] ", _plain(described), maxsplit=1)
    name, who, verdict = bare(name.strip()), "".join(about).strip(" )）"), verdict.strip(" .")
    if not _is_name(name) or len(name) > _LONGEST_PERSON or not matching.names(narration, name):
        return []
    meeting = Meet(meet=matching.capitalised(name), about=who if _is_name(who) else None)
    if verdict.casefold() == SOMEONE_NEW:
        return [meeting]
    # With no grammar the verdict may be missing. Then the proper name stands for it: the "Ilse" of "Ilse the miller".
    same = verdict.removeprefix(SAME_AS) or " ".join(takewhile(lambda word: not word.islower(), name.split())) or name
    if any(matching.names(f"{hero.name} {'' if verdict else hero.about or ''}", same) for hero in plan.party):
        return []
    known = characters.meant(same, plan.state.characters) or [
        each for each in plan.state.characters if matching.names(same, each.name)
    ]
    return [meeting.but(who=known[0].id) if len(known) == 1 else meeting]


def _plain(name: str) -> str:
    name = name.strip("\"“”'`_.。 ")
    return _REMARK.sub("", name) if len(name) > _LONGEST_NAME else name


def _is_nothing(name: str) -> bool:
    name = _REMARK.sub("", name.lstrip("(（")).strip()
    return not name or tuple(words(name)) in _NOTHING or bool(_NONE_OF.match(name))


def _is_name(name: str) -> bool:
    return len(name) <= _LONGEST_NAME and not _is_nothing(name) and not re.search(r"[\[\]<>\x00-\x1f]", name)


def _listed(value: str, narration: str, held: Sequence[Item]) -> list[str]:
    """A comma parts two items, unless it is in brackets, in a held item's name, or in "small, rusty key"."""
    value = _plain(value)
    if any(terms(value) == terms(item.label) for item in held):
        return [value]
    parts = [_plain(part).removeprefix("and ") for part in _COMMA.split(value)]
    is_phrase = " " in parts[-1] and " ".join(words(items.typed_item(bare(value))[0])) in " ".join(words(narration))
    if _is_nothing(parts[0]):
        return []
    return [name for name in ([value] if is_phrase and " " not in bare(parts[0]) else parts) if _is_name(name)]


def _item(name: str) -> Item:
    """What a line claims. "A coin" gives a number, as "1 coin" does."""
    item = Item.parse(bare(name).strip() or name)
    return item.but(written=item.label) if name.lower().startswith(("a ", "an ")) else item


def _gain(name: str, narration: str, held: Sequence[Item], plot: Sequence[Item], english: bool) -> Gain | None:
    new = _item(name)
    if not mentions(narration, new.name, [item.name for item in held]):
        return None
    known = meant_by(new.name, [*held, *plot], english=english)
    if not (known := [item for item in known if is_within(new.name, item.name, english=english)]):
        return Gain(gain=new if new.count > 1 else Item(name=new.name))
    if len(known) > 1 or known[0] not in held:
        return None
    # More of what is carried takes its name, so that the two are counted together.
    has_a_number = new.is_counted and new.written != new.name
    if new.is_counted and (
        known[0].is_counted or (has_a_number and is_within(known[0].name, new.name, english=english))
    ):
        more = known[0].with_count(new.count)
        return Gain(gain=more.but(written=more.label))
    return Gain(gain=new) if new.count > 1 else None


def _loss(name: str, narration: str, held: Sequence[Item], english: bool) -> Lose | None:
    some = _SOME.match(name)
    name = re.sub(r"^all (?:of )?", "", name[some.end() :] if some else name, flags=re.I)
    lost, names = _item(name), [item.name for item in held]
    item = same_item(lost.name, held, english=english) or same_item(_REMARK.sub("", lost.name), held, english=english)
    if item is None or not (mentions(narration, item.name, names) or mentions(narration, lost.name, names)):
        return None
    if item.count == 1 == lost.count:
        return None if some else Lose(lose=item)
    if lost.is_counted or some or _is_singular(lost.name, item):
        return Lose(lose=item.with_count(lost.count), taken=lost.count)
    return Lose(lose=item)


def _is_singular(name: str, counted: Item) -> bool:
    """Such as "coin" beside "four coins", or "torch" beside "3 × torch"."""
    ours, theirs = words(_REMARK.sub("", name))[-1:], words(counted.name)[-1:]
    if ours == theirs:
        return counted.written is None and name.isascii() and not name.endswith("s")
    return bool(ours and theirs) and ours[0][:3] == theirs[0][:3] and len(ours[0]) < len(theirs[0])
