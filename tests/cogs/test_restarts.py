import asyncio

import discord
import pytest

from bot.game.play.voting import deadline
from bot.store.database import Database, StoreError
from bot.store.posts import Posts
from bot.table import downtime
from cogs.channel import updater
from cogs.channel.reconciler import Reconciler
from tests.conftest import eventually
from tests.scripted_server import Status
from tests.support.discord_fixture import answer, buttons, words


def times_shown(sim, phrase):
    return sum(phrase in words(message) for message in sim.messages())


def seconds_left(sim):
    return deadline(sim.table().game) - sim.bot.tables.services.now()


async def test_votes_buttons_and_a_half_filled_form_carry_on(sim):
    await sim.start(sim.ann, sim.bob, sim.cy)
    await sim.press(sim.ann, "vote", "2")
    form, card = await sim.press(sim.bob, "write"), sim.card()

    await sim.restart()

    await sim.fill(sim.bob, form, action="Sing to the sea")
    assert sim.table().game.ballot.votes == {sim.ann.id: "2", sim.bob.id: f"w{sim.bob.id}"}
    await sim.press(sim.cy, "vote", "2", on=card)
    assert "Hedda: Wade into the water**" in words(sim.card())


async def test_a_restart_reads_cards_and_changes_none_that_are_right(sim):
    await sim.start(sim.ann)
    await sim.press(sim.ann, "vote", "1")
    before = len(sim.requests("POST") + sim.requests("PATCH"))
    await sim.restart(down_for=86400)
    await sim.quiet()
    assert sim.requests("GET")
    assert len(sim.requests("POST") + sim.requests("PATCH")) == before


async def test_down_time_is_added_to_a_deadline_once(sim):
    await sim.start(sim.ann, sim.bob, pace="hourly")
    await sim.press(sim.ann, "vote", "1")
    for down_for in (7200, 0):
        await sim.restart(down_for)
        await sim.quiet()
        assert seconds_left(sim) == pytest.approx(3600, abs=60)
    assert f"<t:{round(deadline(sim.table().game))}:R>" in words(sim.card())


async def test_a_click_just_after_the_computer_wakes_does_not_close_the_vote(sim, monkeypatch):
    await sim.start(sim.ann, sim.bob, sim.cy, pace="hourly")
    await sim.press(sim.ann, "vote", "1")
    sim.skipped += 7200
    wall = downtime.time.time
    monkeypatch.setattr(downtime, "time", type("Clock", (), {"time": lambda: wall() + 7200}))
    await sim.press(sim.bob, "vote", "2")
    assert seconds_left(sim) == pytest.approx(3600, abs=60)


async def test_a_turn_being_told_is_told_again_into_the_same_message(sim, script):
    await sim.start(sim.ann)
    script.replies.append(["These words were never finished. ", "Nor these."])
    script.hold()
    await sim.press(sim.ann, "vote", "2", wait=False)
    await eventually(lambda: times_shown(sim, "never finished"))
    streaming = sim.card()

    await sim.restart()
    script.release()
    await sim.quiet()

    assert sim.card().id == streaming.id
    assert sim.table().turn.plan.acts[0].option.text == "Wade into the water"
    assert not times_shown(sim, "never finished")


async def test_a_turn_that_waited_for_the_owner_is_tried_again(sim, script):
    await sim.start(sim.ann)
    script.replies.append(Status(401))
    await sim.press(sim.ann, "vote", "2")
    await sim.restart()
    await sim.quiet()
    assert "Turn 1" in words(sim.card())
    assert "⚠️" not in words(sim.card())


async def test_turns_committed_and_never_posted_are_posted_once_and_in_order(sim, monkeypatch):
    await sim.start(sim.ann)
    with monkeypatch.context() as crashed:
        crashed.setattr(Reconciler, "reconcile", lambda self, stalled: asyncio.sleep(0))
        for _ in range(3):
            await sim.type(sim.ann, "act", action="1")
    assert not times_shown(sim, "Turn 1")

    for _ in range(2):
        await sim.restart()
        await sim.quiet()

    _, opening, *turns = sim.messages()
    assert [words(turn).split(" · ")[0] for turn in turns] == ["-# Turn 1", "-# Turn 2", "-# Turn 3"]
    assert [bool(buttons(card)) for card in (opening, *turns)] == [False, False, False, True]


