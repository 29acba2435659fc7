"""What an action parts with, and whose it was."""

import pytest
from pydantic import ValidationError

from bot.game.course.course import Course, first_state
from bot.game.play import replay, voting
from bot.game.scenario import Choice
from bot.game.story import effects
from bot.game.story.effect import Context
from bot.game.story.item_effects import Gain, Give, Lose
from bot.game.turn import Plan, Ruling
from bot.view import goals
from tests.stories import HEIST
from tests.support.game_states import ANN, BOB, CY, HOST, at_the_opening, changed, labelled, written

LONG = "old lamp".rjust(80, "o")
APPLES = {"belongings": {"Hedda": ("3 apples",), "Oswin": ("3 apples",), "Tamsin": ()}}


def spending(text, state, *, by=ANN, scenario=HEIST, **ruling):
    game, head = at_the_opening(ANN, BOB, CY, scenario=scenario, state=state, mode="everyone")
    return voting.close(written(game, head, by, text, scenario, spends=True, **ruling), scenario, head).telling.plan


@pytest.mark.parametrize("held", [LONG, f"2 × {LONG}", f"999 × {LONG}"])
def test_an_item_with_the_longest_name_can_be_spent_and_its_turn_read_again(held):
    plan = spending("I throw it", {"inventory": (held,)}, uses=LONG)
    assert held not in labelled(plan.state.inventory)
    plan = plan.but(effects=(Gain(gain=held), Give(give=held, to="Oswin")), kept=(Choice(text="Rub it", uses=held),))
    assert Plan.model_validate_json(plan.model_dump_json()) == plan


@pytest.mark.parametrize("label", [f"o{LONG}", f"2 × o{LONG}", f"2 × {LONG[1:]}\x00"])
def test_a_count_makes_no_room_for_an_unfit_name(label):
    with pytest.raises(ValidationError):
        Gain(gain=label)


@pytest.mark.parametrize("effect", [Lose(lose="1 torch"), Give(give="1 torch", to="Hedda")])
@pytest.mark.parametrize("held", ["torch", "3 × torch"])
def test_a_recorded_loss_takes_as_many_when_it_is_applied_again(effect, held):
    state, context = first_state(HEIST, ""), Context(HEIST.heroes[:1])
    _, [recorded] = effects.apply([effect], changed(state, inventory=(held,)), context)
    stored = type(effect).model_validate_json(recorded.model_dump_json())
    assert labelled(effects.apply([stored], changed(state, inventory=("3 × torch",)), context)[0].inventory) == (
        "2 × torch",
    )
    assert recorded.caption in ("Parted with torch", "Hedda now has torch")


def test_without_dice_a_hero_still_spends_their_own():
    plan = spending("I eat an apple", APPLES, by=BOB, scenario=HEIST.but(dice=False), uses="apple")
    assert labelled(plan.state.belongings) == APPLES["belongings"] | {"Oswin": ("2 apples",)}


def test_a_gift_is_of_the_amount_ruled():
    plan = spending("I give Tamsin two apples while Oswin watches", APPLES, uses="apple", amount=2, to="Tamsin")
    assert labelled(plan.state.belongings) == {"Hedda": ("1 apple",), "Oswin": ("3 apples",), "Tamsin": ("2 apples",)}


def test_a_price_is_paid_by_one_who_has_enough():
    plan = spending("I pay", APPLES | {"inventory": ("9 apples",)}, uses="apple", amount=5)
    assert labelled((plan.state.inventory, plan.state.belongings["Hedda"])) == (("4 apples",), ("3 apples",))


def test_a_price_that_nobody_can_pay_is_impossible():
    game, head = at_the_opening(ANN, scenario=HEIST)
    game = written(game, head, ANN, "I pay 30 coins for the mule", HEIST, goal=1, uses="coins", spends=True, amount=30)
    assert (game.ballot.options[-1].ruling, game.ballot.votes) == (Ruling(risk="impossible", objection="too few"), {})


def out_of_turn(text, state, **ruling):
    """Bob's Oswin has acted too often, and Hedda is next."""
    game, head = at_the_opening(
        ANN, BOB, CY, scenario=HEIST, state=state | {"acted": {"Hedda": 0, "Oswin": 5, "Tamsin": 0}}
    )
    game = written(game, head, BOB, text, HEIST, **ruling)
    return game, head, voting.plan_for(game, HEIST, head, game.ballot.options[-1])


@pytest.mark.parametrize("spends", [True, False])
def test_a_hero_uses_their_own_item_even_out_of_turn(spends):
    *_, plan = out_of_turn("I eat an apple", {"belongings": {"Oswin": ("3 apples",)}}, uses="apple", spends=spends)
    assert plan.acts[0].hero == "Oswin"


def test_a_gift_from_the_pack_reaches_the_hero_who_carries_it_out_and_the_ballot_says_how_many():
    state = {"inventory": ("9 coins",)}
    game, head, plan = out_of_turn("Give three coins to Hedda", state, uses="coins", spends=True, amount=3, to="Hedda")
    assert labelled((plan.state.inventory, plan.state.belongings["Hedda"][-1])) == (("6 coins",), "3 coins")
    ruled = goals.ruling(Course(HEIST, game.settings), game, head.state, game.ballot.options[-1])
    assert "gives 3 coins" in ruled.caption


def test_the_same_coins_do_not_pay_for_two_heroes():
    game, head = at_the_opening(ANN, BOB, scenario=HEIST, mode="everyone")
    for person in ANN, BOB:
        game = written(game, head, person, f"{person.name} pays", HEIST, uses="coins", spends=True, amount=4)
    assert [act.worked for act in voting.close(game, HEIST, head).telling.plan.acts] == [True, False]


def test_an_action_that_can_no_longer_be_paid_for_loses_its_votes():
    game, head = at_the_opening(ANN, BOB, scenario=HEIST)
    game = written(game, head, BOB, "I pay four coins", HEIST, uses="coins", spends=True, amount=4)
    assert replay.correct(game, HEIST, head, HOST, "remove", "1 coin").ballot.votes == {}
