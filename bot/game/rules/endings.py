"""When a story is over, and whose secret aim was met. Nothing that the model or a player writes is consulted."""

from collections.abc import Iterable, Mapping, Sequence

from bot.game import dice
from bot.game.scenario import HEALTH, PROGRESS, STANDING, Aim, Ending, Scenario
from bot.game.settings import Settings
from bot.game.story.heroes import Hero
from bot.game.story.state import State
from bot.game.turn import ScoredAim

_CLOSE = "The story comes to a satisfying close."


def readings_of(scenario: Scenario, state: State, party: Sequence[Hero]) -> dict[str, float]:
    readings = {PROGRESS: state.progress, **state.meters}
    if scenario.has_clock:
        readings |= {scenario.clock: state.clock, STANDING: len(state.standing(party)) if party else 1}
    return readings


def holds(conditions: Ending | Aim, readings: Mapping[str, float], state: State) -> bool:
    return (
        all(readings[name] >= least for name, least in conditions.at_least.items())
        and all(readings[name] <= most for name, most in conditions.at_most.items())
        and state.meets(conditions.flags)
    )


def ending_for(scenario: Scenario, settings: Settings, state: State, party: Sequence[Hero]) -> Ending | None:
    readings = readings_of(scenario, state, party)
    endless = settings.length == "endless"
    for ending in (*scenario.endings, *_plain_endings(scenario, state)):
        if endless and (ending.outcome == "win" or PROGRESS in ending.at_least):
            continue
        if holds(ending, readings, state):
            return ending
    return None


def others(scenario: Scenario, ending: Ending) -> int:
    """How many more the author wrote. Those with one title are one ending, told in several ways."""
    return len({each.title for each in scenario.endings} - {ending.title})


def _plain_endings(scenario: Scenario, state: State) -> list[Ending]:
    """They speak of an aim only where the story had one."""
    aim = f'The aim, "{state.aim}",' if state.aim else "The aim" if scenario.scenes else None
    finale = f"{aim} is achieved, and the story comes to a satisfying close." if aim else _CLOSE
    lost = f"{aim[0].lower()}{aim[1:]} is lost for good" if aim else "the story ends in defeat"
    endings = [Ending(title="The End", outcome="win", finale=finale, at_least={PROGRESS: 100})]
    if scenario.has_clock:
        late = f"Time has run out, and {lost}."
        beaten = f"No one is left standing, and {lost}."
        endings += [
            Ending(title="Too Late", outcome="loss", finale=late, at_least={scenario.clock: 100}),
            Ending(title="The Last to Fall", outcome="loss", finale=beaten, at_most={STANDING: 0}),
        ]
    return endings


def deal_aims(scenario: Scenario, seed: str, heroes: Iterable[Hero], dealt: Mapping[str, int]) -> dict[str, int]:
    """Each hero's aim, as its place in the scenario's list. Those that are `dealt` already stay."""
    places = {}
    for hero in heroes:
        own, anyones = ([n for n, aim in enumerate(scenario.aims) if aim.hero == name] for name in (hero.name, None))
        if fitting := own or anyones:
            kept = dealt.get(hero.name)
            places[hero.name] = kept if kept in fitting else dice.pick(fitting, seed, "aim", hero.name)
    return places


def scored_aims(
    scenario: Scenario, dealt: Mapping[str, int], state: State, party: Sequence[Hero]
) -> tuple[ScoredAim, ...]:
    return tuple(
        ScoredAim(hero=hero.name, text=aim.text, met=aim_is_met(aim, hero, scenario, state, party))
        for hero in party
        if hero.name in dealt and (aim := scenario.aims[dealt[hero.name]])
    )


def aim_is_met(aim: Aim, hero: Hero, scenario: Scenario, state: State, party: Sequence[Hero]) -> bool:
    readings = {HEALTH: state.health_of(hero.name)} | readings_of(scenario, state, party)
    friend = aim.befriends and state.character(aim.befriends)
    return (
        holds(aim, readings, state)
        and (not aim.befriends or bool(friend and friend.regard > 0))
        and (not aim.holds or any(item.covers(aim.holds) for item in state.belongings_of(hero)))
    )
