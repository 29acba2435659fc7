"""What a turn lets the narrator change: only what is incidental. The grammar and the check behind it come from here."""

from collections.abc import Iterator, Sequence

from bot.game import matching
from bot.game.course.course import effects_of_goals, is_plot_item, plot_items
from bot.game.rules import deeds
from bot.game.scenario import Flag, Scenario
from bot.game.story import effects
from bot.game.story.character_effects import Kill, Meet, Treat, Wound
from bot.game.story.characters import Character
from bot.game.story.effect import Context, Effect
from bot.game.story.effects import Arrive, Exit, MeterChange, SetFlag
from bot.game.story.item_effects import Gain, Lose, Thing
from bot.game.story.items import Item
from bot.game.story.meters import Meter
from bot.game.story.state import MAX_ITEMS, State
from bot.game.turn import Plan

_MOST_GAINS = 4
_MOST_THINGS = 6
_MOST_EXITS = 20


def meter_room(meter: Meter, plan: Plan) -> tuple[int, int]:
    """The lowest and highest change allowed."""
    if plan.ending or any(isinstance(each, MeterChange) and each.meter == meter.name for each in plan.all_effects):
        return 0, 0
    if meter.social and any(isinstance(each, Treat) for each in plan.all_effects):
        return 0, 0
    value, step = plan.state.meters[meter.name], meter.step or meter.max - meter.min
    down, up = max(-step, meter.min - value), min(step, meter.max - value)
    if meter.good == "neither" or not plan.outcomes:
        return down, up
    may_improve, may_worsen = plan.outcomes != {"failure"}, bool(plan.outcomes & {"cost", "failure"})
    may_rise, may_fall = (may_improve, may_worsen) if meter.good == "high" else (may_worsen, may_improve)
    return down * may_fall, up * may_rise


def may_gain(plan: Plan) -> bool:
    return plan.outcomes != {"failure"} and len(plan.state.held(plan.party)) < MAX_ITEMS + 2 * len(plan.party)


def _is_settled(scenario: Scenario, plan: Plan, item: Item) -> bool:
    """The plot rests on it, or the engine has just moved it and the narrator is only saying so."""
    return is_plot_item(scenario, item) or any(map(item.is_like, plan.items_moved))


def _is_known(scenario: Scenario, plan: Plan, item: Item) -> bool:
    """Whether a thing that the scene shows is already somewhere, or is the plot's to give."""
    known = [*plan.state.held(plan.party), *plan.state.things, *plan.items_moved, *plot_items(scenario)]
    known += plan.state.here.hidden if plan.state.here else ()
    known += [each for character in plan.state.characters for each in character.has]
    return any(matching.meant(a.name, [b], lambda each: [each.name]) for b in known for a, b in ((item, b), (b, item)))


def may_move(scenario: Scenario, plan: Plan) -> bool:
    """Only its goals lead out of a scene that the author has placed."""
    state = plan.state
    is_free = state.finished or state.detour is not None or not scenario.plot[state.scene].location
    return is_free and not (state.site or (plan.arrives and not plan.new_scene))


def mortals(plan: Plan) -> list[Character]:
    """Those whom the narration can kill: anyone here whose fate the rules are not deciding."""
    state = plan.state
    decided = {each.wound for each in plan.all_effects if isinstance(each, Wound)}
    decided |= {each.treat for each in plan.all_effects if isinstance(each, Treat)}
    here = (each for each in state.characters if state.is_here(each))
    return [] if state.fight else [each for each in here if each.name not in decided]


def open_flags(scenario: Scenario, plan: Plan) -> list[Flag]:
    """A failed attempt achieves nothing, and a finale cannot change which ending it is."""
    if plan.ending or plan.outcomes == {"failure"}:
        return []
    state = plan.state
    return [
        f for f in scenario.flags if f.claimed_from and f.claimed_from <= state.scene + 1 and f.name not in state.flags
    ]


def is_the_models(scenario: Scenario, meter: Meter) -> bool:
    """Whether the narrator moves a meter. It must not hand out what the goals are there to earn."""
    return all(not isinstance(each, MeterChange) or each.meter != meter.name for each in effects_of_goals(scenario))


def as_scenery(claims: Sequence[Effect]) -> list[Effect]:
    """The claims of a model that is not trusted with the sheets. What it says was gained lies here to be taken."""
    return [Thing(thing=each.gain) if isinstance(each, Gain) else each for each in claims if not isinstance(each, Lose)]


def settle(scenario: Scenario, plan: Plan, claims: Sequence[Effect]) -> tuple[tuple[Effect, ...], State]:
    """The claims that stand, and the state after them."""
    hero = next((act.hero for act in plan.acts if act.hero), None)
    context = Context(plan.party, hero, scenario.meters)
    state, accepted = effects.apply(_allowed(scenario, plan, claims), plan.state, context)
    return accepted, state


def _allowed(scenario: Scenario, plan: Plan, claims: Sequence[Effect]) -> Iterator[Effect]:
    meters = {meter.name: meter for meter in scenario.meters if is_the_models(scenario, meter)}
    finder = plan.acts[0].hero if len(plan.acts) == 1 else None
    gains = 0
    # A price that the party cannot pay buys nothing, and costs nothing.
    prices = [claim.lose for claim in claims if isinstance(claim, Lose)]
    if any(plan.state.find(each, plan.party) and not plan.state.find_enough(each, plan.party) for each in prices):
        claims = [claim for claim in claims if claim.item is None]
    # The last word on each thing stands, so that saying it twice does not do it twice.
    for claim in {(type(claim), claim.item, *claim.names.values()): claim for claim in claims}.values():
        match claim:
            case Thing() if len(plan.state.things) < _MOST_THINGS and not _is_known(scenario, plan, claim.thing):
                yield claim
            case Exit() if scenario.map:
                continue
            case Exit() if len(plan.state.destinations) < _MOST_EXITS and not deeds.lies_ahead(
                scenario, plan.state, claim.exit
            ):
                yield claim
            case MeterChange() if claim.meter in meters:
                down, up = meter_room(meters[claim.meter], plan)
                yield claim.but(by=max(down, min(up, claim.by)))
            case Gain() if may_gain(plan) and gains < _MOST_GAINS and not _is_settled(scenario, plan, claim.gain):
                held = plan.state.find(claim.gain, plan.party, finder)
                # Naming again what is carried gains nothing, unless it says how many more.
                if held is None or claim.gain.is_counted:
                    gains += 1
                    yield claim.but(hero=held.owner if held else finder)
            case Lose() if not _is_settled(scenario, plan, claim.lose):
                yield claim
            case Meet() if not any(matching.names(claim.meet, hero.name) for hero in plan.party):
                yield claim
            case Kill() if any(each.goes_by(claim.kill) for each in mortals(plan)):
                yield claim
            case Arrive() if may_move(scenario, plan):
                yield claim
            case SetFlag() if any(flag.name == claim.flag for flag in open_flags(scenario, plan)):
                yield claim
