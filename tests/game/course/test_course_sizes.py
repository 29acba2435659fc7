from bot.game.course.course import Course, first_state
from bot.game.settings import Settings
from tests.benchmarks.balance import bundled


def sizes(scenario, length):
    course = Course(scenario, Settings(length=length))
    return course.tick, [each.steps for each in course.open_goals(first_state(scenario, "1"))]


def test_a_plot_that_is_shared_is_sized_for_each_length_and_for_dice():
    scenario = next(each for each in bundled() if each.dice)
    cases = [(scenario.but(dice=dice), length) for dice in (True, False) for length in ("short", "long")]
    shared = [sizes(*case) for case in cases]
    assert shared == [sizes(each.but(scenes=(*list(each.scenes),)), length) for each, length in cases]
    assert len({tick for tick, _ in shared}) == len(cases)


def test_open_goals_follow_the_state_that_is_asked_about():
    scenario = next(each for each in bundled() if each.dice)
    course, state = Course(scenario, Settings()), first_state(scenario, "1")
    first = course.open_goals(state).pop(0)
    assert first in course.open_goals(state)
    assert course.open_goal(state.but(goals_done=(first.number,)), first.number) is None
