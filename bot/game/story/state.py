"""The exact facts of a story at one moment."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Literal

from bot.game.base import Frozen, Line, Name
from bot.game.story import items
from bot.game.story.characters import LEFT_BEHIND, MAX_CHARACTERS, Character
from bot.game.story.detours import Detour
from bot.game.story.heroes import FULL_HEALTH, Hero
from bot.game.story.items import Held, Item

MAX_ITEMS = 20
"""The narrator's claims stop here. What the plot gives is never refused."""
_MAX_ROUTES = 40


class Support(Frozen):
    """What a hero has done for the next roll."""

    hero: str
    kind: Literal["help", "reroll", "shield"]
    friend: str | None = None
    """Whose roll it is for. None for whoever acts."""


class State(Frozen):
    luck: str
    """Secret. Every roll of the next turn derives from it."""
    progress: float = 0
    """A reading of the goals done, which is 100 once the last is."""
    clock: float = 0
    meters: dict[str, int] = {}
    health: dict[str, int] = {}
    belongings: dict[str, tuple[Item, ...]] = {}
    """By hero. One who is not listed still has what they began with."""
    inventory: tuple[Item, ...] = ()
    location: str | None = None
    routes: tuple[tuple[str, str], ...] = ()
    flags: tuple[str, ...] = ()
    """Secret, since a mystery's answer is one."""
    clues: tuple[str, ...] = ()
    characters: tuple[Character, ...] = ()
    acted: dict[str, int] = {}
    """How many turns each hero has had, for those who were at the table for the last one."""
    played: tuple[Name, ...] = ()
    """Every hero who has been at the table for a turn."""
    signatures_used: dict[str, int] = {}
    """How often each hero has used their signature move."""
    aim: Line | None = None
    """What wins a story whose scenario does not say."""
    scene: int = 0
    """Counted from 0. The fields below start afresh with each scene."""
    detour: Detour | None = None
    """An improvised scene, played in place of the author's. Read it through `Course.scene`."""
    steps: dict[int, int] = {}
    """By goal, counted from 1."""
    goals_done: tuple[int, ...] = ()
    ways_taken: tuple[tuple[int, int], ...] = ()
    """The goal and the way, numbered as in a ruling. Each works once."""
    twists_told: tuple[int, ...] = ()
    scene_turns: int = 0
    conditions: dict[str, str] = {}
    """By hero."""
    support: tuple[Support, ...] = ()
    helped: tuple[str, ...] = ()
    exchanges: dict[str, int] = {}
    """How often each hero has talked to someone. A table with no heroes shares the empty key."""

    @property
    def finished(self) -> bool:
        return self.progress >= 100

    def meets(self, when: Mapping[str, bool]) -> bool:
        return all((flag in self.flags) == wanted for flag, wanted in when.items())

    def health_of(self, hero: str) -> int:
        return self.health.get(hero, FULL_HEALTH)

    def belongings_of(self, hero: Hero) -> tuple[Item, ...]:
        return self.belongings.get(hero.name, hero.gear)

    def standing(self, party: Sequence[Hero]) -> list[Hero]:
        return [hero for hero in party if self.health_of(hero.name) > 0]

    def items(self, party: Sequence[Hero]) -> list[Held]:
        owned = (Held(item, hero.name) for hero in party for item in self.belongings_of(hero))
        return [*(Held(item, None) for item in self.inventory), *owned]

    def held(self, party: Sequence[Hero]) -> list[Item]:
        return [held.item for held in self.items(party)]

    def find(self, item: Item, party: Sequence[Hero], owner: str | None = None) -> Held | None:
        """The party's item of that kind: this owner's, if several have one."""
        found = [held for held in self.items(party) if held.item.is_like(item)]
        return min(found, key=lambda held: held.owner != owner, default=None)

    def find_enough(self, item: Item, party: Sequence[Hero], owner: str | None = None) -> Held | None:
        """Like `find`, among those who have at least that many."""
        found = [held for held in self.items(party) if held.item.covers(item)]
        return min(found, key=lambda held: held.owner != owner, default=None)

    def with_more(self, held: Held, count: int, party: Sequence[Hero]) -> "State":
        """Changes how many of an item its owner has, by a number that may be negative."""
        owned = items.added([each.item for each in self.items(party) if each.owner == held.owner], held.item, count)
        if held.owner is None:
            return self.but(inventory=owned)
        return self.but(belongings=self.belongings | {held.owner: owned})

    def moved_to(self, place: str | None) -> "State":
        if not place or place == self.location:
            return self
        routes = self.routes
        if self.location and not {(self.location, place), (place, self.location)} & set(routes):
            routes = (*routes, (self.location, place))[-_MAX_ROUTES:]
        return self.but(location=place, routes=routes)

    def character(self, name: str) -> Character | None:
        """Whoever has this id or goes by just this name, as an author's effects refer to them."""
        by_name = (each for each in self.characters if each.goes_by(name))
        return next(chain((each for each in self.characters if each.id == name), by_name), None)

    def knowing(self, person: Character) -> "State":
        """When there are too many, the party forgets the earliest who made no impression."""
        if old := self.character(person.id):
            return self.but(characters=tuple(person if each is old else each for each in self.characters))
        forgotten = (
            min(self.characters, key=lambda each: bool(each.regard)) if len(self.characters) >= MAX_CHARACTERS else None
        )
        return self.but(characters=(*(each for each in self.characters if each is not forgotten), person))

    def rested(self) -> "State":
        return self.but(helped=(), exchanges={})

    def in_scene(self, scene: int, detour: Detour | None = None) -> "State":
        state = self.rested().but(scene=scene, steps={}, goals_done=(), ways_taken=(), twists_told=(), scene_turns=0)
        if detour:
            # It shares its number with the scene before, whose people stay behind.
            state = state.but(
                characters=tuple(each.but(scene=min(each.scene, LEFT_BEHIND)) for each in self.characters)
            )
        return state.but(detour=detour, conditions={}, support=())
