"""Numbers that are written as words: any in English, and up to twelve in six other languages."""

from collections.abc import Sequence
from typing import NamedTuple

_TO_TWELVE = [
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
_SMALL = {
    word: (number, language)
    for language in reversed(_TO_TWELVE)
    for number, forms in enumerate(language, 1)
    for word in forms.split("/")
    if word not in _AMBIGUOUS
}
_TEENS = "thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ENGLISH = {word: number for number, word in enumerate([*_TO_TWELVE[0], *_TEENS.split()], 1)}
_ENGLISH |= {word: 10 * number for number, word in enumerate(_TENS.split(), 2)}
_MULTIPLES = {"dozen": 12, "hundred": 100, "thousand": 1000}
_LONGEST = 8


class Numeral(NamedTuple):
    value: int = 1
    length: int = 0
    """In words. It is 0 where there is no number."""
    is_english: bool = False


def read(words: Sequence[str]) -> Numeral:
    """The number that these words begin with."""
    for length in range(min(_LONGEST, len(words)), 0, -1):
        if value := _english(" ".join(words[:length]).lower().replace("-", " ").split()):
            return Numeral(value, length, True)
    return Numeral(_SMALL[words[0].lower()][0], 1) if words and words[0].lower() in _SMALL else Numeral()


def ending(words: Sequence[str]) -> int | None:
    """The number that these words end with, in digits or in words."""
    head, *groups = "".join(words[-1:]).replace(".", ",").split(",")
    if (digits := "".join([head, *groups])).isdecimal() and all(len(group) == 3 for group in groups):
        return int(digits)
    tails = (words[start:] for start in range(max(0, len(words) - _LONGEST), len(words)))
    return next((found.value for tail in tails if (found := read(tail)).length == len(tail)), None)


def _english(words: Sequence[str]) -> int | None:
    thousands = value = 0
    room = 100
    for at, word in enumerate(words):
        if word in _MULTIPLES and value < _MULTIPLES[word]:
            value, room = (value or 1) * _MULTIPLES[word], 0 if word == "dozen" else 100
            thousands, value = (value, 0) if word == "thousand" else (thousands, value)
        elif _ENGLISH.get(word, room) < room:
            value, room = value + _ENGLISH[word], 10 if _ENGLISH[word] >= 20 else 0
        elif not _joins(words, at):
            return None
    return thousands + value


def _joins(words: Sequence[str], at: int) -> bool:
    """Whether a word is the "a" or the "and" of "a hundred and one"."""
    if at + 1 == len(words):
        return False
    return words[at - 1] in _MULTIPLES and words[at] == "and" if at else words[0] == "a" and words[1] in _MULTIPLES


def spell(number: int, like: str) -> str:
    """A number as a word in the language of the numeral `like`, if it has a safe one, and otherwise in digits."""
    _, language = _SMALL.get(like.strip().lower(), (0, []))
    word = language[number - 1].partition("/")[0] if number <= len(language) else ""
    return word if word in _SMALL else str(number)
