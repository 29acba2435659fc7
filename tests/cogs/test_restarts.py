import asyncio

import discord
import pytest

from bot.store.database import Database, StoreError
from bot.store.posts import Posts
from bot.table import downtime
from cogs.channel import updater
from cogs.channel.reconciler import Reconciler
from tests.conftest import eventually
from tests.scripted_server import Status
from tests.support.discord_fixture import answer, buttons, words


def times_shown(hall, phrase):
    return sum(phrase in words(message) for message in hall.messages())


def seconds_left(hall):
    return hall.table().deadline - hall.bot.tables.services.now()


async def test_votes_buttons_and_a_half_filled_form_carry_on(hall):
    await hall.start(hall.ann, hall.bob, hall.cy)
    await hall.press(hall.ann, "vote", "2")
    form, card = await hall.press(hall.bob, "write"), hall.card()

    await hall.restart()

    await hall.fill(hall.bob, form, action="Sing to the sea")
    assert hall.table().game.ballot.votes == {hall.ann.id: "2", hall.bob.id: f"w{hall.bob.id}"}
    await hall.press(hall.cy, "vote", "2", on=card)
    assert "Wade into the water** (2 of 3 votes)" in words(hall.messages()[-2])


async def test_a_restart_reads_cards_and_changes_none_that_are_right(hall):
    await hall.start(hall.ann)
    await hall.press(hall.ann, "vote", "1")
    before = len(hall.requests("POST") + hall.requests("PATCH"))
    await hall.restart(down_for=86400)
    await hall.quiet()
    assert hall.requests("GET")
    assert len(hall.requests("POST") + hall.requests("PATCH")) == before


async def test_down_time_is_added_to_a_deadline_once(hall):
    await hall.start(hall.ann, hall.bob, pace="hourly")
    await hall.press(hall.ann, "vote", "1")
    for down_for in (7200, 0):
        await hall.restart(down_for)
        await hall.quiet()
        assert seconds_left(hall) == pytest.approx(3600, abs=60)
    assert f"<t:{round(hall.table().deadline)}:R>" in words(hall.card())


async def test_a_click_just_after_the_computer_wakes_does_not_close_the_vote(hall, monkeypatch):
    await hall.start(hall.ann, hall.bob, hall.cy, pace="hourly")
    await hall.press(hall.ann, "vote", "1")
    hall.skipped += 7200
    wall = downtime.time.time
    monkeypatch.setattr(downtime, "time", type("Clock", (), {"time": lambda: wall() + 7200}))
    await hall.press(hall.bob, "vote", "1")
    assert seconds_left(hall) == pytest.approx(3600, abs=60)


async def test_a_turn_being_told_is_told_again_into_the_same_message(hall, script):
    await hall.start(hall.ann)
    script.replies.append(["These words were never finished. ", "Nor these."])
    script.hold()
    await hall.press(hall.ann, "vote", "2", wait=False)
    await eventually(lambda: times_shown(hall, "never finished"))
    streaming = hall.card()

    await hall.restart()
    script.release()
    await hall.quiet()

    assert hall.card().id == streaming.id
    assert hall.table().turn.plan.acts[0].option.text == "Wade into the water"
    assert not times_shown(hall, "never finished")


async def test_a_turn_that_waited_for_the_owner_is_tried_again(hall, script):
    await hall.start(hall.ann)
    script.replies.append(Status(401))
    await hall.press(hall.ann, "vote", "2")
    await hall.restart()
    await hall.quiet()
    assert "Turn 1" in words(hall.card())
    assert "⚠️" not in words(hall.card())


async def test_turns_committed_and_never_posted_are_posted_once_and_in_order(hall, monkeypatch):
    await hall.start(hall.ann)
    with monkeypatch.context() as crashed:
        crashed.setattr(Reconciler, "mend", lambda self, stalled: asyncio.sleep(0))
        for _ in range(3):
            await hall.type(hall.ann, "act", action="1")
    assert not times_shown(hall, "Turn 1")

    for _ in range(2):
        await hall.restart()
        await hall.quiet()

    _, opening, *turns = hall.messages()
    assert [words(turn).split(" · ")[0] for turn in turns] == ["-# Turn 1", "-# Turn 2", "-# Turn 3"]
    assert [bool(buttons(card)) for card in (opening, *turns)] == [False, False, False, True]


