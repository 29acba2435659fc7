"""The database is put back as it was, and the channel still shows what came after."""

import secrets
import sqlite3
from contextlib import closing

import pytest

from cogs.channel.sender import MessageSender
from tests.support.discord_fixture import answer, buttons, words


def back_up(sim):
    with (
        closing(sqlite3.connect(sim.folder / "hearthtale.db")) as live,
        closing(sqlite3.connect(sim.folder / "copy")) as copy,
    ):
        live.backup(copy)


async def restore(sim):
    await sim.bot.tables.services.close()
    for file in sim.folder.glob("hearthtale.db*"):
        file.unlink()
    (sim.folder / "copy").rename(sim.folder / "hearthtale.db")
    await sim.restart()
    await sim.quiet()


@pytest.fixture
def buttons_stay(monkeypatch):
    """As where the bot may not read the channel's history."""

    async def nothing(*_):
        return []

    monkeypatch.setattr(MessageSender, "own_messages", nothing, raising=False)


async def test_the_live_card_moves_to_the_foot_and_is_the_only_one_with_buttons(sim):
    await sim.start(sim.ann, sim.bob)
    back_up(sim)
    for player in (sim.ann, sim.bob) * 2:
        await sim.press(player, "vote", "1")
    await sim.type(sim.bob, "remember", fact="The well is dry")
    await restore(sim)
    *earlier, live = sim.messages()
    assert "The door grinds open" in words(live) and buttons(live)
    assert not any(map(buttons, earlier))
    assert any("Turn 2" in words(message) for message in earlier)

    await sim.restart()
    await sim.quiet()
    assert sim.messages()[-1].id == live.id


async def test_a_restart_leaves_a_waiting_request_its_buttons(sim):
    await sim.start(sim.ann, sim.bob)
    await sim.type(sim.bob, "remember", fact="The well is dry")
    await sim.restart()
    await sim.quiet()
    assert "Pinned by Ann" in words((await sim.press(sim.ann, "pin")).response.message)


@pytest.mark.parametrize("mid_turn", [False, True])
async def test_a_lost_turns_button_does_not_vote_on_a_new_turn(sim, script, buttons_stay, mid_turn):
    await sim.start(sim.ann)
    if not mid_turn:
        back_up(sim)
    script.hold()
    await sim.press(sim.ann, "vote", "1", wait=False)
    if mid_turn:
        back_up(sim)
    script.release()
    await sim.quiet()
    # A card that was moved is on a message that the backup does not know.
    await sim.type(sim.ann, "adventure show")
    lost = sim.card()
    await restore(sim)
    if not mid_turn:
        await sim.type(sim.ann, "act", action="2")
    assert "That vote has closed" in words(answer(await sim.press(sim.ann, "vote", "1", on=lost)))
    assert sim.table().turn.number == 1


async def test_a_lost_games_button_does_not_join_a_new_game(sim, monkeypatch):
    skips = iter([7, 3])
    monkeypatch.setattr(secrets, "randbelow", lambda _: next(skips) * 100)
    await sim.restart()
    back_up(sim)
    await sim.type(sim.ann, "adventure start", scenario="crypt")
    lost = sim.card()
    await restore(sim)
    await sim.type(sim.cy, "adventure start", scenario="clinic")
    assert "That game is over" in words(answer(await sim.press(sim.bob, "join", on=lost)))
    assert sim.table().game.seat_of(sim.bob.id) is None


async def test_a_lost_facts_button_does_not_pin_a_new_fact(sim, buttons_stay):
    await sim.start(sim.ann, sim.bob)
    back_up(sim)
    await sim.type(sim.bob, "remember", fact="The well is dry")
    lost = sim.card()
    await restore(sim)
    await sim.type(sim.bob, "remember", fact="Bob is king")
    assert "That fact is gone" in words(answer(await sim.press(sim.ann, "pin", on=lost)))
