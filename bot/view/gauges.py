"""The numbers that players see, for any front end to draw."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from bot.game.scenario import PROGRESS, Scenario
from bot.game.settings import Settings
from bot.game.story.heroes import FULL_HEALTH, Hero
from bot.game.story.state import State

Colour = Literal["green", "amber", "red", "blue"]


class Gauge(NamedTuple):
    name: str
    value: int
    change: int
    fill: float
    colour: Colour
    hero: bool = False
    clock: bool = False

    def cells(self, width: int) -> int:
        """How many cells to fill: none only when empty, all only when full."""
        return round(self.fill * width) if self.fill in (0, 1) else max(1, min(width - 1, round(self.fill * width)))


def gauges(
    scenario: Scenario, settings: Settings, state: State, before: State | None, party: Sequence[Hero]
) -> list[Gauge]:
    before = before or state
    shown = []
    if scenario.has_clock and settings.length != "endless":
        shown.append(_gauge(PROGRESS, state.progress, before.progress, "neither"))
        shown.append(_gauge(scenario.clock, state.clock, before.clock, "low")._replace(clock=True))
    for meter in scenario.meters:
        name = meter.name
        shown.append(_gauge(name, state.meters[name], before.meters[name], meter.good, meter.min, meter.max))
    for hero in party if scenario.dice else ():
        health = _gauge(hero.name, state.health_of(hero.name), before.health_of(hero.name), "high", 0, FULL_HEALTH)
        shown.append(health._replace(hero=True))
    return shown


def _gauge(name: str, value: float, was: float, good: str, low: int = 0, high: int = 100) -> Gauge:
    fill = (value - low) / (high - low)
    well = fill if good == "high" else 1 - fill
    colour: Colour = "blue" if good == "neither" else "green" if well > 0.6 else "amber" if well > 0.3 else "red"
    return Gauge(name, int(value), int(value) - int(was), fill, colour)
