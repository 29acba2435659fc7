"""Each hero's secret aim. It is dealt from the game's seed, and no prompt ever holds it."""

from collections.abc import Iterable, Mapping, Sequence

from bot.game.rules import dice, endings
from bot.game.scenario import HEALTH, Aim, Scenario
from bot.game.story.heroes import Hero
from bot.game.story.state import State
from bot.game.turn import ScoredAim


def deal(scenario: Scenario, seed: str, heroes: Iterable[Hero], dealt: Mapping[str, int]) -> dict[str, int]:
    """Each hero's aim, as its place in the scenario's list. Those that are `dealt` already stay."""
    places = {}
    for hero in heroes:
        own, anyones = ([n for n, aim in enumerate(scenario.aims) if aim.hero == name] for name in (hero.name, None))
        if fitting := own or anyones:
            kept = dealt.get(hero.name)
            places[hero.name] = kept if kept in fitting else dice.pick(fitting, seed, "aim", hero.name)
    return places


def scored(scenario: Scenario, dealt: Mapping[str, int], state: State, party: Sequence[Hero]) -> tuple[ScoredAim, ...]:
    return tuple(
        ScoredAim(hero=hero.name, text=aim.text, met=_is_met(aim, hero, scenario, state, party))
        for hero in party
        if hero.name in dealt and (aim := scenario.aims[dealt[hero.name]])
    )


def _is_met(aim: Aim, hero: Hero, scenario: Scenario, state: State, party: Sequence[Hero]) -> bool:
    readings = {HEALTH: state.health_of(hero.name)} | endings.readings_of(scenario, state, party)
    friend = aim.befriends and state.person(aim.befriends)
    return (
        endings.holds(aim, readings, state)
        and (not aim.befriends or bool(friend and friend.regard > 0))
        and (not aim.holds or any(item.covers(aim.holds) for item in state.belongings_of(hero)))
    )