async def test_a_message_sent_and_never_recorded_is_found_under_a_flood_of_chat(sim, monkeypatch):
    await sim.start(sim.ann)
    save, simulated_now = Posts.save, sim.card().created_at

    async def save_no_new_id(self, game, post):
        if post.turn > 1 and post.messages:
            raise StoreError("The process died here.")
        await save(self, game, post)

    with monkeypatch.context() as crashed:
        crashed.setattr(discord.utils, "utcnow", lambda: simulated_now)
        crashed.setattr(Posts, "save", save_no_new_id)
        await sim.press(sim.ann, "vote", "1", wait=False)
        await eventually(lambda: sim.table().turn.number == 1 and buttons(sim.card()) and times_shown(sim, "Turn 1"))
        await sim.bot.tables.services.close()
    for _ in range(110):
        await sim.bob.send(sim.channel, "Is it down?")

    await sim.restart()
    await sim.quiet()

    assert times_shown(sim, "Turn 1") == 1


@pytest.mark.parametrize("restarted", [True, False])
async def test_a_deleted_card_comes_back_with_its_votes(sim, monkeypatch, restarted):
    monkeypatch.setattr(updater, "LOOK_SECONDS", () if restarted else (0.05,) * 1000)
    await sim.start(sim.ann, sim.bob)
    await sim.press(sim.ann, "vote", "1")
    deleted = sim.card()
    await sim.bot.get_partial_messageable(sim.channel.id).get_partial_message(deleted.id).delete()
    if restarted:
        await sim.restart()
    await eventually(lambda: times_shown(sim, "The door grinds open"))
    assert sim.card().id != deleted.id
    assert buttons(sim.card())[0].style is discord.ButtonStyle.primary


async def test_a_game_that_ended_unseen_gets_its_last_card_and_is_let_go(sim, monkeypatch):
    await sim.start(sim.ann)
    choice = answer(await sim.type(sim.ann, "adventure end"))
    with monkeypatch.context() as crashed:
        crashed.setattr(Reconciler, "reconcile", lambda self, stalled: asyncio.sleep(0))
        await sim.press(sim.ann, "end", "end", on=choice)
    await sim.restart()
    await eventually(lambda: not sim.bot.tables.by_id)
    assert buttons(sim.card())[0].label == "Play Again"
    assert times_shown(sim, "The door grinds open") == 1


async def test_a_polite_stop_tells_the_tables_in_play_and_no_others(sim):
    dormant = sim.guild.create_text_channel("dormant")
    await sim.start(sim.bob, channel=dormant)
    sim.skipped += 3600
    await sim.start(sim.ann)
    await sim.bot.close()
    assert "being switched off" in words(sim.messages()[-1])
    assert sim.messages(dormant)[-1].components


async def test_a_game_shelved_mid_turn_closes_its_old_card_when_it_is_picked_up(sim, script):
    await sim.start(sim.ann)
    script.hold()
    await sim.press(sim.ann, "vote", "1", wait=False)
    await sim.press(sim.ann, "end", "shelve", on=answer(await sim.ann.slash(sim.channel, "adventure end")))
    script.release()
    await sim.type(sim.ann, "adventure resume")
    _, opening, turn = sim.messages()
    assert not buttons(opening)
    assert "Turn 1" in words(turn)


async def test_the_bot_starts_on_a_full_disk_and_says_why_it_cannot_take_a_vote(sim, monkeypatch):
    async def refuse(*_):
        raise StoreError("The disk is full.")

    await sim.start(sim.ann, sim.bob)
    await sim.press(sim.ann, "vote", "1")
    await sim.bot.tables.services.store.set_setting("commands", "an older version's")
    with monkeypatch.context() as full:
        full.setattr(Database, "write", refuse)
        await sim.restart(down_for=10)
        assert "disk is full" in words(answer(await sim.press(sim.bob, "vote", "1")))
    await sim.press(sim.bob, "vote", "1")
    assert sim.table().turn.number == 1
