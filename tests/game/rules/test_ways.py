"""The answers that an author has foreseen."""

import pytest

from bot.game.course.course import Course
from bot.game.play import voting
from bot.game.plot import Goal, Scene
from bot.game.rules import offers
from bot.game.story.items import Item
from tests.stories import HEIST
from tests.support.game_states import ANN, BOB, at_the_opening, labelled, written

SING = {"text": "Sing for it", "keys": ["sing"], "shown": True, "steps": 0, "effects": [{"gain": "5 coins"}]}
PAY = {"text": "Pay", "uses": "5 coins", "spends": True, "shown": True}


def gate(way, **changes):
    scene = Scene(location="Gate", goals=(Goal(text="Pass the gate", steps=8, ways=[way]),))
    return HEIST.but(scenes=(scene, *HEIST.scenes[1:]), inventory=(), **changes)


def taking(scenario, text, state, players=(ANN,), **ruling):
    game, head = at_the_opening(ANN, BOB, scenario=scenario, state=state, mode="everyone")
    for person in players:
        game = written(game, head, person, f"{text}, says {person.name}", scenario, goal=1, **ruling)
    return voting.close(game, scenario, head).telling.plan.state


def shown(scenario, state):
    game, head = at_the_opening(ANN, BOB, scenario=scenario, state=state)
    return [option.text for option in offers.authored(Course(scenario, game.settings), head.state, game.party)]


def test_a_way_works_once_in_a_scene_in_whatever_words():
    scenario = gate(SING)
    state = taking(scenario, "I sing", {})
    assert shown(scenario, dict(state)) == []
    assert taking(scenario, "We sing again", dict(state)).inventory == state.inventory == (Item.parse("5 coins"),)
    assert shown(scenario, dict(state.in_scene(0))) == ["Sing for it"]


def test_two_heroes_who_take_a_way_together_gain_by_it_once():
    scenario = gate(SING | {"steps": 2})
    alone, together = (taking(scenario, "I sing", {}, players) for players in ([ANN], [ANN, BOB]))
    assert (together.inventory, together.steps) == (alone.inventory, alone.steps)


def test_a_way_that_failed_can_be_tried_again():
    scenario = gate(SING | {"risk": "bold"})
    states = [taking(scenario, "I sing", {"luck": str(luck)}) for luck in range(12)]
    assert {(bool(state.inventory), bool(shown(scenario, dict(state)))) for state in states} == {
        (True, False),
        (False, True),
    }


@pytest.mark.parametrize(("held", "ways"), [("4 coins", []), ("5 coins", ["Pay"])])
def test_a_way_needs_as_many_as_it_names(held, ways):
    assert shown(gate(PAY), {"inventory": (held,)}) == ways


def test_a_way_is_paid_for_by_whoever_has_enough():
    purses = {"Hedda": ("1 coin",), "Oswin": ("7 coins",)}
    state = taking(gate(PAY), "I pay", {"belongings": purses}, uses="coin")
    assert (state.scene, labelled(state.belongings)) == (1, {"Hedda": ("1 coin",), "Oswin": ("2 coins",)})


@pytest.mark.parametrize("effect", [{"harm": 30}, {"condition": "wet"}])
@pytest.mark.parametrize(
    ("dice", "hero", "suffers"),
    [(True, "Oswin", True), (True, "Tamsin", False), (False, "Oswin", False), (False, None, False)],
)
def test_only_a_hero_at_the_table_of_a_game_with_dice_can_suffer(effect, dice, hero, suffers):
    state = taking(gate(SING | {"effects": [effect | {"hero": hero}]}, dice=dice), "I sing", {})
    assert bool(state.health or state.conditions) is suffers
