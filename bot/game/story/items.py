"""Counting things. An item is kept as the words that players see, and a number at its front is its count."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, NamedTuple

from pydantic import ValidatorFunctionWrapHandler, WrapValidator

from bot.game.base import Label

MAX_COUNT = 999
LONGEST_LABEL = 100
"""Room for the longest name and any count."""
_NUMBER_WORDS = [
    words.split()
    for words in (
        "one two three four five six seven eight nine ten eleven twelve",
        "ein/eine/einen zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
        "un/une deux trois quatre cinq six sept huit neuf dix onze douze",
        "un/una dos tres cuatro cinco seis siete ocho nueve diez once doce",
        "um/uma dois/duas três quatro cinco seis sete oito nove dez onze doze",
        "uno/una due tre quattro cinque sei sette otto nove dieci undici dodici",
        "один/одна/одну два/две три четыре пять шесть семь восемь девять десять одиннадцать двенадцать",
    )
]
# These are also plain English, as in "elf bread" and "due notice".
_AMBIGUOUS = {"elf", "once", "due", "dos", "sept", "otto"}
_NUMBERS = {
    word: (number, language)
    for language in reversed(_NUMBER_WORDS)
    for number, forms in enumerate(language, 1)
    for word in forms.split("/")
    if word not in _AMBIGUOUS
}
# Chinese and Japanese put one of these after a number.
_COUNTERS = "枚個个本つ把支块瓶张"
_DIGITS = re.compile(rf"(?P<count>\d{{1,3}})(?: ?[×x] |(?: |[{_COUNTERS}]の?)(?=\D))(?P<name>.+)")
_UNITS = "mm|cm|ml|kg|lb|oz|ft|inch|foot|yard|metre|meter|mile|league|litre|liter|gallon|gauge|volt|watt|carat"
# Such as "9 mm pistol", "Ten of Swords" and "Four Leaf Clover", but not "3 kg of flour" or "Three Silver Coins".
_NAMED_WITH_A_NUMBER = re.compile(
    rf"(?i:\w+ (?:{_UNITS}) (?!of ).+)"
    rf"|(?:{'|'.join(_NUMBER_WORDS[0][1:]).title()}) (?:of [A-Z]\w+|(?:[A-Z]\w+ )+[A-Z]\w*[^s])"
)
_DIGITS_LAST = re.compile(
    rf"(?P<name>.+?) ?(?:(?:×| x) ?|\([×x]|(?<!\d)(?=\d+[{_COUNTERS}]))(?P<count>\d{{1,3}})[){_COUNTERS}]?"
)
_PLURALS = (
    ("s", ""),
    ("ies", "y"),
    ("ves", "f"),
    ("ves", "fe"),
    *((f"{end}es", end) for end in ("ch", "sh", "x", "ss", "o")),
)


class Item(NamedTuple):
    label: str
    owner: str | None
    """None for the party's pack."""


@lru_cache(maxsize=1024)
def split(label: str) -> tuple[int | None, str]:
    """The count, if the label gives one, and the name: "four coins" is 4 and "coins"."""
    if _NAMED_WITH_A_NUMBER.fullmatch(label):
        return None, label
    if (found := _DIGITS.fullmatch(label) or _DIGITS_LAST.fullmatch(label)) and int(found["count"]):
        return int(found["count"]), found["name"]
    first, _, rest = label.partition(" ")
    return (_NUMBERS[first.lower()][0], rest) if rest and first.lower() in _NUMBERS else (None, label)


def _check_without_its_count(label: object, check: ValidatorFunctionWrapHandler) -> object:
    if isinstance(label, str) and len(label) <= LONGEST_LABEL and (name := split(label)[1]) != label:
        check(name)
        return label.strip()
    return check(label)


CountedLabel = Annotated[Label, WrapValidator(_check_without_its_count)]
"""The limit is on the name alone, since play can put a count in front of any item."""


def count(label: str) -> int:
    return split(label)[0] or 1


def is_same(label: str, other: str) -> bool:
    """Whether they are one kind of thing, however many there are of each."""
    return not singulars(split(label)[1].casefold()).isdisjoint(singulars(split(other)[1].casefold()))


def covers(held: str, wanted: str) -> bool:
    return is_same(held, wanted) and count(held) >= count(wanted)


@lru_cache(maxsize=4096)
def singulars(name: str) -> frozenset[str]:
    """The name, and whatever it could be the English plural of."""
    return frozenset({name, *(name.removesuffix(end) + stem for end, stem in _PLURALS if name.endswith(end))})


def with_count(label: str, number: int) -> str:
    """Written the way that the label was, as far as that can be done without knowing its language's plurals."""
    old, name = split(label)
    if number == (old or 1):
        return label
    language = _NUMBERS.get(label.partition(" ")[0].lower(), (0, []))[1]
    if (old or 1) == 1 or "×" in label or _NAMED_WITH_A_NUMBER.fullmatch(f"{number} {name}"):
        return name if number == 1 else f"{number} × {name}"
    if number == 1:
        plain_plural = re.fullmatch(r"[\w ]*(?:[b-df-gj-rt]|[b-df-gj-np-rt]e)s", name, re.ASCII) and " of " not in name
        return f"{'one' if language is _NUMBER_WORDS[0] else 1} {name[:-1]}" if plain_plural else f"1 × {name}"
    word = language[number - 1].partition("/")[0] if number <= len(language) else ""
    return f"{word if word in _NUMBERS else number} {name}"


def exactly(label: str, number: int) -> str:
    """Like `with_count`, but it always gives the number. To lose "torch" is to lose all of "3 × torch"."""
    counted = with_count(label, number)
    return counted if split(counted)[0] else f"{number} × {counted}"


def number_named(action: str, label: str) -> int:
    """How many of a counted item an action parts with: the number that it puts before the item's name, or else one."""
    name = [word for word in split(label)[1].casefold().split() if len(word) > 2]
    words = re.findall(r"\w+|\S", re.sub(r"\bof (?:my|our|the|these|those) ", "", action.casefold()))
    for at, word in enumerate(words):
        if any(_is_form_of(word, other) for other in name):
            # One word may come between, as in "five shiny coins".
            for before in reversed(words[max(0, at - 2) : at]):
                if number := int(before) if before.isdecimal() else _NUMBERS.get(before, (0,))[0]:
                    return min(count(label), number)
                if before in ("a", "an", "the", "my", "our") or not before.isalpha():
                    break
    return 1


def _is_form_of(word: str, other: str) -> bool:
    """Beyond English, a number can change the ending of the word after it."""
    return bool(singulars(word) & singulars(other)) or (not word.isascii() and word[:4] == other[:4])


def meant(typed: str, among: Sequence[Item]) -> Item | None:
    """What a player means by a name: the first item of that kind, or else the only one that has all its words."""
    name = re.sub(r"^(?:an?|the|my) ", "", split(typed.strip())[1].casefold())
    if same := [item for item in among if is_same(item.label, name)]:
        return same[0]

    def has_its_words(item: Item) -> bool:
        forms = {form for word in item.label.casefold().split() for form in singulars(word)}
        return all(singulars(word) & forms for word in name.split())

    return found[0] if name and len(found := [*filter(has_its_words, among)]) == 1 else None
