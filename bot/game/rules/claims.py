"""What a turn lets the model change. The grammar and the check behind it both come from here."""

from bot.game.scenario import Flag, Meter, Scenario
from bot.game.state import MAX_ITEMS, State
from bot.game.turn import Claims, Plan


def meter_room(meter: Meter, plan: Plan) -> tuple[int, int]:
    """The lowest and highest change allowed."""
    if plan.ending:
        return 0, 0
    value, step = plan.state.meters[meter.name], meter.step or meter.max - meter.min
    down, up = max(-step, meter.min - value), min(step, meter.max - value)
    if meter.good == "neither" or not plan.outcomes:
        return down, up
    may_improve, may_worsen = plan.outcomes != {"failure"}, bool(plan.outcomes & {"cost", "failure"})
    may_rise, may_fall = (may_improve, may_worsen) if meter.good == "high" else (may_worsen, may_improve)
    return down * may_fall, up * may_rise


def may_gain(plan: Plan) -> bool:
    return plan.outcomes != {"failure"} and len(plan.state.inventory) < MAX_ITEMS


def may_move(scenario: Scenario, plan: Plan) -> bool:
    return not (plan.new_beat and scenario.beats[plan.state.beat].location)


def open_flags(scenario: Scenario, plan: Plan) -> list[Flag]:
    """A failed attempt achieves nothing, and a finale cannot change which ending it is."""
    if plan.ending or plan.outcomes == {"failure"}:
        return []
    return [f for f in scenario.flags if f.from_beat <= plan.state.beat + 1 and f.name not in plan.state.flags]


def settle(scenario: Scenario, plan: Plan, claims: Claims) -> tuple[Claims, State]:
    """The claims that stand, and the state after them."""
    state = plan.state
    meters = {}
    for meter in scenario.meters:
        down, up = meter_room(meter, plan)
        if change := max(down, min(up, claims.meters.get(meter.name, 0))):
            meters[meter.name] = change
    held = state.held(plan.party)
    lost = tuple(item for item in dict.fromkeys(claims.lost) if item in held)
    new = [item for item in dict.fromkeys(claims.gained) if item not in held and may_gain(plan)]
    gained = tuple(new[: MAX_ITEMS - len(state.inventory)])
    settable = {flag.name for flag in open_flags(scenario, plan)}
    flags = {name: on for name, on in claims.flags.items() if on and name in settable}
    location = claims.location if may_move(scenario, plan) and claims.location != state.location else None

    for item in lost:
        state = state.without(item, plan.party)
    state = state.moved_to(location).but(
        meters={name: value + meters.get(name, 0) for name, value in state.meters.items()},
        inventory=(*state.inventory, *gained),
        flags=(*state.flags, *flags),
    )
    return Claims(meters=meters, location=location, gained=gained, lost=lost, flags=flags), state
