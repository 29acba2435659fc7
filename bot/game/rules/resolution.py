"""From chosen options to their consequences.

A game with dice is a race between progress and the clock, run on the heroes' health. The three risks buy progress
at about the same price in clock, so what differs is the spread: safe suits a party that is ahead or hurt, bold one
that is behind. The constants are set by `tests/benchmarks/balance.py`.
"""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from bot.game.rules import dice
from bot.game.rules.dice import Outcome, Roll
from bot.game.rules.endings import ending_for
from bot.game.scenario import Hero, Length, Risk, Scenario
from bot.game.settings import TURNS, Difficulty, Settings
from bot.game.state import FULL_HEALTH, State
from bot.game.turn import Act, Option, Plan, Speech


class Stakes(NamedTuple):
    gain: float
    tick: float
    harm: int


# Gain and tick are in average turns. Even failure gains a little, so that the story moves on.
_STAKES: dict[Risk, dict[Outcome, Stakes]] = {
    "safe": {
        "triumph": Stakes(1.2, 0.6, 0),
        "success": Stakes(0.85, 0.8, 0),
        "cost": Stakes(0.85, 1.0, 6),
        "failure": Stakes(0.25, 1.3, 12),
    },
    "risky": {
        "triumph": Stakes(1.7, 0.5, 0),
        "success": Stakes(1.22, 0.7, 0),
        "cost": Stakes(1.22, 1.0, 14),
        "failure": Stakes(0.25, 1.5, 26),
    },
    "bold": {
        "triumph": Stakes(2.6, 0.4, 0),
        "success": Stakes(1.9, 0.6, 0),
        "cost": Stakes(1.9, 1.0, 22),
        "failure": Stakes(0.25, 1.8, 40),
    },
}
CLOCK_SPEED: dict[Length, dict[Difficulty, float]] = {
    "short": {"easy": 0.91, "normal": 1.03, "hard": 1.16},
    "medium": {"easy": 1.0, "normal": 1.045, "hard": 1.09},
    "long": {"easy": 1.03, "normal": 1.03, "hard": 1.045},
}
# The clock closes a lead over about this many turns, so that a long game is not settled by half-time.
_CHASE_TURNS = 25
_FALL_TICK = 0.5
_RESCUED_HEALTH = 40
_REST_HEALTH = 8


class Pick(NamedTuple):
    option: Option
    hero: Hero | None


def attempt(pick: Pick, state: State, difficulty: Difficulty) -> tuple[int, int]:
    """The bonus and target of a roll, for an option that takes one."""
    assert pick.option.risk
    health = state.health_of(pick.hero.name) if pick.hero else FULL_HEALTH
    return dice.bonus(pick.option.skill, pick.hero, health), dice.target(pick.option.risk, difficulty)


def resolve(
    scenario: Scenario,
    settings: Settings,
    state: State,
    picks: Sequence[Pick],
    party: tuple[Hero, ...] = (),
    lead: str | None = None,
    said: tuple[Speech, ...] = (),
) -> Plan:
    if ending := ending_for(scenario, settings, state, party):
        acts = tuple(Act(option=pick.option) for pick in picks[:1])
        return Plan(acts=acts, said=said, party=party, lead=lead, state=state, ending=ending)
    acts = tuple(_act(pick, picks, state, settings, party) for pick in picks)
    after = _hurt_and_heal(state, acts, party)
    fallen = {hero.name for hero in state.standing(party)} - {hero.name for hero in after.standing(party)}
    after = _race(scenario, settings, after, acts, len(fallen))
    after = after.but(luck=dice.fork(state.luck, *sorted(pick.option.place for pick in picks)))
    plan = Plan(acts=acts, said=said, party=party, lead=lead, state=after)
    if ending := ending_for(scenario, settings, after, party):
        return plan.but(ending=ending)
    return _follow_plot(scenario, settings, plan) if after.progress > state.progress else plan


