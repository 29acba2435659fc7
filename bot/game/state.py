"""The exact facts of a story at one moment."""

from collections.abc import Sequence

from bot.game.scenario import Frozen, Hero, Scenario

FULL_HEALTH = 100
MAX_ITEMS = 20
_MAX_ROUTES = 40


class State(Frozen):
    luck: str
    """Secret. Every roll of the next turn derives from it."""
    progress: float = 0
    clock: float = 0
    beat: int = 0
    twists_told: int = 0
    meters: dict[str, int] = {}
    health: dict[str, int] = {}
    belongings: dict[str, tuple[str, ...]] = {}
    inventory: tuple[str, ...] = ()
    location: str | None = None
    routes: tuple[tuple[str, str], ...] = ()
    flags: tuple[str, ...] = ()

    def health_of(self, hero: str) -> int:
        return self.health.get(hero, FULL_HEALTH)

    def belongings_of(self, hero: Hero) -> tuple[str, ...]:
        return self.belongings.get(hero.name, hero.belongings)

    def standing(self, party: Sequence[Hero]) -> list[Hero]:
        return [hero for hero in party if self.health_of(hero.name) > 0]

    def held(self, party: Sequence[Hero]) -> list[str]:
        return [*self.inventory, *(item for hero in party for item in self.belongings_of(hero))]

    def moved_to(self, place: str | None) -> "State":
        if not place or place == self.location:
            return self
        routes = self.routes
        if self.location and not {(self.location, place), (place, self.location)} & set(routes):
            routes = (*routes, (self.location, place))[-_MAX_ROUTES:]
        return self.but(location=place, routes=routes)

    def without(self, item: str, party: Sequence[Hero]) -> "State":
        if item in self.inventory:
            return self.but(inventory=tuple(kept for kept in self.inventory if kept != item))
        for hero in party:
            if item in (owned := self.belongings_of(hero)):
                return self.but(belongings=self.belongings | {hero.name: tuple(k for k in owned if k != item)})
        return self


def first_state(scenario: Scenario, seed: str) -> State:
    return State(
        luck=seed,
        meters={meter.name: meter.start for meter in scenario.meters},
        inventory=scenario.inventory,
        location=scenario.location or (scenario.beats[0].location if scenario.beats else None),
    )
