"""Which of a module's sections are places, and how its text says that they are joined."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import networkx

from bot.game.plot import MAX_ROOMS
from bot.library.importers.modules.markdown import Section
from bot.narrator.text import sentences, terms

# English, German, French, Spanish, Italian, Portuguese, Polish and Russian, by how each word begins.
_WAY_WORDS = terms(
    "door gate exit stair step passage corridor hallway tunnel lead open connect north south east west down ladder "
    "path bridge arch shaft toward descend climb continu tür treppe gang führt weg nord süd ost ausgang port escalier "
    "couloir mène sortie donne sud ouest puerta escalera pasillo lleva conduce salida norte scala corridoio escada "
    "drzwi schody korytarz prowadz двер лестниц коридор вед выход проход"
)
_SECRET_WORDS = terms(
    "secret hidden conceal geheim verborgen versteckt caché dérobé oculta segret nascost ukryt tajn тайн потайн скрыт"
)
_WAY, _SECRET = (re.compile(rf"\b(?:{'|'.join(each)})") for each in (_WAY_WORDS, _SECRET_WORDS))
_COUNTED = re.compile(r"(?<![\w'’+/,.-])([A-Z]{0,2}-?\d{1,3}[a-zA-Z]?)(?![\w'’%+/]|[,.]\d)(?=( ?[-–]?[^\W\d]*))")
_REFERS = re.compile(
    r"(?i)(?:[(#→>]|\b(?:rooms?|areas?|locations?|to|towards?|into|see|raum|räumen?|bereich|nach|zu|salles?|zones?|"
    r"pièce|vers|en|sala|área|habitación|zona|stanza|do|комнат\w*|зал\w*)) ?$"
)
_MEASURES = frozenset(
    terms("ft feet foot inches miles m meter metres mètres metros fuß pieds pies gp sp hp damage turns rounds in")
)
_PLACE_LISTS = terms("locations rooms areas places orte räume lieux salles lugares luoghi локации")
_FAN = 4
_MOST_NAME_WORDS = 6


class Place(NamedTuple):
    """A section with those under it, by a name that no other has."""

    name: str
    sections: Sequence[Section]

    @property
    def key(self) -> str | None:
        return self.sections[0].key


class Link(NamedTuple):
    start: str
    end: str
    is_secret: bool = False


def named(sections: Sequence[Section]) -> dict[str, int]:
    """Where each headed section is, by its name. Namesakes get their key, or a number."""
    namesakes, found = Counter(each.title.casefold() for each in sections), dict[str, tuple[str, int]]()
    for at, each in enumerate(sections):
        title = each.title.replace(",", "").replace("|", "/")
        name = f"{title} ({each.key})" if each.key and namesakes[each.title.casefold()] > 1 else title
        name = f"{title} ({at})" if name.casefold() in found else name
        if title:
            found[name.casefold()] = name, at
    return dict(found.values())


def evident(sections: Sequence[Section]) -> list[str]:
    """The places that can be told without a model: keyed rooms, or else what is listed under such as "Locations"."""
    names = named(sections)
    keyed = [name for name, at in names.items() if sections[at].key]
    # A table of contents has the keys and no text.
    keyed = [name for name in keyed if any(each.text for each in _with_parts(sections, names[name], ()))]
    # So has a summary, and the fuller entry is the room.
    by_size = sorted(keyed, key=lambda name: len(sections[names[name]].text))
    fullest = set(
        {(sections[names[name]].key, terms(sections[names[name]].title)[:1]): name for name in by_size}.values()
    )
    keyed = [name for name in keyed if name in fullest]
    if len(keyed) > 1:
        return keyed[:MAX_ROOMS]
    lists = (at for at in names.values() if set(terms(sections[at].title)) & set(_PLACE_LISTS))
    listed = {id(part) for at in lists for part in _under(sections, at)}
    return [name for name, at in names.items() if id(sections[at]) in listed and sections[at].text][:MAX_ROOMS]


def _under(sections: Sequence[Section], at: int) -> list[Section]:
    parts = list(_with_parts(sections, at, ()))[1:]
    return [part for part in parts if part.level == min(each.level for each in parts[:1])]


def _with_parts(sections: Sequence[Section], at: int, others: Collection[int]) -> Iterator[Section]:
    yield sections[at]
    for later in range(at + 1, len(sections)):
        if sections[later].level <= sections[at].level or later in others:
            return
        yield sections[later]


def gathered(sections: Sequence[Section], names: Sequence[str]) -> list[Place]:
    """A name that no heading has is a place with no text."""
    where = {name.casefold(): at for name, at in named(sections).items()}
    starts = {where[name.casefold()] for name in names if name.casefold() in where}
    return [
        Place(name, [*_with_parts(sections, where[name.casefold()], starts)])
        if name.casefold() in where
        else Place(name, [Section(0, name)])
        for name in names
    ]


def stated_links(places: Sequence[Place]) -> list[Link]:
    """A sentence about a door, a stair or the like joins its place to any other that it gives the key or name of."""
    by_key: dict[str | None, list[int]] = {}
    for at, place in enumerate(places):
        by_key.setdefault(place.key, []).append(at)
    by_name = {terms(place.name): at for at, place in enumerate(places)}
    found: dict[frozenset[int], Link] = {}
    for at, place in enumerate(places):
        for sentence in (each for part in place.sections for line in part.text.split("\n") for each in sentences(line)):
            said = terms(sentence)
            if not (_WAY.search(" ".join(said)) or "→" in sentence):
                continue
            # Where each level numbers its rooms afresh, the nearest is meant.
            others = [min(by_key[key], key=lambda other: abs(other - at)) for key in _keys(sentence) if key in by_key]
            runs = (said[i : i + n] for i in range(len(said)) for n in range(1, _MOST_NAME_WORDS + 1))
            others += [
                by_name[run]
                for run in runs
                if run in by_name and (len(run) > 1 or places[by_name[run]].name in sentence)
            ]
            for other in (each for each in others if each != at):
                link = Link(place.name, places[other].name, bool(_SECRET.search(" ".join(said))))
                found[frozenset((at, other))] = max(found.get(frozenset((at, other)), link), link, key=lambda it: it[2])
    return list(found.values())


def _keys(sentence: str) -> Iterator[str]:
    """The numbers in a sentence that point to a room, and do not count or measure something."""
    for found in _COUNTED.finditer(sentence):
        before, after = sentence[max(0, found.start() - 20) : found.start()], found[2].strip(" -–").lower()
        if after not in _MEASURES and (_REFERS.search(before) or not after or not found[1][0].isdigit()):
            yield found[1].upper()


def missing_links(places: Sequence[Place], links: Sequence[Link]) -> list[Link]:
    """What joins the places that nothing else does, in the order of the text.

    Numbered rooms with no stated exits at all rest on a picture, and branch so that there is a choice of way.
    """
    groups: networkx.utils.UnionFind[str] = networkx.utils.UnionFind()
    for link in links:
        groups.union(link.start, link.end)
    fan, added = 1 if links or not all(place.key for place in places) else _FAN, []
    for at, place in enumerate(places[1:]):
        if groups[before := places[at - at % fan].name] != groups[place.name]:
            groups.union(before, place.name)
            added.append(Link(before, place.name))
    return added
