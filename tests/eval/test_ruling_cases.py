from collections import Counter

import pytest

from bot.eval.ruling_suite import scenes
from bot.game.course.course import Course, first_state
from bot.game.settings import Settings
from bot.library.catalog import Catalog
from tests.support.game_states import labelled


@pytest.mark.parametrize("group", scenes(), ids=lambda group: f"{group.scenario}-{group.scene}")
def test_each_label_names_an_open_goal_and_a_carried_item(group):
    scenario = group.bundled()
    state = first_state(scenario, "eval").in_scene(group.scene - 1)
    goals = [each.goal.text for each in Course(scenario, Settings()).open_goals(state)]
    for case in group.cases:
        assert case.goal in [None, *goals]
        assert case.uses in [None, *labelled(list(state.held(scenario.heroes[:3])))]


def test_the_cases_are_balanced_and_cover_every_adventure_and_two_lessons(tmp_path):
    adventures = {name for name, scenario in Catalog(tmp_path).scenarios().items() if scenario.dice}
    assert {group.scenario for group in scenes()} == {*adventures, "broad-street", "friday-payment"}
    kinds = Counter((bool(case.goal), case.impossible) for group in scenes() for case in group.cases)
    assert kinds == {(True, False): 30, (False, False): 22, (False, True): 8}
