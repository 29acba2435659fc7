"""From chosen options to their consequences.

A success for an open goal clears its present obstacle, and every turn ticks the clock.
A scene closes when a main goal is done.
"""

from collections.abc import Sequence
from typing import NamedTuple

from bot.game import dice
from bot.game.course import presence
from bot.game.course.course import Course, OpenGoal
from bot.game.course.scenes import Stop
from bot.game.dice import Roll
from bot.game.person import Speech
from bot.game.rules import costs, deeds, rulings, spotlight
from bot.game.rules.endings import ending_for
from bot.game.story import effects
from bot.game.story.effects import Condition, Context, Drop, Effect, Give, Harm, Heal, Lose, Shielded, Step, Time
from bot.game.story.heroes import LIGHTER_WOUNDS, Hero
from bot.game.story.state import State
from bot.game.turn import Act, Option, Plan, Ruling

_RESCUED_HEALTH = 40
_REST = Heal(heal=8)
_BREATHER = Heal(heal=10)
_TURNS_TO_A_TWIST = 3
_TURNS_TO_REST = 8
# Going somewhere or handling an item takes this much of a turn.
_ERRAND = 0.5
# Several heroes at once seldom fail to clear an obstacle, so their turn takes longer.
_CROWD = 1.45


class Pick(NamedTuple):
    option: Option
    hero: Hero | None


def resolve(
    course: Course,
    state: State,
    picks: Sequence[Pick],
    party: tuple[Hero, ...] = (),
    lead: str | None = None,
    said: tuple[Speech, ...] = (),
) -> Plan:
    state = presence.introduced(course, state)
    plan = Plan(said=said, party=party, lead=lead, state=state)
    if ending := ending_for(course.scenario, course.settings, state, party):
        return plan.but(acts=tuple(Act(option=pick.option) for pick in picks[:1]), ending=ending)
    picks = [pick._replace(option=rulings.with_secrets(course, state, party, pick.option)) for pick in picks]
    turn = _Resolution(course, plan, picks)
    control = picks[0].option.control
    if control is None or control.advances:
        turn.play()
    else:
        turn.plan = plan.but(acts=(Act(option=picks[0].option),))
    return _finish(course, turn.plan, picks)


def decree(course: Course, plan: Plan, option: Option, *, goal: OpenGoal | None = None, scene: int = 0) -> Plan:
    """The host completes a goal, or else moves the party to a scene. It takes no time and no roll."""
    picks = [Pick(option, None)]
    turn = _Resolution(
        course, plan.but(acts=(Act(option=option),), state=presence.introduced(course, plan.state)), picks
    )
    if goal:
        turn.complete(goal)
    else:
        turn.enter(Stop(scene))
    return _finish(course, turn.plan, picks)


def with_goal_done(course: Course, plan: Plan, goal: OpenGoal) -> Plan:
    """The plan with a goal completed, because the model could put nothing more in its way."""
    turn = _Resolution(course, plan, [Pick(act.option, None) for act in plan.acts])
    turn.complete(goal)
    return _settled(course, turn.plan.but(twist=None))


def _finish(course: Course, plan: Plan, picks: Sequence[Pick]) -> Plan:
    luck = dice.fork(plan.state.luck, *sorted(pick.option.id for pick in picks))
    return _settled(course, plan.but(state=plan.state.but(luck=luck)))


def _settled(course: Course, plan: Plan) -> Plan:
    plan = plan.but(state=presence.introduced(course, plan.state).but(progress=course.progress(plan.state)))
    stepped = {each.goal for each in plan.all_effects if isinstance(each, Step) and not plan.new_scene}
    ahead = (each.obstacle for each in course.goals_here(plan.state) if each.number in stepped and each.obstacle)
    plan = plan.but(ahead=tuple(ahead))
    if ending := ending_for(course.scenario, course.settings, plan.state, plan.party):
        return plan.but(ending=ending, twist=None, ahead=(), broken=None)
    return plan


