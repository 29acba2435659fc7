"""What every kind of effect has."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from bot.game.base import Conditional
from bot.game.story.heroes import Hero
from bot.game.story.items import Item
from bot.game.story.meters import Meter
from bot.game.story.state import State


class Context(NamedTuple):
    """What an effect needs to know beside the state."""

    party: Sequence[Hero] = ()
    hero: str | None = None
    """Who acted, and so whom it befalls."""
    meters: Sequence[Meter] = ()
    tick: float = 0
    """What one turn adds to the clock."""
    dice: bool = True

    def has(self, name: str | None) -> bool:
        return any(hero.name == name for hero in self.party)

    def victim(self, named: str | None) -> str | None:
        """Whom a wound or a condition befalls. Without dice there is no health to show, so nobody can be hurt."""
        hero = named or self.hero
        return hero if self.dice and self.has(hero) else None


class Effect(Conditional):
    def apply(self, state: State, context: Context) -> tuple[State, Self] | None:
        """The new state and the effect exactly as it happened, or None if it could not happen."""
        return state, self

    def scaled(self, factor: float) -> Self:
        """A lighter or heavier cost."""
        return self

    def cue(self, state: State) -> str:
        """What the narrator is asked to tell. `state` is the one after the turn."""
        return ""

    @property
    def caption(self) -> str:
        """What the card and the book print. Empty where a bar shows it already."""
        return ""

    @property
    def stats_line(self) -> str:
        """How the narrator reports it, for the kinds that it may claim."""
        return ""

    @property
    def names(self) -> Mapping[str, str]:
        """What it refers to, by kind, which its scenario must define."""
        return {}

    @property
    def item(self) -> Item | None:
        """The item that it moves."""
        return None
