"""From a save of any earlier version to today's, a version at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bot.old_formats import Json, scenario_1, story_1, story_2


class Malformed(Exception):
    """A part of a save has a shape that no release wrote."""

    def __init__(self, address: tuple[str | int, ...]) -> None:
        self.address = address


@contextmanager
def _reading(*address: str | int) -> Iterator[None]:
    """A save is a stranger's file, and the steps take its shape on trust."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError):
        raise Malformed(address) from None


def _from_1(old: Json) -> Json:
    with _reading("scenario"):
        scenario = scenario_1.scenario(old["scenario"])
    with _reading("settings"):
        if (settings := old["settings"]).get("length", "medium") not in story_1.TURNS:
            raise ValueError("no such length")
    turns = []
    with _reading("turns"):
        for number, turn in enumerate(old["turns"]):
            with _reading("turns", number):
                turns.append(story_1.turn(turn, scenario, settings))
    return old | {"scenario": scenario, "turns": turns}


def _adventure_from_2(old: Json, *within: str | int) -> Json:
    turns = []
    with _reading(*within, "turns"):
        for number, turn in enumerate(old["turns"]):
            with _reading(*within, "turns", number):
                turns.append(story_2.turn(turn))
    with _reading(*within, "asides"):
        heroes = old.get("heroes", [])
        names = [hero["name"] for hero in heroes]
        # A loaded game seats only one of the heroes who made them.
        asides = [story_2.aside(each, names) | {"newcomers": heroes} for each in old.get("asides", ())]
    return old | {"turns": turns, "asides": asides}


def _from_2(old: Json) -> Json:
    with _reading("earlier"):
        earlier = [_adventure_from_2(each, "earlier", place) for place, each in enumerate(old.get("earlier", ()))]
    return _adventure_from_2(old) | {"earlier": earlier}


STEPS: dict[int, Callable[[Json], Json]] = {1: _from_1, 2: _from_2}
"""By the version that each reads, oldest first. Each gives the next version."""


def upgraded(save: Json) -> Json:
    """A save whose version has no step is left as it is."""
    for version, step in STEPS.items():
        if save["hearthtale_save"] == version:
            save = step(save) | {"hearthtale_save": version + 1}
    return save
