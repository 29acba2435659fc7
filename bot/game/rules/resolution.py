"""From chosen options to their consequences.

Only an action for an open goal earns steps, and every turn ticks the clock. A scene closes when a main goal is done.
"""

from collections.abc import Sequence
from typing import NamedTuple

from bot.game import dice
from bot.game.course import presence
from bot.game.course.course import MOST_STEPS, Course, OpenGoal
from bot.game.course.scenes import Stop
from bot.game.dice import Roll
from bot.game.person import Speech
from bot.game.rules import costs, rulings, spotlight
from bot.game.rules.endings import ending_for
from bot.game.story import effects
from bot.game.story.effects import Condition, Context, Effect, Give, Harm, Heal, Lose, Shielded, Step, Time
from bot.game.story.heroes import LIGHTER_WOUNDS, Hero
from bot.game.story.state import State
from bot.game.turn import Act, Option, Plan, Ruling

_RESCUED_HEALTH = 40
_REST = Heal(heal=8)
_BREATHER = Heal(heal=10)
_TURNS_TO_A_TWIST = 3
_TURNS_TO_REST = 8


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
    plan = Plan(said=said, party=party, lead=lead, state=presence.introduced(course, state))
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


def _finish(course: Course, plan: Plan, picks: Sequence[Pick]) -> Plan:
    luck = dice.fork(plan.state.luck, *sorted(pick.option.id for pick in picks))
    plan = plan.but(state=presence.introduced(course, plan.state).but(luck=luck, progress=course.progress(plan.state)))
    if ending := ending_for(course.scenario, course.settings, plan.state, plan.party):
        return plan.but(ending=ending, twist=None)
    return plan


class _Resolution:
    """One turn, worked out in order. `plan` holds what has been decided so far."""

    def __init__(self, course: Course, plan: Plan, picks: Sequence[Pick]) -> None:
        self.plan = plan
        self._course = course
        self._before = plan.state
        self._picks = picks
        self._goals = {goal.number: goal for goal in course.open_goals(plan.state)}
        self._steps_given: dict[int, int] = {}
        # Fewer heroes to share the spotlight means more blows each, so each blow is lighter.
        self._blow = min(1, 0.2 + 0.2 * len(plan.party) / len(picks))

    def play(self) -> None:
        self._apply([Time(time=1)])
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
        elif not self._foes_act(acts):
            self._twist()

    def complete(self, goal: OpenGoal) -> None:
        self._apply([Step(steps=goal.left, goal=goal.number)])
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
                gains += [Step(steps=self._steps(goal, acts), goal=goal.number)] if goal else []
            gains += [Heal(heal=_RESCUED_HEALTH, hero=option.rescues)] if option.rescues else []
            gains += [_REST] if outcome == "triumph" and len(acts) == 1 else []
        happened += self._apply(gains, act.hero)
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
        step = Step(steps=rulings.worth(act.option, goal), goal=goal.number)
        return self._spend(act) + self._apply([step, *way.effects], act.hero)

    def _spend(self, act: Act) -> tuple[Effect, ...]:
        """Takes what the ruling spends from one who has that many: the hero, if they do."""
        ruling = act.option.ruling
        if not (ruling and ruling.spends and ruling.uses):
            return ()
        item = ruling.uses.with_count(ruling.amount)
        if (held := self.plan.state.find_enough(item, self.plan.party, act.hero)) is None:
            return ()
        effect = Give(give=item, to=ruling.to) if ruling.to else Lose(lose=item)
        return self._apply([effect.but(taken=item.count)], held.owner)

    def _steps(self, goal: OpenGoal, acts: Sequence[Act]) -> int:
        """When everyone acts, the party moves as far as one hero would, but a success always earns a step."""
        if goal.number in self._steps_given:
            return 0
        helping = [
            each for each in acts if each.worked and each.option.ruling and each.option.ruling.goal == goal.number
        ]
        earned = sum(
            rulings.worth(each.option, goal) + bool(each.roll and each.roll.outcome == "triumph") for each in helping
        )
        share = earned / sum(each.aim is not None for each in acts)
        # A fraction of a step is won by chance, so that a party gains nothing by spreading itself thin.
        steps = int(share + (dice.draw(100, self._before.luck, "share", goal.number) - 1) / 100)
        self._steps_given[goal.number] = min(MOST_STEPS, goal.left, max(1, steps))
        return self._steps_given[goal.number]

    def _reward_goals(self) -> OpenGoal | None:
        """The main goal that was completed, if one was. A reward's steps can complete another goal."""
        while True:
            state, before = self.plan.state, self._before.steps
            reached = [
                goal
                for number, goal in self._goals.items()
                if number not in state.goals_done
                and state.steps.get(number, 0) >= max(goal.steps, before.get(number, 0) + 1)
            ]
            if not reached:
                return None
            goal = max(reached, key=lambda each: each.goal.side)
            self._change(goals_done=(*state.goals_done, goal.number))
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
        if untold and due and not (self.plan.achieved or state.finished):
            drawn = dice.pick(untold, state.luck, "twist")
            self._change(twists_told=(*state.twists_told, drawn))
            self.plan = self.plan.but(twist=twists[drawn].text)
