"""Items. A label such as "four coins" is read once, where it comes in, and from then on is a name and a count."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Annotated, Any, NamedTuple

from pydantic import (
    Field,
    SerializerFunctionWrapHandler,
    StringConstraints,
    TypeAdapter,
    WithJsonSchema,
    WrapSerializer,
    model_serializer,
    model_validator,
)

from bot.game import matching, numerals
from bot.game.base import Frozen, Label

MAX_COUNT = 999_999_999
Count = Annotated[int, Field(ge=1, le=MAX_COUNT)]

# Chinese and Japanese put one of these after a number.
_COUNTERS = "枚個个本つ把支块瓶张"
_DIGITS = r"(?P<count>[1-9]\d{0,2}(?:[,.]\d{3}){1,2}|[1-9]\d{0,8})"
_COUNT_FIRST = re.compile(
    rf"{_DIGITS}(?:(?P<times> ?[×x] )| (?=\D)|[{_COUNTERS}]の?(?=\D)|(?=(?i:[cegps]p|g|cr)$))(?P<name>.+)"
)
_COUNT_LAST = re.compile(
    rf"(?P<name>.+?)(?: ?(?:(?:×| x) ?|\([×x]?(?=[\d,.]+\)))|(?<![\d,.]) ?(?=\d+[{_COUNTERS}])|(?<=^[$£€¥])){_DIGITS}"
    rf"[){_COUNTERS}]?"
)
_UNITS = frozenset(
    matching.terms(
        "mm cm ml kg lb oz ft inch foot yard metre meter mile league litre liter gallon gauge volt watt carat"
    )
)
_PLURALS_WITHOUT_S = frozenset(
    matching.terms("gold silver copper platinum gp sp cp pence yen fish sheep deer dice teeth feet geese mice oxen men")
)
_YEARS = range(1001, 2100)
# A noun that is sure to be made singular by dropping its last letter.
_PLAIN_PLURAL = re.compile(r"[\w ]*(?:[b-df-gj-rt]|[b-df-gj-np-rt]e)s", re.ASCII)
_WRITTEN_NUMBER = re.compile(_DIGITS)
_LABEL = TypeAdapter[str](Label)


class Item(Frozen):
    """Some number of one kind of thing. It can also be given as its label."""

    name: Label
    count: Count = 1
    written: Annotated[str, StringConstraints(min_length=1, max_length=140, pattern=r"^[^\x00-\x1f]*$")] | None = None
    """Its label, where that is not simply the name or "3 × name"."""

    @model_validator(mode="before")
    @classmethod
    def _from_label(cls, value: Any) -> Any:
        if isinstance(value, dict | Item):
            return value
        name, count, written = _parts(value.strip()) if isinstance(value, str) else (value, 1, None)
        return {"name": _LABEL.validate_python(name), "count": count, "written": written}

    @model_serializer(mode="wrap")
    def _without_defaults(self, fields: SerializerFunctionWrapHandler) -> Any:
        return {name: value for name, value in fields(self).items() if value not in (1, None)}

    @staticmethod
    def parse(label: str) -> "Item":
        return Item.model_validate(label)

    @property
    def label(self) -> str:
        return self.written or _plain_label(self.name, self.count)

    @property
    def is_counted(self) -> bool:
        """Whether its label gives a number. To lose "torch" is to lose them all."""
        return self.count > 1 or self.written is not None

    def __str__(self) -> str:
        return self.label

    def is_like(self, other: "Item") -> bool:
        """Whether they are one kind of thing, however many there are of each."""
        return matching.is_same_name(self.name, other.name)

    def covers(self, wanted: "Item") -> bool:
        return self.is_like(wanted) and self.count >= wanted.count

    def with_count(self, count: int) -> "Item":
        """So many of it, written the same way as far as that can be done without knowing its language's plurals."""
        if count == self.count:
            return self
        if self.written is None or (self.count == 1 and " " in self.written):
            return Item(name=self.name, count=count)
        before, name, after = self.written.rpartition(self.name)
        if count == 1 and before.endswith(" "):
            if " of " in name or not _PLAIN_PLURAL.fullmatch(name):
                return Item(name=name, written=f"1 × {name}")
            name = name[:-1]
        if before[:1].isalpha():
            before = f"{numerals.spell(count, like=before)} "
        else:
            before, after = (_WRITTEN_NUMBER.sub(str(count), part) for part in (before, after))
        return Item(name=name or self.name, count=count, written=f"{before}{name}{after}")


