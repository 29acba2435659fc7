"""The database is put back as it was, and the channel still shows what came after."""

import sqlite3
from contextlib import closing

import pytest

from bot.store import ids
from cogs.channel.sender import MessageSender
from tests.support.discord_fixture import answer, buttons, words


def back_up(hall):
    with (
        closing(sqlite3.connect(hall.folder / "hearthtale.db")) as live,
        closing(sqlite3.connect(hall.folder / "copy")) as copy,
    ):
        live.backup(copy)


async def restore(hall):
    await hall.bot.tables.services.close()
    for file in hall.folder.glob("hearthtale.db*"):
        file.unlink()
    (hall.folder / "copy").rename(hall.folder / "hearthtale.db")
    await hall.restart()
    await hall.quiet()


@pytest.fixture
def buttons_stay(monkeypatch):
    """As where the bot may not read the channel's history."""

    async def nothing(*_):
        return []

    monkeypatch.setattr(MessageSender, "own_messages", nothing, raising=False)


async def test_the_live_card_moves_to_the_foot_and_is_the_only_one_with_buttons(hall):
    await hall.start(hall.ann, hall.bob)
    back_up(hall)
    for player in (hall.ann, hall.bob) * 2:
        await hall.press(player, "vote", "1")
    await hall.type(hall.bob, "remember", fact="The well is dry")
    await restore(hall)
    *earlier, live = hall.messages()
    assert "The door grinds open" in words(live) and buttons(live)
    assert not any(map(buttons, earlier))
    assert any("Turn 2" in words(message) for message in earlier)

    await hall.restart()
    await hall.quiet()
    assert hall.messages()[-1].id == live.id


async def test_a_restart_leaves_a_waiting_request_its_buttons(hall):
    await hall.start(hall.ann, hall.bob)
    await hall.type(hall.bob, "remember", fact="The well is dry")
    await hall.restart()
    await hall.quiet()
    assert "Pinned by Ann" in words((await hall.press(hall.ann, "pin")).response.message)


@pytest.mark.parametrize("mid_turn", [False, True])
async def test_a_lost_turns_button_does_not_vote_on_a_new_turn(hall, script, buttons_stay, mid_turn):
    await hall.start(hall.ann)
    if not mid_turn:
        back_up(hall)
    script.hold()
    await hall.press(hall.ann, "vote", "1", wait=False)
    if mid_turn:
        back_up(hall)
    script.release()
    await hall.quiet()
    # A card that was moved is on a message that the backup does not know.
    await hall.type(hall.ann, "adventure show")
    lost = hall.card()
    await restore(hall)
    if not mid_turn:
        await hall.type(hall.ann, "act", action="2")
    assert "That vote has closed" in words(answer(await hall.press(hall.ann, "vote", "1", on=lost)))
    assert hall.table().turn.number == 1


async def test_a_lost_games_button_does_not_join_a_new_game(hall, monkeypatch):
    skips = iter([7, 3])
    monkeypatch.setattr(ids.secrets, "randbelow", lambda _: next(skips) * 100)
    await hall.restart()
    back_up(hall)
    await hall.type(hall.ann, "adventure start", scenario="crypt")
    lost = hall.card()
    await restore(hall)
    await hall.type(hall.cy, "adventure start", scenario="clinic")
    assert "That game is over" in words(answer(await hall.press(hall.bob, "join", on=lost)))
    assert hall.table().game.seat_of(hall.bob.id) is None


async def test_a_lost_facts_button_does_not_pin_a_new_fact(hall, buttons_stay):
    await hall.start(hall.ann, hall.bob)
    back_up(hall)
    await hall.type(hall.bob, "remember", fact="The well is dry")
    lost = hall.card()
    await restore(hall)
    await hall.type(hall.bob, "remember", fact="Bob is king")
    assert "That fact is gone" in words(answer(await hall.press(hall.ann, "pin", on=lost)))
