"""Faults whose right outcome is easier to pin down from inside the bot, under SimCord."""

import asyncio

import discord
import pytest

from bot.game.game import Actor
from bot.table import registry
from bot.table.moves import Moves
from cogs.channel import sender, updater
from cogs.checks import allowlist
from tests.cogs.conftest import hall, unhurried
from tests.conftest import eventually
from tests.support.discord_fixture import answer, buttons, words

__all__ = ["hall", "unhurried"]


async def fill_the_disk(hall):
    """SQLite refuses any further page with SQLITE_FULL."""
    database = hall.bot.tables.services.store.database
    await database.read("PRAGMA max_page_count = 1")
    return lambda: database.read("PRAGMA max_page_count = 1000000")


def shut_out(hall):
    barred = discord.PermissionOverwrite(send_messages=False)
    return hall.bot.get_channel(hall.channel.id).set_permissions(hall.bot.get_guild(hall.guild.id).me, overwrite=barred)


async def test_a_scene_that_the_disk_refuses_is_kept_and_not_paid_for_twice(hall, script):
    await hall.start(hall.ann)
    script.replies.append("The tide turns. " * 200 + "\n[ACTIONS]\n1. Row for the shore\n2. Bail with a boot")
    free = await fill_the_disk(hall)
    await hall.press(hall.ann, "vote", "1")
    assert "database or disk is full" in words(hall.card())
    await asyncio.sleep(0.2)
    await free()
    await eventually(lambda: "The tide turns." in "".join(map(words, hall.messages())) and hall.table().turn.number)
    assert len(script.requests) == 1


async def test_a_quiet_model_server_is_explained(hall, script, monkeypatch):
    monkeypatch.setattr(updater, "LOOK_SECONDS", (0.05,))
    await hall.start(hall.ann)
    script.hold()
    await hall.press(hall.ann, "vote", "1", wait=False)
    await eventually(lambda: "has gone quiet" in words(hall.card()))
    script.release()
    await hall.quiet()
    assert "has gone quiet" not in words(hall.card())


async def test_a_scene_stays_struck_when_the_game_ends_before_it_is_retold(hall, script):
    await hall.start(hall.ann)
    await hall.press(hall.ann, "vote", "1")
    script.hold()
    moves = Moves(hall.table(), Actor(hall.table().game.host))
    await moves.strike()
    await moves.stop(shelve=False)
    await hall.quiet()
    assert buttons(hall.card())[0].label == "Play Again"
    assert "Scene 1." not in "".join(map(words, hall.messages()))


async def test_giving_up_on_retelling_an_ending_leaves_the_game_ended(hall, script):
    await hall.start(hall.ann)
    table, host = hall.table(), Actor(hall.table().game.host)
    while hall.table():
        await hall.press(hall.ann, "vote")
    script.hold()
    await Moves(table, host).retry()
    await table.undo(host)
    assert table.game.status == "ended"


async def test_a_table_that_was_cleared_away_cannot_disturb_its_successor(hall):
    await hall.start(hall.ann)
    old = hall.table()
    await Moves(old, Actor(old.game.host)).stop(shelve=True)
    await eventually(lambda: not hall.bot.tables.by_id)
    await hall.press(hall.ann, "pick_up")
    old.announce()
    hall.bot.tables.discard(old)
    await hall.press(hall.ann, "vote", "1")
    assert "Turn 1" in words(hall.card())


async def test_a_deleted_channel_shelves_its_game_at_once(hall):
    await hall.start(hall.ann)
    table = hall.table()
    await hall.bot.get_channel(hall.channel.id).delete()
    await eventually(lambda: not hall.bot.tables.by_id)
    assert table.game.status == "shelved"


async def test_a_restored_permission_is_noticed_at_once(hall, monkeypatch):
    monkeypatch.setattr(updater, "RETRY_SECONDS", (600,))
    await hall.start(hall.ann)
    card = hall.card()
    await shut_out(hall)
    await hall.ann.slash(hall.channel, "adventure show")
    await eventually(lambda: hall.bot.updater(hall.table()).trouble)
    assert hall.card().id == card.id
    assert "will not let me post" in words(answer(await hall.ann.slash(hall.channel, "say", words="Hello?")))

    me = hall.bot.get_guild(hall.guild.id).me
    await hall.bot.get_channel(hall.channel.id).set_permissions(me, overwrite=None)

    await hall.shown()
    assert hall.card().id != card.id


async def test_a_dormant_table_lets_go_of_its_drafts(hall, script, monkeypatch):
    monkeypatch.setattr(registry, "BEAT_SECONDS", 0.01)
    hall.drafts = True
    await hall.restart()
    script.hold()
    await hall.start(hall.ann)
    await eventually(lambda: script.parked)
    hall.skipped += 7200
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


async def test_a_slow_look_up_is_left_to_finish(hall, monkeypatch):
    """Cancelling it during a global rate limit would silence the bot."""
    answered, finished = asyncio.Event(), asyncio.Event()

    async def get_member(guild, user):
        await answered.wait()
        finished.set()

    monkeypatch.setattr(allowlist, "_LOOK_UP_SECONDS", 0)
    monkeypatch.setattr(hall.bot.http, "get_member", get_member)
    with pytest.raises(allowlist.Refused, match="slow to answer"):
        await allowlist.Allowlist(hall.bot, None, lambda: 0).require(hall.ann.id, hall.guild.id)
    answered.set()
    await eventually(finished.is_set, 1)
