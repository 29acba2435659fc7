"""Whether the model's prose bears out a thing that it reports. It need only have the head word of "brass key"."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

from rapidfuzz.distance import Prefix

from bot.game import matching
from bot.game.story.items import Item
from bot.narrator.text import escape, is_english, is_unspaced

_ARTICLES = (
    "a an the some your my his her their our its der die das den dem des ein eine einen dein deine le la les l un une "
    "el los las una il lo gli um uma"
)
_FILLER = {*_ARTICLES.split(), "s"}
# A "flask of oil" goes by either word, and a "key to the vault" only by the first.
_OF = re.compile(r" (?:of|de|du|d|del|di|da|do|mit|voll|and) ")
_AFTERTHOUGHT = re.compile(
    r"[(（:]| [-–—] | (?:to|with|from|for|in|on|at|by|under|near|behind|that|containing|aus|von|zum?|zur|für|con|à) "
)
_ACCENT = re.compile("[\u0300-\u036f\ufe0e\ufe0f]")
_MODIFIER = re.compile(r".*(?:[^\u3040-\u309f]の|的)(?=.)")
_LONGEST_ENDING = 5
_MERE_ENDINGS = {"ring", "key", "ice", "ale", "ore", "pen", "hat", "rum", "ear", "net", "tar", "ink", "ash"}


def _words(text: str) -> list[str]:
    """Unlike `text.words`, these keep emoji, the vowel signs of Indian scripts, and unspaced runs whole."""
    plain = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold())))
    kinds = ((character, unicodedata.category(character)) for character in plain)
    return "".join(c if kind[0] in "LMN" else f" {c} " if kind == "So" else " " for c, kind in kinds).split()


def _content(name: str) -> list[str]:
    found = _words(_OF.sub(" ", _AFTERTHOUGHT.sub(" ", name)))
    # A last word is never filler: it is the A of "key A".
    return [word for word in found[:-1] if word not in _FILLER] + found[-1:]


def _heads(name: str, english: bool) -> list[str]:
    """English and German put the head word last. Elsewhere it may be at either end."""
    heads = []
    for part in _OF.split(re.sub(r"\bd['’]", "d ", _AFTERTHOUGHT.split(name)[0] or name))[:2]:
        found = _content(part)
        found = [word for word in found if word.isalpha() and (len(word) > 1 or not word.isascii())] or found
        is_german = part[:1].islower() and part.rpartition(" ")[2][:1].isupper()
        heads += found[-1:] if english or is_german or is_unspaced(part) else found[:1] + found[-1:]
    return heads


def _unspaced_head(word: str) -> str:
    """Thai puts it first. Chinese, Japanese and Korean put it last, and one Chinese character is a word."""
    if word[0] < "\u3040":
        return word[:3]
    word = _MODIFIER.sub("", word)
    if katakana := re.search("[\u30a0-\u30ff]{2,4}$", word):
        return katakana[0]
    return word[-1] if "\u3400" <= word[-1] <= "\u9fff" and word[-1] not in "子儿头" else word[-2:]


def _ends_in(compound: str, word: str) -> bool:
    """A notebook is a book, but whiskey is no key."""
    before = compound.removesuffix("s").removesuffix(tail := word.removesuffix("s"))
    fits = len(tail) >= 3 and len(before) >= 3 and len(before + tail) >= 7 and compound.startswith(before + tail)
    return fits and tail not in _MERE_ENDINGS


def _is_form_of(word: str, other: str, english: bool) -> bool:
    if matching.is_same_word(word, other):
        return True
    if is_unspaced(word[-1]):
        # Japanese also shortens a compound to its first half.
        is_japanese = re.search("[\u3040-\u30ff]", other) and "の" not in word
        return _unspaced_head(word) in other or bool(is_japanese and word[: max(2, (len(word) + 1) // 2)] in other)
    if not (word[0].isalpha() and other[0].isalpha()):
        return False
    if _ends_in(other, word):
        return True
    if english:
        return False
    if "\u0590" <= word[0] <= "\u06ff":
        # Hebrew and Arabic join articles and prepositions to the front.
        return len(root := word.removeprefix("ال").rstrip("ةה")) > 1 and root in other
    stem = Prefix.similarity(word, other)
    changes = 2 if len(word) > 4 else 0 if word.isascii() and word[-1] not in "aeiou" else 1
    return stem >= max(3, len(word) - changes) and len(other) - stem <= min(stem + 1, _LONGEST_ENDING)


def _finder(text: str, english: bool, *, shortened: bool = True) -> Callable[[str], bool]:
    """With `shortened`, a text that has "bow" is taken to have "shortbow"."""
    told = set(_words(text))
    return lambda word: any(
        _is_form_of(word, other, english) or (shortened and _ends_in(word, other)) for other in told
    )


def mentions(text: str, item: str, others: Iterable[str] = ()) -> bool:
    """Where one of `others` has the same head word, the text must also have a word that tells them apart."""
    name, english = _name(item), is_english(text)
    is_told, wanted, heads = _finder(text, english), _content(name), _heads(name, english)
    if not (any(map(is_told, heads)) or sum(map(is_told, wanted)) * 2 > len(wanted)):
        return False
    for rival in map(_name, others):
        in_rival = _finder(rival, english)
        own = [word for word in wanted if not in_rival(word)]
        if own and any(map(in_rival, heads[:1])) and not any(map(is_told, own)):
            return False
    return True


def bare(name: str) -> str:
    """An item as a list shows it, with no article."""
    return re.sub(r"^(?:an?|the|some|your) ", "", name, flags=re.I)


def _name(label: str) -> str:
    return bare(escape(label).strip())


def is_within(name: str, other: str, *, english: bool = False) -> bool:
    """Whether the other says the same, and perhaps more: "lantern" is within "storm lantern", not "lantern oil"."""
    name, other = _name(name), _name(other)
    wanted, in_other, joined = _content(name), _finder(other, english, shortened=False), "".join(_words(other))
    has_all = all(set(word) <= set(joined) if is_unspaced(word) else in_other(word) for word in wanted)
    return bool(wanted) and has_all and any(map(_finder(name, english), _heads(other, english)))


def meant_by(name: str, held: Sequence[Item], *, english: bool = False) -> list[Item]:
    """The kinds of item that a name could refer to, from its best way of matching."""
    kinds = [item for at, item in enumerate(held) if not any(map(item.is_like, held[:at]))]
    fits = {i: (is_within(name, i.name, english=english), is_within(i.name, name, english=english)) for i in kinds}
    return (
        [item for item in kinds if _words(_name(item.name)) == _words(_name(name)) != []]
        or [item for item in kinds if all(fits[item])]
        or [item for item in kinds if any(fits[item])]
    )


def same_item(name: str, held: Sequence[Item], *, english: bool = False) -> Item | None:
    """The held item that a name refers to: "lantern" is the storm lantern, unless there is another lantern."""
    found = meant_by(name, held, english=english)
    return found[0] if len(found) == 1 else None
