"""Buttons that an earlier release posted are still in people's channels."""

import pytest

import cogs.bot  # noqa: F401  (registers the handlers)
from cogs import router

RELEASED = {
    "click": "access ask_form avoid avoid_form begin correct_form corrected direct end fact_form finale "
    "hero_chosen hero_form heroes hint how_to_play idle_work join journal keep_draft leave more notes "
    "notes_form pause pick_model pin ping premise_form remove said say_form setting settings stories summary "
    "summary_form try_again undo unpin vote write written",
    "reply": "asked export forget_me hero_made retry",
    "game": "again pick_up play_draft play_upload story_chosen",
    "world": "premise_given",
    "depends": "fact_given show strike",
}
COSTLY_COMMANDS = {
    "ask": "reply",
    "retry": "reply",
    "say": "depends",
    "remember": "depends",
    "adventure show": "depends",
    "adventure export": "reply",
    "scenario export": "reply",
    "adventure resume": "game",
    "scenario add": "game",
    "scenario create": "depends",
    "adventure start": "depends",
}


def cost(charge):
    return "depends" if callable(charge.cost) else charge.cost


@pytest.mark.parametrize("released", RELEASED)
def test_every_released_id_is_answered_at_the_same_cost(released):
    assert {cost(router.HANDLERS[verb][1]) for verb in RELEASED[released].split()} == {released}


async def test_every_command_declares_its_cost_and_only_forgetting_is_open_to_all(sim):
    charges = {c.qualified_name: router.charge_of(c) for c in sim.bot.tree.walk_commands() if hasattr(c, "callback")}
    assert {name: cost(charge) for name, charge in charges.items() if charge.cost != "click"} == COSTLY_COMMANDS
    charges |= {verb: charge for verb, (_, charge) in router.HANDLERS.items()}
    assert {name for name, charge in charges.items() if charge.open_to_all} == {"forget-me", "forget_me"}