async def test_a_message_sent_and_never_recorded_is_found_under_a_flood_of_chat(hall, monkeypatch):
    await hall.start(hall.ann)
    save, simulated_now = Posts.save, hall.card().created_at

    async def save_no_new_id(self, game, post):
        if post.turn > 1 and post.messages:
            raise StoreError("The process died here.")
        await save(self, game, post)

    with monkeypatch.context() as crashed:
        crashed.setattr(discord.utils, "utcnow", lambda: simulated_now)
        crashed.setattr(Posts, "save", save_no_new_id)
        await hall.press(hall.ann, "vote", "1", wait=False)
        await eventually(lambda: hall.table().turn.number == 1 and buttons(hall.card()) and times_shown(hall, "Turn 1"))
        await hall.bot.tables.services.close()
    for _ in range(110):
        await hall.bob.send(hall.channel, "Is it down?")

    await hall.restart()
    await hall.quiet()

    assert times_shown(hall, "Turn 1") == 1


@pytest.mark.parametrize("restarted", [True, False])
async def test_a_deleted_card_comes_back_with_its_votes(hall, monkeypatch, restarted):
    monkeypatch.setattr(updater, "LOOK_SECONDS", () if restarted else (0.05,) * 1000)
    await hall.start(hall.ann, hall.bob)
    await hall.press(hall.ann, "vote", "1")
    deleted = hall.card()
    await hall.bot.get_partial_messageable(hall.channel.id).get_partial_message(deleted.id).delete()
    if restarted:
        await hall.restart()
    await eventually(lambda: times_shown(hall, "The door grinds open"))
    assert hall.card().id != deleted.id
    assert buttons(hall.card())[0].style is discord.ButtonStyle.primary


async def test_a_game_that_ended_unseen_gets_its_last_card_and_is_let_go(hall, monkeypatch):
    await hall.start(hall.ann)
    choice = answer(await hall.type(hall.ann, "adventure end"))
    with monkeypatch.context() as crashed:
        crashed.setattr(Reconciler, "mend", lambda self, stalled: asyncio.sleep(0))
        await hall.press(hall.ann, "end", "end", on=choice)
    await hall.restart()
    await eventually(lambda: not hall.bot.tables.by_id)
    assert buttons(hall.card())[0].label == "Play Again"
    assert times_shown(hall, "The door grinds open") == 1


async def test_a_polite_stop_tells_the_tables_in_play_and_no_others(hall):
    dormant = hall.guild.create_text_channel("dormant")
    await hall.start(hall.bob, channel=dormant)
    hall.skipped += 3600
    await hall.start(hall.ann)
    await hall.bot.close()
    assert "being switched off" in words(hall.messages()[-1])
    assert hall.messages(dormant)[-1].components


async def test_a_game_shelved_mid_turn_closes_its_old_card_when_it_is_picked_up(hall, script):
    await hall.start(hall.ann)
    script.hold()
    await hall.press(hall.ann, "vote", "1", wait=False)
    await hall.press(hall.ann, "end", "shelve", on=answer(await hall.ann.slash(hall.channel, "adventure end")))
    script.release()
    await hall.type(hall.ann, "adventure resume")
    _, opening, turn = hall.messages()
    assert "➜" in words(opening)
    assert "Turn 1" in words(turn)


async def test_the_bot_starts_on_a_full_disk_and_says_why_it_cannot_take_a_vote(hall, monkeypatch):
    async def refuse(*_):
        raise StoreError("The disk is full.")

    await hall.start(hall.ann, hall.bob)
    await hall.press(hall.ann, "vote", "1")
    await hall.bot.tables.services.store.set_setting("commands", "an older version's")
    with monkeypatch.context() as full:
        full.setattr(Database, "write", refuse)
        await hall.restart(down_for=10)
        assert "disk is full" in words(answer(await hall.press(hall.bob, "vote", "1")))
    await hall.press(hall.bob, "vote", "1")
    assert hall.table().turn.number == 1
