"""A model that fails the probe is shown less and led more. One that passes gets none of this."""

import pytest

from bot.game.plot import Scene
from bot.game.settings import Settings
from bot.game.turn import Act, Option, Ruling
from bot.narrator import block_prompt, plan_text, prompt
from bot.narrator.past import Past
from bot.narrator.replies import options
from tests.stories import CRYPT
from tests.support.game_states import ANN, at_the_opening, plan_with
from tests.support.gbnf import admits

VAULT = CRYPT.but(
    scenes=(
        Scene(
            goals=[{"text": "Rob the king", "reward": [{"gain": "crown"}, {"lose": "rope"}, {"lose": "pearl"}]}],
            truth=["He is awake."],
        ),
        CRYPT.scenes[1],
    )
)


def past(scenario, trusted):
    opening = at_the_opening(ANN, scenario=scenario)[1]
    return Past(scenario, Settings(length="short"), opening, (), 1, blocks_apart=True, trusted=trusted)


def asked(plan, trusted):
    return prompt.for_turn(past(VAULT, trusted), plan, []).messages[-1].content


@pytest.mark.parametrize("trusted", [True, False])
def test_only_a_trusted_model_is_shown_idle_gear_the_goals_and_the_secrets_of_a_place_just_reached(trusted):
    text = asked(plan_with("success", VAULT, new_scene=True), trusted)
    assert [part in text for part in ("storm lantern", "boat hook", "Rob the king", "He is awake")] == [trusted] * 4
    assert "He is awake" in asked(plan_with("success", VAULT), trusted)


@pytest.mark.parametrize("trusted", [True, False])
def test_the_items_that_a_goal_moves_stay_put_while_the_party_works_at_it(trusted):
    act = Act(option=Option(id="1", text="Creep up"), hero="Hedda", aim="Rob the king")
    told = asked(plan_with(None, VAULT, acts=[act]), trusted)
    assert told.endswith("They do not get the crown yet. They keep hold of the rope.")
    assert "crown" not in asked(plan_with(None, VAULT, acts=[act.but(aim=None)]), trusted)


@pytest.mark.parametrize(("language", "opener"), [(None, "Let's "), ("German", "")])
def test_a_weak_model_is_given_each_skill_and_in_english_the_first_word_which_players_do_not_see(language, opener):
    weak, plan = past(CRYPT.but(language=language), False), plan_with("success")
    offers = weak.wanted(plan).to_write
    texts = ["wade in", "ring the bell", "climb down", "tie the rope", "shout"]
    reply = "\n".join(
        ["[ACTIONS]", *(f"{lead} {opener}{t}" for lead, t in zip(plan_text.leads(offers), texts, strict=True))]
    )
    rules = block_prompt.for_blocks(weak, plan, prompt.for_turn(weak, plan, []), "So.").grammar
    assert admits(rules, reply)
    choices = options.read(reply, offers)
    assert [choice.text for choice in choices] == [text.capitalize() for text in texts]
    assert {choice.skill for choice in choices} == {"might", "grace", "wits", "charm"}


def test_a_trusted_model_words_its_options_freely_and_names_their_skills():
    good, plan = past(CRYPT, True), plan_with("success")
    request = block_prompt.for_blocks(good, plan, scene := prompt.for_turn(good, plan, []), "So.")
    assert "Let's" not in request.grammar + request.messages[-1].content and scene.temperature is None
    assert sum(offer.skill is None for offer in good.wanted(plan).to_write) == 4


@pytest.mark.parametrize("trusted", [True, False])
def test_a_side_goal_is_offered_in_its_own_words_only_in_a_weak_models_place(trusted):
    goals = [{"text": "Get down the stair"}, {"text": "Ring the bell", "side": True}]
    scenario = CRYPT.but(scenes=(Scene(goals=goals), CRYPT.scenes[1]))
    wanted = past(scenario, trusted).wanted(plan_with("success", scenario))
    assert [offer.goal.number for offer in wanted.to_write] == [1] * 4 + [2] * trusted
    ready = [(choice.text, choice.goal) for choice in wanted.ready_worded]
    assert ready == ([] if trusted else [("Ring the bell", 2)])


@pytest.mark.parametrize(
    ("item", "spends", "kept"), [("bell", False, False), ("storm lantern", False, True), ("storm lantern", True, False)]
)
def test_an_item_that_was_used_and_is_still_carried_is_said_to_be_kept(item, spends, kept):
    act = Act(option=Option(id="1", text="Wave it", ruling=Ruling(uses=item, spends=spends)), hero="Hedda")
    assert (f"keep hold of the {item}" in asked(plan_with(None, VAULT, acts=[act]), False)) == kept
