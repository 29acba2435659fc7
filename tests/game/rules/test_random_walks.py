"""No run of going, dropping and breaking leaves a game that can neither be won nor end."""

import random

import pytest

from bot.game.course import presence
from bot.game.course.course import Course
from bot.game.play import voting
from bot.game.rules import improvising, offers
from bot.game.rules.improvising import Quest
from bot.game.turn import Ruling
from tests.benchmarks import balance
from tests.support.game_states import ANN, BOB, at_the_opening, written

_MOST_TURNS = 200


def at_random(course, state, party, rng):
    people, carried = presence.present(course, state), state.held(party)
    rulings = [Ruling(kind="go", place=each) for each in (f"Lane {rng.randrange(9)}", *(p.name for p in state.places))]
    rulings += [Ruling(kind="ruin"), Ruling(kind="pursue")]
    rulings += [Ruling(goal=each.number) for each in course.goals_here(state)] * 3
    rulings += [Ruling(kind=kind, who=each.name) for each in people for kind in ("kill", "hurt", "recruit")]
    rulings += [Ruling(kind="steal", who=each.name, wants=item) for each in people for item in each.has]
    rulings += [Ruling(kind="drop", uses=item, spends=True) for item in carried]
    rulings += [Ruling(kind="take", wants=item) for item in state.things]
    return rng.choice(rulings)


def onward(course, state):
    if state.foes:
        return Ruling(kind="hurt", who=state.foes[0][1].name)
    if state.site:
        [back] = (each for each in offers.plain(course, state, ()) if each.ruling.place == state.site)
        return back.ruling
    return Ruling(goal=course.leading_goal(state).number)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("scenario", balance.bundled(), ids=lambda scenario: scenario.title)
def test_after_any_walk_the_last_goal_can_be_reached(scenario, seed):
    """The game is endless, so that no clock ends it first."""
    rng, (game, head) = random.Random(seed), at_the_opening(ANN, BOB, scenario=scenario, length="endless")
    course = Course(scenario, game.settings)
    for turn in range(_MOST_TURNS):
        state = presence.introduced(course, head.state.but(health={}))
        ruling = at_random(course, state, game.party, rng) if turn < 25 else onward(course, state)
        voted = written(game, head := head.but(state=state), ANN, "Do it", scenario, **dict(ruling))
        if not (option := voted.ballot.option("w1")).is_impossible:
            plan = voting.plan_for(voted, scenario, head, option)
            quest = rng.choice([None, Quest(f"Way {turn}", f"Wall {turn}")])
            plan = improvising.with_pursuit(course, plan, quest) if ruling.kind == "pursue" else plan
            plan = improvising.with_another_way(course, plan, quest) if plan.broken else plan
            head = head.but(plan=plan, state=plan.state)
        if head.plan.ending or head.state.finished:
            break
    assert head.plan.ending or head.state.finished
