import pytest

from bot.eval.ruling_suite import scenes
from bot.game.course.course import Course, first_state
from bot.game.settings import Settings
from tests.support.game_states import labelled


@pytest.mark.parametrize("group", scenes(), ids=lambda group: f"{group.scenario}-{group.scene}")
def test_each_label_names_an_open_goal_and_a_carried_item(group):
    scenario = group.bundled()
    state = first_state(scenario, "eval").in_scene(group.scene - 1)
    goals = [each.goal.text for each in Course(scenario, Settings()).open_goals(state)]
    for case in group.cases:
        assert case.kind != "attempt" or case.object in goals
        assert case.uses in [None, *labelled(list(state.held(scenario.heroes[:3])))]


def test_most_cases_are_going_looking_and_taking():
    kinds = [case.kind for group in scenes() for case in group.cases]
    assert len(kinds) == 100 and sum(kind in ("go", "ask", "take") for kind in kinds) >= 40