class _Resolution:
    """One turn, worked out in order. `plan` holds what has been decided so far."""

    def __init__(self, course: Course, plan: Plan, picks: Sequence[Pick]) -> None:
        self.plan = plan
        self._course = course
        self._before = plan.state
        self._picks = picks
        self._decreed: set[int] = set()
        self._goals = {goal.number: goal for goal in course.open_goals(plan.state)}
        # Fewer heroes to share the spotlight means more blows each, so each blow is lighter.
        self._blow = min(1, 0.2 + 0.2 * len(plan.party) / len(picks))

    def play(self) -> None:
        kinds = [pick.option.ruling.kind if pick.option.ruling else "attempt" for pick in self._picks]
        attempts = sum(bool(pick.option.ruling and pick.option.ruling.goal) for pick in self._picks)
        time = (
            _ERRAND if deeds.ERRANDS.issuperset(kinds) else _CROWD if attempts > 1 and self._course.scenario.dice else 1
        )
        self._apply([Time(time=time)])
        self._change(scene_turns=self._before.scene_turns + 1)
        if self.plan.state.scene_turns % _TURNS_TO_REST == 0:
            self.plan = self.plan.but(state=self.plan.state.rested())
        control = self._picks[0].option.control
        acts = self._affordable([self._roll(pick) for pick in self._picks])
        done = tuple(self._carry_out(act, acts) for act in acts)
        state = spotlight.after(self.plan.state, self.plan.party, (act.hero for act in acts))
        self.plan = self.plan.but(acts=done, state=state)
        if any(act.roll for act in acts):
            self._change(support=tuple(each for each in state.support if each.kind == "shield"))
        if control and control.gives_up and (onward := self._course.way_out(self._before)) is not None:
            self._give_up(onward)
        elif closing := self._reward_goals():
            self.enter(self._course.after(self._before, closing.goal))
        elif broken := deeds.broken(self._course, self._before, self.plan.all_effects):
            self.plan = self.plan.but(broken=broken)
        elif not (self.plan.state.site or self.plan.arrives or self._foes_act(acts)):
            self._twist()

    def complete(self, goal: OpenGoal) -> None:
        self._decreed.add(goal.number)
        self._apply(self._clearing(goal, goal.left))
        if closing := self._reward_goals():
            self.enter(self._course.after(self._before, closing.goal))

    def _change(self, **changes: object) -> None:
        self.plan = self.plan.but(state=self.plan.state.but(**changes))

    def _apply(self, wanted: Sequence[Effect], hero: str | None = None) -> tuple[Effect, ...]:
        course, plan = self._course, self.plan
        context = Context(plan.party, hero, course.scenario.meters, course.tick, course.scenario.dice)
        state, happened = effects.apply(wanted, plan.state, context)
        self.plan = plan.but(state=state)
        return happened

    def _follow(self, wanted: Sequence[Effect], hero: str | None = None) -> None:
        happened = self._apply(wanted, hero)
        self.plan = self.plan.but(effects=(*self.plan.effects, *happened))

    def _shielded(self, cost: Sequence[Effect], hero: str | None) -> Sequence[Effect]:
        """A raised shield takes the place of the next wound or condition. A tough hero's wounds are lighter."""
        tough = sum(each.times("tough") for each in self.plan.party if each.name == hero)
        cost = [each.scaled((1 - LIGHTER_WOUNDS) ** tough) if isinstance(each, Harm) else each for each in cost]
        support = self.plan.state.support
        shield = next((each for each in support if each.kind == "shield"), None)
        kept = [effect for effect in cost if not isinstance(effect, Harm | Condition)]
        if shield is None or len(kept) == len(cost):
            return cost
        self._change(support=tuple(each for each in support if each is not shield))
        return [*kept, Shielded(shielded=hero or shield.hero, by=shield.hero)]

    def _path(self, option: Option, hero: str | None) -> tuple[object, ...]:
        """Two heroes who try the same thing at once each get their own luck."""
        return (option.id, hero) if len(self._picks) > 1 else (option.id,)

    def _roll(self, pick: Pick) -> Act:
        option, hero, ruling = pick.option, pick.hero.name if pick.hero else None, pick.option.ruling or Ruling()
        goal = self._goals.get(ruling.goal or 0)
        act = Act(option=option, hero=hero if option.kind != "control" else None, aim=goal and goal.goal.text)
        act = act.but(obstacle=goal and goal.obstacle)
        if (target := dice.target(ruling.risk, self._course.settings.difficulty)) is None:
            return act
        face = dice.draw(20, self._before.luck, "roll", *self._path(option, hero))
        bonus = sum(rulings.modifiers(option, pick.hero, self._before).values())
        roll = Roll(face=face, bonus=bonus, target=target)
        if rulings.rolls_twice(self._before, pick.hero):
            second = dice.draw(20, self._before.luck, "second roll", *self._path(option, hero))
            roll = roll.but(face=max(face, second), discarded=min(face, second))
        return act.but(roll=roll, helper=rulings.helper(self._before, pick.hero))

    def _affordable(self, acts: Sequence[Act]) -> list[Act]:
        """The same coins cannot pay for two heroes' actions."""
        plan, checked = self.plan, []
        for act in acts:
            ruling = act.option.ruling
            unpaid = bool(act.worked and ruling and ruling.spends and ruling.uses and not self._spend(act))
            checked.append(act.but(unpaid=True, roll=None) if unpaid else act)
        self.plan = plan
        return checked

    def _carry_out(self, act: Act, acts: Sequence[Act]) -> Act:
        option, ruling = act.option, act.option.ruling or Ruling()
        goal, outcome = self._goals.get(ruling.goal or 0), act.roll and act.roll.outcome
        happened: tuple[Effect, ...] = ()
        gains: list[Effect] = []
        if act.worked:
            if goal and ruling.way is not None:
                happened = self._take_way(act, goal, ruling.way)
            else:
                happened = self._spend(act)
                gains += self._clearing(goal, 1) if goal else deeds.effects_of(self._course, ruling)
            gains += [Heal(heal=_RESCUED_HEALTH, hero=option.rescues)] if option.rescues else []
            gains += [_REST] if outcome == "triumph" and len(acts) == 1 else []
        else:
            gains += deeds.effects_of_failing(ruling)
        happened += self._apply(gains, act.hero)
        if (time := rulings.extra_time(option) / len(acts)) > 0:
            # The ballot has said that it is slow, so it is no news.
            self._apply([Time(time=time)])
        elif act.worked:
            happened += self._apply([Time(time=time)])
        if outcome in ("cost", "failure"):
            path, size = self._path(option, act.hero), self._blow * (1 if outcome == "failure" else 0.5)
            candidates = costs.candidates(self._course, self._before, ruling, goal, *path, failed=not act.worked)
            happened += next(filter(None, (self._pay(cost, size, act.hero) for cost in candidates)), ())
            happened += self._pay(costs.of_helping(ruling, act.helper), size, act.helper) if act.helper else ()
        return act.but(effects=happened)

    def _pay(self, cost: Sequence[Effect], size: float, hero: str | None) -> tuple[Effect, ...]:
        return self._apply([effect.scaled(size) for effect in self._shielded(cost, hero)], hero)

    def _take_way(self, act: Act, goal: OpenGoal, number: int) -> tuple[Effect, ...]:
        """It works once, even if several heroes take it in one turn."""
        way, state = goal.goal.ways[number], self.plan.state
        if (goal.number, number) in state.ways_taken:
            return ()
        self._change(ways_taken=(*state.ways_taken, (goal.number, number)))
        return self._spend(act) + self._apply(
            [*self._clearing(goal, rulings.worth(act.option, goal)), *way.effects], act.hero
        )

    def _spend(self, act: Act) -> tuple[Effect, ...]:
        """Takes what the ruling spends from one who has that many: the hero, if they do."""
        ruling = act.option.ruling
        if not (ruling and ruling.spends and ruling.uses):
            return ()
        item = ruling.uses.with_count(ruling.amount)
        if (held := self.plan.state.find_enough(item, self.plan.party, act.hero)) is None:
            return ()
        effect: Effect = Give(give=item, to=ruling.to) if ruling.to else Lose(lose=item)
        effect = Drop(drop=item, owner=ruling.who) if ruling.kind in ("drop", "buy") else effect
        return self._apply([effect.but(taken=item.count)], held.owner)

    def _clearing(self, goal: OpenGoal, obstacles: int) -> list[Effect]:
        """Heroes who act at once all face the same obstacle, so their successes do not add up."""
        cleared = self.plan.state.steps.get(goal.number, 0)
        if cleared > goal.done and cleared == self._before.steps.get(goal.number):
            # The goal has become shorter since these were earned.
            self._change(steps=self.plan.state.steps | {goal.number: (cleared := goal.done)})
        return [Step(steps=max(0, goal.done + obstacles - cleared), goal=goal.number)]

    def _reward_goals(self) -> OpenGoal | None:
        """The main goal that was completed, if one was. A reward's steps can complete another goal."""
        while True:
            state = self.plan.state
            stepped = {each.goal for each in self.plan.all_effects if isinstance(each, Step)} | self._decreed
            reached = [
                goal
                for number, goal in self._goals.items()
                if number in stepped and state.steps.get(number, 0) >= goal.steps
            ]
            if not reached:
                return None
            goal = max(reached, key=lambda each: each.goal.side)
            del self._goals[goal.number]
            self.plan = self.plan.but(state=state.with_goal_done(goal.number))
            self.plan = self.plan.but(achieved=(*self.plan.achieved, goal.goal.text))
            self._follow(goal.goal.reward, self.plan.acts[0].hero)
            if not goal.goal.side:
                return goal

    def _give_up(self, onward: Stop) -> None:
        leading = self._course.leading_goal(self._before)
        assert leading
        self._follow([Time(time=round(self._course.cost_of_giving_up(leading), 1))])
        self.enter(onward)

    def enter(self, stop: Stop | None) -> None:
        if self._course.ends_the_plot(self._before, stop):
            self._change(progress=100)
        course, plan = self._course, self.plan
        # A party that has just lost arrives nowhere.
        if stop and not ending_for(course.scenario, course.settings, plan.state, plan.party):
            state = plan.state.in_scene(*stop)
            state = state.moved_to(course.scene(state).location)
            self.plan = plan.but(state=state, new_scene=True)
            hurt = {act.hero for act in plan.acts if act.harm}
            self._apply([_BREATHER.but(hero=hero.name) for hero in state.standing(plan.party) if hero.name not in hurt])

    def _foes_act(self, acts: Sequence[Act]) -> bool:
        """A foe that nobody went for takes its chance half the time."""
        state, faced = self.plan.state, {act.option.ruling.goal for act in acts if act.option.ruling}
        for foe in self._course.open_goals(state):
            if foe.goal.moves and foe.number not in faced and dice.draw(2, state.luck, "foe", foe.number) == 1:
                move = costs.of_setback([move.but(skills=()) for move in foe.goal.moves], state, None, foe.number)
                target = acts[0].hero or self.plan.lead
                self._follow([effect.scaled(self._blow / 2) for effect in self._shielded(move, target)], target)
                return True
        return False

    def _twist(self) -> None:
        """Never on a turn that has much to tell already."""
        state = self.plan.state
        twists = self._course.scene(state).twists
        untold = [n for n, twist in enumerate(twists) if n not in state.twists_told and state.meets(twist.when)]
        due = len(state.twists_told) * _TURNS_TO_A_TWIST < state.scene_turns
        if untold and due and not (self.plan.achieved or state.finished or state.steps != self._before.steps):
            drawn = dice.pick(untold, state.luck, "twist")
            self._change(twists_told=(*state.twists_told, drawn))
            self.plan = self.plan.but(twist=twists[drawn].text)
