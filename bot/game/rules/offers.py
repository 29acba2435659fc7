"""The spread of options that a ballot should have. The engine rules on each before the narrator words it."""

from collections.abc import Sequence
from itertools import cycle, islice
from typing import NamedTuple, get_args

from bot.game import dice
from bot.game.course.course import Course, OpenGoal, plot_items
from bot.game.plot import Risk
from bot.game.rules import rulings
from bot.game.scenario import MAX_OPTIONS, Choice
from bot.game.story.heroes import Hero, Skill
from bot.game.story.items import Item
from bot.game.story.state import State
from bot.game.turn import Option, Plan

OFFERED = 5
_MOST_SIDE_GOALS = 2


class Offer(NamedTuple):
    """An option that has a ruling and no words yet."""

    goal: OpenGoal | None
    risk: Risk
    uses: Item | None = None
    skill: Skill | None = None
    """Set where it should suit the hero. Otherwise the narrator names the skill, after the words."""


def authored(course: Course, state: State, party: Sequence[Hero]) -> list[Option]:
    """The author's ways that go on the ballot. Their order is drawn, so that the first is not always the right one."""
    options = [
        Option(id=f"a{goal.number}-{number}", text=way.text, ruling=rulings.of_way(course, goal, number, state, party))
        for goal in course.open_goals(state)
        for number, way in rulings.open_ways(course, goal, state, party).items()
        if way.shown
    ]
    return sorted(options[:MAX_OPTIONS], key=lambda option: dice.fork(state.luck, "order", option.id))


def still_open(course: Course, plan: Plan, choices: Sequence[Choice]) -> tuple[Choice, ...]:
    """One option for each goal that nobody went for, and the boldest for one that they did, if it was passed over."""
    if plan.new_scene or plan.ending or any(act.option.control for act in plan.acts):
        return ()
    taken = {act.option.text for act in plan.acts}
    tried = {act.option.ruling.goal for act in plan.acts if act.option.ruling}
    left = (each for each in reversed(choices) if each.text not in taken and course.open_goal(plan.state, each.goal))
    return tuple({c.goal: c for c in left if not c.uses and (c.goal not in tried or c.risk == "bold")}.values())


def besides(offered: Sequence[Offer], kept: Sequence[Choice]) -> tuple[list[Offer], list[Choice]]:
    """The offers that need new words, and the kept options that stand in for the rest."""
    new, standing = list(offered), []
    for choice in kept:
        alike = [offer for offer in new if offer.goal and offer.goal.number == choice.goal]
        plain = (
            o for o in alike if o.goal and (o.goal.goal.side or (o.risk == choice.risk and not (o.uses or o.skill)))
        )
        if offer := next(plain, None):
            new.remove(offer)
            standing.append(choice)
    return new, standing


def wanted(course: Course, state: State, party: Sequence[Hero], hero: Hero | None) -> list[Offer]:
    """What the narrator is asked for, beside the authored ways. `hero` acts next."""
    shown = authored(course, state, party)
    settled = {option.ruling.goal for option in shown if option.ruling}
    # A decision, such as whom to accuse, is put only in the author's words. Without dice, every goal is one.
    goals = [
        goal
        for goal in course.open_goals(state)
        if goal.number not in settled or (course.scenario.dice and goal.goal.steps > 1)
    ]
    room = min(OFFERED, MAX_OPTIONS - len(shown))
    side = [goal for goal in goals if goal.goal.side]
    side = sorted(side, key=lambda goal: (not goal.done, dice.fork(state.luck, "side", goal.number)))[:_MOST_SIDE_GOALS]
    main: list[OpenGoal | None] = [goal for goal in goals if not goal.goal.side]
    if not main and shown:
        return [Offer(goal, "risky") for goal in side][:room]
    main, count = main or [None], max(0, room - len(side))
    # An item that answers a puzzle is left for the players to think of.
    withheld = [*plot_items(course.scenario), *(way.uses for goal in goals for way in goal.goal.ways if way.uses)]
    at_hand = (held.item for held in state.items(party) if held.owner in (None, hero and hero.name))
    tools = [item for item in at_hand if not any(map(item.is_like, withheld))]
    tool = dice.pick(tools, state.luck, "tool") if tools else None
    kinds = [
        Offer(None, "safe"),
        Offer(None, "risky", skill=hero.skill if hero and course.scenario.dice else None),
        Offer(None, "bold"),
        Offer(None, "risky" if dice.draw(2, state.luck, "tool risk") == 1 else "safe", uses=tool),
        Offer(None, "risky"),
    ]
    # At a fork, each road has its turn at each kind.
    roads = islice(cycle(main), dice.draw(len(main), state.luck, "road") - 1, None)
    offers = [kind._replace(goal=goal) for kind, goal in zip(kinds[:count], roads, strict=False)]
    offers.sort(key=lambda offer: offer.goal.number if offer.goal else 0)
    return [*offers, *(Offer(goal, "risky") for goal in side)][:room]


def with_skills(offered: Sequence[Offer], state: State) -> list[Offer]:
    """For a narrator that cannot tell what its own option takes. It is given the skill, and finds words to fit."""
    taken = {offer.skill for offer in offered}
    order = sorted(get_args(Skill), key=lambda skill: (skill in taken, dice.fork(state.luck, "skills", skill)))
    skills = cycle(order)
    return [each if each.skill else each._replace(skill="wits" if each.uses else next(skills)) for each in offered]


def side_goals_as_written(offered: Sequence[Offer]) -> tuple[list[Offer], list[Choice]]:
    """The other offers, and an option in each side goal's own words. A weak narrator's seldom serve the goal."""
    side = [each.goal for each in offered if each.goal and each.goal.goal.side]
    choices = [
        Choice(text=goal.goal.text.rstrip(".。") or goal.goal.text, skill="wits", goal=goal.number) for goal in side
    ]
    return [each for each in offered if each.goal not in side], choices
