"""Votes of an hour or a day."""

import pytest

from bot.game.person import MAX_ACTION
from bot.game.play import voting
from bot.game.play.voting import MAX_SLOW_ACTION
from tests.conftest import eventually
from tests.support.discord_fixture import answer, words

HOUR = 3600


def reminders(sim):
    return [request.json for request, body in sim.requests("POST") if "the vote closes" in body]


async def let_pass(sim, seconds):
    """A timer sleeps on the real clock, so the bot is started again to set it by the game's."""
    sim.skipped += seconds
    await sim.table().tick()
    await sim.restart()
    await sim.quiet()


async def test_those_who_have_not_voted_are_reminded_once_across_restarts(sim):
    await sim.start(sim.ann, sim.bob, sim.cy, pace="hourly")
    await sim.press(sim.bob, "vote", "1")
    await let_pass(sim, 0.7 * HOUR)
    await sim.restart(down_for=5 * HOUR)
    await sim.quiet()
    assert reminders(sim) == []
    await let_pass(sim, 0.1 * HOUR)
    [reminder] = await eventually(lambda: reminders(sim))
    assert {int(each) for each in reminder["allowed_mentions"]["users"]} == {sim.ann.id, sim.cy.id}
    assert f"<@{sim.bob.id}>" not in reminder["content"]
    await sim.press(sim.ann, "vote", "2")
    await let_pass(sim, 60)
    assert len(reminders(sim)) == 1 and sim.table().turn.number == 0


async def test_a_reminder_that_was_saved_and_not_sent_is_sent_after_a_restart(sim):
    await sim.start(sim.ann, sim.bob, pace="hourly")
    await sim.press(sim.bob, "vote", "1")
    await sim.quiet()
    await sim.table().services.store.games.save(voting.remind(sim.table().game))
    for _ in range(2):
        await sim.restart()
        await sim.quiet()
        assert len(reminders(sim)) == 1


async def test_a_decided_vote_closes_early_unless_the_race_opens_again(sim):
    await sim.start(sim.ann, sim.bob, sim.cy, pace="daily")
    await sim.press(sim.ann, "vote", "1")
    whole_day = words(sim.card()).partition("closes <t:")[2]
    await sim.press(sim.bob, "vote", "1")
    assert words(sim.card()).partition("closes <t:")[2] < whole_day
    await sim.press(sim.bob, "vote", "2")
    await sim.skip(HOUR)
    assert words(sim.card()).partition("closes <t:")[2] == whole_day
    await sim.press(sim.bob, "vote", "1")
    await let_pass(sim, 60)
    assert sim.table().turn.number == 0
    await sim.skip(HOUR / 4)
    assert "Turn 1" in words(sim.card()) and reminders(sim) == []


@pytest.mark.parametrize(("pace", "most"), [("hourly", MAX_SLOW_ACTION), ("live", MAX_ACTION)])
async def test_only_a_slow_game_takes_an_action_of_a_paragraph(sim, pace, most):
    await sim.start(sim.ann, sim.bob, pace=pace)
    form = await sim.press(sim.ann, "write")
    assert f"'max_length': {most}" in str(form.modal)
    action = "I count the steps. ".ljust(MAX_SLOW_ACTION, "w")
    reply = words(answer(await sim.type(sim.ann, "act", action=action)))
    assert (action in words(sim.card())) == (most == MAX_SLOW_ACTION)
    assert (f"the most is {MAX_ACTION}" in reply and action in reply) == (most == MAX_ACTION)