def _as_label(item: Item, as_record: SerializerFunctionWrapHandler) -> Any:
    return item.label if _parts(item.label) == (item.name, item.count, item.written) else as_record(item)


ItemText = Annotated[Item, WrapSerializer(_as_label), WithJsonSchema(_LABEL.json_schema())]
"""An item in a scenario, which is written as its label wherever that reads back as the same item."""


class Held(NamedTuple):
    item: Item
    owner: str | None
    """None for the party's pack."""


def _plain_label(name: str, count: int) -> str:
    return name if count == 1 else f"{count} × {name}"


@lru_cache(maxsize=1024)
def _parts(label: str) -> tuple[str, int, str | None]:
    name, count = _split(label) if len(label) <= 140 else (label, 1)
    return name, count, None if label == _plain_label(name, count) else label


def _split(label: str) -> tuple[str, int]:
    if found := _COUNT_FIRST.fullmatch(label) or _COUNT_LAST.fullmatch(label):
        name, count = found["name"].strip(), int(found["count"].replace(",", "").replace(".", ""))
        is_year = found["count"].isdecimal() and count in _YEARS and count % 100 and not _is_plural(name)
        is_name = label[0].isdecimal() and not found.groupdict().get("times") and (is_year or _is_size(name))
        return (label, 1) if is_name else (name, count)
    words = label.split(" ")
    count, length, is_english = numerals.read(words[:-1])
    name = " ".join(words[length:]).strip()
    # Such as "six shooter" and "Ten of Swords", but not "Three Silver Coins".
    is_name = _is_size(name) or (is_english and (name.startswith("of ") or (count > 1 and not _is_plural(name))))
    return (name, count) if length and not is_name else (label, 1)


def _is_size(name: str) -> bool:
    """Such as the "mm pistol" of a 9 mm pistol, but not the "kg of flour"."""
    unit, *rest = name.lower().split() or [""]
    return unit in _UNITS and bool(rest) and rest[0] != "of"


def _is_plural(name: str) -> bool:
    return any(word.endswith("s") or word in _PLURALS_WITHOUT_S for word in matching.terms(name))


def labels(some: Iterable[Item]) -> list[str]:
    return [item.label for item in some]


def added(owned: Sequence[Item], item: Item, count: int) -> tuple[Item, ...]:
    """One owner's items with so many more of a kind, or fewer if the number is negative."""
    stacks = [each for each in owned if each.is_like(item)]
    left = min(MAX_COUNT, sum(each.count for each in stacks) + count)
    # A name is surest to be plural where it had a count.
    model = next((each for each in (*stacks, item) if each.count > 1), stacks[0] if stacks else item)
    at = owned.index(stacks[0]) if stacks else len(owned)
    return (*owned[:at], *([model.with_count(left)] if left > 0 else []), *(e for e in owned[at:] if e not in stacks))


def meant(typed: str, among: Sequence[Held]) -> Held | None:
    """What a player means by a name, with or without a number: the first of them, if all that fit are of one kind."""
    for name in (typed, typed_item(typed)[0]):
        if found := matching.meant(name, among, lambda held: [held.item.name]):
            return found[0] if all(held.item.is_like(found[0].item) for held in found) else None
    return None


def typed_item(typed: str) -> tuple[str, int | None]:
    """The name and the number, if there is one, in what a player asks for: "twenty coins", or "two torch"."""
    words = typed.split()
    name, count, written = _parts(" ".join(words))
    if count > 1 or written:
        return name, count
    count, length, _ = numerals.read(words[:-1])
    return (" ".join(words[length:]), count) if length else (typed, None)


def amount_in(action: str, item: Item) -> int | None:
    """The number that an action puts before an item's name. One word may come between: "five shiny coins"."""
    name = [word for word in matching.terms(item.name) if word not in matching.COMMON_WORDS]
    for clause in action.replace(", ", ". ").split(". "):
        words = list(matching.terms(clause))
        for at, word in enumerate(words):
            if not any(matching.is_same_word(word, other) for other in name):
                continue
            before = " ".join(words[:at])
            for filler in ("my", "our", "the", "these", "those"):
                before = f"{before} ".replace(f" of {filler} ", " ").strip()
            lead = before.split()
            skippable = lead[-1:] and lead[-1] not in matching.COMMON_WORDS
            if amount := numerals.ending(lead) or (skippable and numerals.ending(lead[:-1])):
                return min(MAX_COUNT, amount)
    return None
