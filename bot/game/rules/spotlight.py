"""Whose turn it is. The offered options and any tie go to whoever has acted least."""

from collections.abc import Iterable, Sequence

from bot.game.story.heroes import Hero
from bot.game.story.state import State
from bot.game.turn import Plan


def _turns(state: State, party: Sequence[Hero]) -> dict[str, int]:
    """A newcomer starts level with whoever has acted least."""
    fewest = min((state.acted[hero.name] for hero in party if hero.name in state.acted), default=0)
    return {hero.name: state.acted.get(hero.name, fewest) for hero in party}


def after(state: State, party: Sequence[Hero], acting: Iterable[str | None]) -> State:
    names = set(acting)
    acted = {name: turns + (name in names) for name, turns in _turns(state, party).items()}
    return state.but(acted=acted, played=(*state.played, *(name for name in acted if name not in state.played)))


def next_lead(plan: Plan, state: State, party: Sequence[Hero]) -> str | None:
    """The standing hero who has acted least. Ties go round the table."""
    names, turns = [hero.name for hero in party], _turns(state, party)
    start = names.index(plan.lead) + any(act.hero == plan.lead for act in plan.acts) if plan.lead in names else 0
    standing = (name for name in names[start:] + names[:start] if state.health_of(name) > 0)
    return min(standing, key=turns.__getitem__, default=None)