def _act(pick: Pick, picks: Sequence[Pick], state: State, settings: Settings, party: Sequence[Hero]) -> Act:
    option, hero = pick.option, pick.hero.name if pick.hero else None
    if option.risk is None:
        return Act(option=option, hero=hero if option.kind != "control" else None)
    # Two heroes who try the same thing at once each get their own roll.
    path = (option.place, hero or picks.index(pick)) if len(picks) > 1 else (option.place,)
    bonus, target = attempt(pick, state, settings.difficulty)
    roll = Roll(face=dice.draw(20, state.luck, "roll", *path), bonus=bonus, target=target)
    if hero is None:
        return Act(option=option, roll=roll)
    # Fewer heroes to share the spotlight means more blows each, so each blow is lighter.
    share = min(1, 0.2 + 0.2 * len(party) / len(picks))
    spread = 0.75 + dice.draw(50, state.luck, "harm", *path) / 100
    harm = round(_STAKES[option.risk][roll.outcome].harm * share * spread)
    return Act(option=option, hero=hero, roll=roll, harm=min(harm, state.health_of(hero)))


def _heal(state: State, heroes: Sequence[Hero], amount: int) -> State:
    healed = {hero.name: min(FULL_HEALTH, state.health_of(hero.name) + amount) for hero in heroes}
    return state.but(health=state.health | healed)


def _hurt_and_heal(state: State, acts: Sequence[Act], party: Sequence[Hero]) -> State:
    for act in acts:
        if act.roll is None or act.hero is None:
            continue
        state = state.but(health=state.health | {act.hero: state.health_of(act.hero) - act.harm})
        if act.option.rescues and act.roll.outcome != "failure":
            state = state.but(health=state.health | {act.option.rescues: _RESCUED_HEALTH})
        elif act.roll.outcome == "triumph" or (act.roll.outcome == "success" and act.option.risk == "safe"):
            resting = [hero for hero in state.standing(party) if len(acts) == 1 or hero.name == act.hero]
            state = _heal(state, resting, _REST_HEALTH)
    return state


def _race(scenario: Scenario, settings: Settings, state: State, acts: Sequence[Act], fallen: int) -> State:
    turn = 100 / TURNS[settings.length]
    if not scenario.dice:
        advances = any(act.option.control is None or act.option.control.advances for act in acts)
        # Rounded up, so that twelve twelfths reach 100.
        return state.but(progress=min(100, math.ceil((state.progress + turn * advances) * 1000 - 1e-6) / 1000))
    stakes = [_STAKES[act.option.risk][act.roll.outcome] for act in acts if act.roll and act.option.risk]
    if not stakes:
        return state
    gain = _combine([each.gain for each in stakes])
    state_after = state.but(progress=min(100, round(state.progress + gain * turn, 3)))
    if settings.length == "endless":
        return state_after
    chase = (state.progress - state.clock) / turn / _CHASE_TURNS
    tick = _combine([each.tick for each in stakes]) * CLOCK_SPEED[settings.length][settings.difficulty]
    tick = max(0.2, tick + chase) + _FALL_TICK * fallen
    return state_after.but(clock=min(100, round(state.clock + tick * turn, 3)))


def _combine(amounts: Sequence[float]) -> float:
    """Several rolls move the story as far as one does, and swing it as much: a plain mean would flatten the luck."""
    return max(0.1, 1 + (fmean(amounts) - 1) * math.sqrt(len(amounts)))


def _follow_plot(scenario: Scenario, settings: Settings, plan: Plan) -> Plan:
    state, beats = plan.state, scenario.beats
    if not beats:
        return plan
    position = state.progress / 100 * len(beats)
    if state.beat + 1 <= position and state.beat + 1 < len(beats):
        state = state.but(beat=state.beat + 1, twists_told=0).moved_to(beats[state.beat + 1].location)
        if scenario.dice:
            # A breather between beats, worth a point for each turn that a beat takes.
            hurt = {act.hero for act in plan.acts if act.harm}
            resting = [hero for hero in state.standing(plan.party) if hero.name not in hurt]
            state = _heal(state, resting, TURNS[settings.length] // len(beats))
        return plan.but(state=state, new_beat=True)
    twists = beats[state.beat].twists[: math.ceil(TURNS[settings.length] / len(beats))]
    if state.twists_told < min(len(twists), (position - state.beat) * len(twists) + 0.5):
        return plan.but(state=state.but(twists_told=state.twists_told + 1), twist=twists[state.twists_told])
    return plan
