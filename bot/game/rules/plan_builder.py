"""A turn's plan while it is being worked out."""

from collections.abc import Sequence

from bot.game.course.course import Course
from bot.game.rules import costs
from bot.game.scenario import Scenario
from bot.game.story import effects
from bot.game.story.effect import Context, Effect
from bot.game.story.effects import Condition, Harm, Shielded, Tell
from bot.game.story.heroes import Hero
from bot.game.story.state import State
from bot.game.turn import Plan

_SETBACKS_REMEMBERED = 30


def has_gear(scenario: Scenario, state: State, party: Sequence[Hero], hero: str | None, does: str) -> bool:
    first = next((each.name for each in state.standing(party)), None)
    held = (each.item for each in state.items(party) if (each.owner or first) == hero)
    return any(gear.does == does and gear.item.is_like(item) for item in held for gear in scenario.gear)


class PlanBuilder:
    def __init__(self, course: Course, plan: Plan) -> None:
        self.course = course
        self.plan = plan
        """What has been decided so far."""
        self.before = plan.state

    @property
    def state(self) -> State:
        return self.plan.state

    def change(self, **changes: object) -> None:
        self.plan = self.plan.but(state=self.state.but(**changes))

    def apply(self, wanted: Sequence[Effect], hero: str | None = None) -> tuple[Effect, ...]:
        """Gives those that happened."""
        scenario = self.course.scenario
        context = Context(self.plan.party, hero, scenario.meters, self.course.tick, scenario.dice)
        state, happened = effects.apply(wanted, self.state, context)
        self.plan = self.plan.but(state=state)
        return happened

    def follow(self, wanted: Sequence[Effect], hero: str | None = None) -> None:
        """Applies effects that are told after the acts."""
        happened = self.apply(wanted, hero)
        self.plan = self.plan.but(effects=(*self.plan.effects, *happened))

    def as_suffered(self, cost: Sequence[Effect], size: float, hero: str | None) -> list[Effect]:
        """A cost at this size, after any shield, toughness or armour. Its words are used up for the scene."""
        state, party = self.state, self.plan.party
        told = (costs.digest(each.tell) for each in cost if isinstance(each, Tell))
        self.change(setbacks_told=(*state.setbacks_told, *told)[-_SETBACKS_REMEMBERED:])
        armour = 0.5 if has_gear(self.course.scenario, state, party, hero, "armour") else 1
        cost = [each.scaled(size * (armour if isinstance(each, Harm) else 1)) for each in cost]
        kept = [effect for effect in cost if not isinstance(effect, Harm | Condition)]
        if len(kept) == len(cost):
            return cost
        if shield := next((each for each in state.support if each.kind == "shield"), None):
            self.change(support=tuple(each for each in state.support if each is not shield))
            return [*kept, Shielded(shielded=hero or shield.hero, by=shield.hero)]
        tough = sum(each.times("tough") for each in party if each.name == hero)
        if hero and state.shrugged.count(hero) < tough and any(isinstance(each, Harm) for each in cost):
            self.change(shrugged=(*state.shrugged, hero))
            return [*kept, Shielded(shielded=hero, by=hero)]
        return cost
