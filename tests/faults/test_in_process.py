"""Faults whose right outcome is easier to pin down from inside the bot, under SimCord."""

import asyncio

import discord
import pytest

from bot.game.game import Actor
from bot.table import registry
from bot.table.moves import Moves
from cogs.channel import sender, updater
from cogs.checks import allowlist
from tests.cogs.conftest import sim, unhurried
from tests.conftest import eventually
from tests.support.discord_fixture import answer, buttons, words

__all__ = ["sim", "unhurried"]


async def fill_the_disk(sim):
    """SQLite refuses any further page with SQLITE_FULL."""
    database = sim.bot.tables.services.store.database
    await database.read("PRAGMA max_page_count = 1")
    return lambda: database.read("PRAGMA max_page_count = 1000000")


def shut_out(sim):
    barred = discord.PermissionOverwrite(send_messages=False)
    return sim.bot.get_channel(sim.channel.id).set_permissions(sim.bot.get_guild(sim.guild.id).me, overwrite=barred)


async def test_a_scene_that_the_disk_refuses_is_kept_and_not_paid_for_twice(sim, script):
    await sim.start(sim.ann)
    waves = "".join(f"Wave {number} breaks. " for number in range(200))
    script.replies.append(f"The tide turns. {waves}\n[ACTIONS]\n1. Row for the shore\n2. Bail with a boot")
    free = await fill_the_disk(sim)
    await sim.press(sim.ann, "vote", "1")
    assert "database or disk is full" in words(sim.card())
    await asyncio.sleep(0.2)
    await free()
    await eventually(lambda: "The tide turns." in "".join(map(words, sim.messages())) and sim.table().turn.number)
    assert len(script.requests) == 1


async def test_a_quiet_model_server_is_explained(sim, script, monkeypatch):
    monkeypatch.setattr(updater, "LOOK_SECONDS", (0.05,))
    await sim.start(sim.ann)
    script.hold()
    await sim.press(sim.ann, "vote", "1", wait=False)
    await eventually(lambda: "has gone quiet" in words(sim.card()))
    script.release()
    await sim.quiet()
    assert "has gone quiet" not in words(sim.card())


async def test_a_scene_stays_struck_when_the_game_ends_before_it_is_retold(sim, script):
    await sim.start(sim.ann)
    await sim.press(sim.ann, "vote", "1")
    script.hold()
    moves = Moves(sim.table(), Actor(sim.table().game.host))
    await moves.strike()
    await moves.stop(shelve=False)
    await sim.quiet()
    assert buttons(sim.card())[0].label == "Play Again"
    assert "Scene 1." not in "".join(map(words, sim.messages()))


async def test_giving_up_on_retelling_an_ending_leaves_the_game_ended(sim, script):
    await sim.start(sim.ann)
    table, host = sim.table(), Actor(sim.table().game.host)
    while sim.table():
        await sim.press(sim.ann, "vote")
    script.hold()
    await Moves(table, host).retry()
    await table.undo(host)
    assert table.game.status == "ended"


async def test_a_table_that_was_cleared_away_cannot_disturb_its_successor(sim):
    await sim.start(sim.ann)
    old = sim.table()
    await Moves(old, Actor(old.game.host)).stop(shelve=True)
    await eventually(lambda: not sim.bot.tables.by_id)
    await sim.press(sim.ann, "pick_up")
    old.announce()
    sim.bot.tables.discard(old)
    await sim.press(sim.ann, "vote", "1")
    assert "Turn 1" in words(sim.card())


async def test_a_deleted_channel_shelves_its_game_at_once(sim):
    await sim.start(sim.ann)
    table = sim.table()
    await sim.bot.get_channel(sim.channel.id).delete()
    await eventually(lambda: not sim.bot.tables.by_id)
    assert table.game.status == "shelved"


async def test_a_restored_permission_is_noticed_at_once(sim, monkeypatch):
    monkeypatch.setattr(updater, "RETRY_SECONDS", (600,))
    await sim.start(sim.ann)
    card = sim.card()
    await shut_out(sim)
    await sim.ann.slash(sim.channel, "adventure show")
    await eventually(lambda: sim.bot.updater(sim.table()).trouble)
    assert sim.card().id == card.id
    assert "will not let me post" in words(answer(await sim.ann.slash(sim.channel, "say", words="Hello?")))

    me = sim.bot.get_guild(sim.guild.id).me
    await sim.bot.get_channel(sim.channel.id).set_permissions(me, overwrite=None)

    await sim.shown()
    assert sim.card().id != card.id


async def test_a_dormant_table_lets_go_of_its_drafts(sim, script, monkeypatch):
    monkeypatch.setattr(registry, "BEAT_SECONDS", 0.01)
    sim.drafts = True
    await sim.restart()
    script.hold()
    await sim.start(sim.ann)
    await eventually(lambda: script.parked)
    sim.skipped += 7200
    await eventually(lambda: script.aborts and not script.parked)


async def test_requests_from_all_tables_together_keep_under_the_global_limit(monkeypatch):
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr(sender, "perf_counter", lambda: 0)
    monkeypatch.setattr(sender.asyncio, "sleep", sleep)
    pace = sender.RateLimiter.for_a_client()
    for _ in range(500):
        await pace.wait()
    times = [0] * (500 - len(waits)) + waits
    assert all(later - earlier > 1 for earlier, later in zip(times, times[50:], strict=False))


async def test_a_slow_look_up_is_left_to_finish(sim, monkeypatch):
    """Cancelling it during a global rate limit would silence the bot."""
    answered, finished = asyncio.Event(), asyncio.Event()

    async def get_member(guild, user):
        await answered.wait()
        finished.set()

    monkeypatch.setattr(allowlist, "_LOOK_UP_SECONDS", 0)
    monkeypatch.setattr(sim.bot.http, "get_member", get_member)
    with pytest.raises(allowlist.Refused, match="slow to answer"):
        await allowlist.Allowlist(sim.bot, None, lambda: 0).require(sim.ann.id, sim.guild.id)
    answered.set()
    await eventually(finished.is_set, 1)
