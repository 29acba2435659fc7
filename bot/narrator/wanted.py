"""What the next ballot should hold, and which of its options the model is asked to word."""

from typing import NamedTuple

from bot.game.course.course import Course
from bot.game.rules import offers, spotlight
from bot.game.rules.offers import Offer
from bot.game.scenario import Choice
from bot.game.story.heroes import Hero
from bot.game.turn import Plan


class Wanted(NamedTuple):
    hero: Hero | None
    """Who acts next. Nobody in particular when everyone acts."""
    offers: list[Offer]
    to_write: list[Offer]
    """The offers that need new words from the model."""
    ready_worded: list[Choice]
    """Options for offers that a weak model is not asked for."""


def after(course: Course, plan: Plan, *, trusted: bool = True) -> Wanted:
    takes_turns = course.settings.mode == "vote" or len(plan.party) == 1
    lead = spotlight.next_lead(plan, plan.state, plan.party) if takes_turns else None
    hero = next((hero for hero in plan.party if hero.name == lead), None)
    offered = [] if plan.ending else offers.wanted(course, plan.state, plan.party, hero)
    new = offers.besides(offered, plan.kept)[0]
    if trusted:
        return Wanted(hero, offered, new, [])
    new, ready_worded = offers.side_goals_as_written(new)
    return Wanted(hero, offered, offers.with_skills(new, plan.state) if course.scenario.dice else new, ready_worded)
