"""Each hero's secret aim. It is dealt from the game's seed, and no prompt ever holds it."""

from collections.abc import Sequence

from bot.game.rules import dice, endings
from bot.game.scenario import HEALTH, Aim, Scenario
from bot.game.story import items
from bot.game.story.heroes import Hero
from bot.game.story.state import State
from bot.game.turn import ScoredAim


def of(scenario: Scenario, seed: str, hero: Hero) -> Aim | None:
    own = [aim for aim in scenario.aims if aim.hero == hero.name] or [aim for aim in scenario.aims if not aim.hero]
    return dice.pick(own, seed, "aim", hero.name) if own else None


def scored(scenario: Scenario, seed: str, state: State, party: Sequence[Hero]) -> tuple[ScoredAim, ...]:
    return tuple(
        ScoredAim(hero=hero.name, text=aim.text, met=_is_met(aim, hero, scenario, state, party))
        for hero in party
        if (aim := of(scenario, seed, hero))
    )


def _is_met(aim: Aim, hero: Hero, scenario: Scenario, state: State, party: Sequence[Hero]) -> bool:
    readings = {HEALTH: state.health_of(hero.name)} | endings.readings_of(scenario, state, party)
    friend = aim.befriends and state.person(aim.befriends)
    return (
        endings.holds(aim, readings, state)
        and (not aim.befriends or bool(friend and friend.regard > 0))
        and (not aim.holds or any(items.covers(label, aim.holds) for label in state.belongings_of(hero)))
    )
