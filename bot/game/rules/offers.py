"""The options that a ballot should have. The rules say what each is for, and the narrator words it."""

from collections.abc import Sequence
from itertools import cycle, islice
from typing import NamedTuple

from bot.game import dice
from bot.game.course.course import Course, OpenGoal
from bot.game.rules import fights, rulings, spotlight
from bot.game.scenario import MAX_OPTIONS, Choice
from bot.game.story.heroes import Hero
from bot.game.story.state import State
from bot.game.story.world import Place
from bot.game.turn import Option, Plan, Ruling

OFFERED = 4
_NEEDS_A_REST = 50
_MOST_WAYS_OUT = 3
_SEARCH = Ruling(kind="search")

Offer = OpenGoal | None
"""The goal of an option that has no words yet."""


class Wanted(NamedTuple):
    hero: Hero | None
    """Who acts next. Nobody in particular when everyone acts."""
    offers: list[Offer]
    to_write: list[Offer]
    """The offers that need new words from the model."""


def authored(course: Course, state: State, party: Sequence[Hero]) -> list[Option]:
    """The author's ways that go on the ballot. Their order is drawn, so that the first is not always the right one."""
    options = [
        Option(id=f"a{goal.number}-{number}", text=way.text, ruling=rulings.of_way(course, goal, number, state, party))
        for goal in course.goals_here(state)
        for number, way in rulings.open_ways(course, goal, state, party).items()
        if way.shown
    ]
    return sorted(options[:MAX_OPTIONS], key=lambda option: dice.fork(state.luck, "order", option.id))


def going_to(state: State, name: str) -> Option:
    back = (place := state.place(name)) is not None and place.visited
    text = f"Go {'back ' * back}to {'t' + name[1:] if name.startswith('The ') else name}"
    return Option(
        id=f"g{dice.fork('', Place.id_of(name))[:6]}", kind="go", text=text, ruling=Ruling(kind="go", place=name)
    )


def care(state: State, party: Sequence[Hero]) -> list[Option]:
    """Helping a fallen hero up, or else a rest for the badly hurt."""
    if down := next((hero.name for hero in party if state.health_of(hero.name) == 0), None):
        return [Option(id="r", kind="rescue", text=f"Get {down} back up", ruling=Ruling(risk="safe"), rescues=down)]
    if state.foes or all(state.health_of(hero.name) > _NEEDS_A_REST for hero in party):
        return []
    return [Option(id="t", kind="rescue", text="Rest, and tend your wounds", ruling=Ruling(kind="rest"))]


def in_a_fight(course: Course, state: State, party: Sequence[Hero]) -> list[Option]:
    """The author's ways, another road to the scene's end and a fallen friend take the places of talk and flight."""
    roads = (each for each in course.goals_here(state) if not (each.goal.side or each.goal.ends_in_a_fight))
    others = [
        *authored(course, state, party),
        *care(state, party),
        *(
            Option(
                id=f"p{each.number}", text=each.goal.text, ruling=Ruling(goal=each.number, risk="bold", skill="charm")
            )
            for each in roads
            if state.fight and state.fight.goal and not each.goal.is_a_decision
        ),
    ]
    attack, guard, *rest = fights.options(course, state)
    return [attack, guard, *others, *rest[len(others) :]][:OFFERED]


def plain(course: Course, state: State, party: Sequence[Hero]) -> list[Option]:
    """The options that need no words from the model or the author."""
    needed = care(state, party)
    if course.scenario.room(state.location) and state.site and state.here and not (state.here.searched or needed):
        needed = [Option(id="s", text="Search the place", ruling=rulings.checked(course, state, party, "", _SEARCH))]
    return [*needed, *(_ways_out(state) if state.site or not needed else ())]


def _is_spent(state: State, place: Place) -> tuple[bool, bool]:
    """A room that has not been searched may have the only way on."""
    return place.visited and place.name != state.site, place.visited and place.searched


def _ways_out(state: State) -> list[Option]:
    """Away from the goals, the way back and others. At them, one of the exits that the party has not tried."""
    if state.site:
        places = sorted(state.destinations, key=lambda each: _is_spent(state, each))[:_MOST_WAYS_OUT]
    else:
        near = {name for route in state.routes if state.location in route for name in route}
        untried = [each for each in state.destinations if each.name in near and not each.visited]
        places = [dice.pick(untried, state.luck, "exit")] if untried else []
    return [going_to(state, each.name) for each in places]


def still_open(course: Course, plan: Plan, choices: Sequence[Choice]) -> tuple[Choice, ...]:
    """One option for each side goal that nobody went for. Those for the main goals answer what has just happened."""
    if plan.arrives or plan.ending or any(act.option.control for act in plan.acts):
        return ()
    tried = {act.option.ruling.goal for act in plan.acts if act.option.ruling}
    side = {each.number for each in course.goals_here(plan.state) if each.goal.side} - tried
    return tuple({each.goal: each for each in reversed(choices) if each.goal in side and not each.uses}.values())


def besides(offered: Sequence[Offer], kept: Sequence[Choice]) -> tuple[list[Offer], list[Choice]]:
    """The offers that need new words, and the kept options that stand in for the rest."""
    side = {offer.number for offer in offered if offer and offer.goal.side}
    standing = [choice for choice in kept if choice.goal in side]
    served = {choice.goal for choice in standing}
    return [offer for offer in offered if not (offer and offer.number in served)], standing


def wanted(course: Course, state: State, party: Sequence[Hero]) -> list[Offer]:
    """What the narrator is asked for, beside the authored ways and the ways out."""
    if state.foes:
        return []
    shown = authored(course, state, party)
    settled = {option.ruling.goal for option in shown if option.ruling}
    # A decision, such as whom to accuse, is put only in the author's words. Without dice, every goal is one.
    goals = [
        goal
        for goal in course.goals_here(state)
        if goal.number not in settled or (course.scenario.dice and not goal.goal.is_a_decision)
    ]
    room = max(0, OFFERED - len(shown) - (len(plain(course, state, party)) if not state.site else 2))
    side: list[Offer] = [
        *sorted(
            (goal for goal in goals if goal.goal.side),
            key=lambda goal: (not goal.done, dice.fork(state.luck, "side", goal.number)),
        )[: 2 if state.site else 1]
    ]
    main: list[Offer] = [goal for goal in goals if not goal.goal.side]
    if not main and (shown or state.site):
        return side[:room]
    # At a fork, each road has its turn at having more.
    side = side if room > len(main) or shown else []
    roads = islice(cycle(main or [None]), dice.draw(len(main) or 1, state.luck, "road") - 1, None)
    offers = sorted(islice(roads, max(0, room - len(side))), key=lambda goal: goal.number if goal else 0)
    return [*offers, *side][:room]


def after(course: Course, plan: Plan) -> Wanted:
    """What the ballot after a turn should hold, and which of its options the model is asked to word."""
    takes_turns = course.settings.mode == "vote" or len(plan.party) == 1
    lead = spotlight.next_lead(plan, plan.state, plan.party) if takes_turns else None
    offered = [] if plan.ending else wanted(course, plan.state, plan.party)
    return Wanted(
        next((hero for hero in plan.party if hero.name == lead), None), offered, besides(offered, plan.kept)[0]
    )
