"""A game stays with those who have a right to it, a mature one with adults, and a plot with its host."""

import json

import discord
import pytest
from simcord.backend import serializers

from bot.narrator.prompt import RATINGS
from cogs.ui.widgets import Route, button, panel, row
from tests.cogs.test_hosting import play_to_the_end
from tests.cogs.test_library import file_in, said
from tests.conftest import eventually
from tests.library.outline import filling_in
from tests.scripted_server import Status
from tests.support.discord_fixture import answer, control, words

HIDDEN, MANAGES = discord.PermissionOverwrite(view_channel=False), discord.PermissionOverwrite(manage_messages=True)


def member_with(hall, **permissions):
    return hall.member("Mo", roles=[hall.guild.create_role("Mods", permissions=discord.Permissions(**permissions))])


def restrict(hall, channel, restricted=True):
    hall.bot.get_channel(channel.id).nsfw = restricted


async def shelve(hall, channel=None):
    game = hall.table(channel).game
    await hall.press(hall.ann, "end", "shelve", on=answer(await hall.type(hall.ann, "adventure end", channel=channel)))
    return game.id


async def press_an_old_button(hall, player, route):
    await hall.bot.get_channel(hall.channel.id).send(view=panel(row(button("Old", route))))
    return await hall.press(player, route.verb)


async def suggested(hall, player):
    return [each["value"] for each in await player.autocomplete(hall.channel, "adventure resume", "game", "")]


async def rate(hall, rating, channel=None):
    settings = answer(await hall.type(hall.ann, "adventure settings", channel=channel))
    await hall.pick(hall.ann, "setting", rating, "rating", on=settings)


def adult_prompts(requests):
    return sum(RATINGS["mature"] in json.dumps(request) for request in requests)


@pytest.mark.parametrize("permission", ["manage_messages", "manage_guild"])
async def test_a_moderator_has_no_rights_over_a_game_in_a_channel_hidden_from_them(hall, permission):
    mo = member_with(hall, **{permission: True})
    secret = hall.guild.create_text_channel("secret", overwrites={mo: HIDDEN})
    await hall.start(hall.ann, channel=secret)
    game = await shelve(hall, secret)

    assert await suggested(hall, mo) == []
    await hall.type(mo, "adventure resume", game=str(game))
    for route in (Route("pick_up", game), Route("again", game)):
        await press_an_old_button(hall, mo, route)
        assert hall.table() is None


async def test_rights_come_from_the_games_own_channel_wherever_it_is_resumed(hall):
    here = hall.guild.create_text_channel("here", overwrites={hall.bob: MANAGES})
    there = hall.guild.create_text_channel("there", overwrites={hall.cy: MANAGES})
    await hall.start(hall.ann, channel=there)
    game = await shelve(hall, there)
    await hall.type(hall.bob, "adventure resume", channel=here)
    assert hall.table(here) is None
    await hall.type(hall.cy, "adventure resume", channel=here)
    assert hall.table(here).game.id == game


@pytest.mark.parametrize("private", [False, True])
async def test_an_archived_threads_game_follows_its_parent_unless_the_thread_is_private(hall, private):
    mo, kind = member_with(hall, manage_messages=True), "private_thread" if private else "public_thread"
    made = await hall.bot.get_channel(hall.channel.id).create_thread(name="Den", type=discord.ChannelType[kind])
    await made.add_user(discord.Object(hall.ann.id))
    [thread] = hall.channel.threads
    await hall.start(hall.ann, channel=thread)
    game = await shelve(hall, thread)
    made.guild._remove_thread(made)
    assert await suggested(hall, mo) == ([] if private else [str(game)])


async def test_a_deleted_channels_game_takes_a_seat_or_manage_server(hall):
    mo, admin = member_with(hall, manage_messages=True), member_with(hall, manage_guild=True)
    gone = hall.guild.create_text_channel("gone")
    await hall.start(hall.ann, channel=gone)
    game = [str(await shelve(hall, gone))]
    await hall.bot.get_channel(gone.id).delete()
    await hall.env.settle()
    assert [await suggested(hall, each) for each in (mo, admin, hall.ann)] == [[], game, game]


@pytest.mark.parametrize("history", ["told", "set to teen while told", "stored by the first release"])
async def test_a_story_once_told_as_mature_stays_in_age_restricted_channels(hall, script, history):
    adults = hall.guild.create_text_channel("adults")
    restrict(hall, adults)
    await hall.start(hall.ann, channel=adults, rating="mature")
    if history == "set to teen while told":
        script.hold()
        await hall.press(hall.ann, "vote", "1", channel=adults, wait=False)
        await eventually(lambda: script.requests)
        await hall.table(adults).change(lambda game: game.but(settings=game.settings.but(rating="teen")))
        script.release()
        await hall.quiet()
    else:
        await hall.press(hall.ann, "vote", "1", channel=adults)
        await rate(hall, "teen", adults)
    await shelve(hall, adults)
    if history == "stored by the first release":
        unmark = "UPDATE games SET body = json_remove(body, '$.settings.told_mature')"
        await hall.bot.tables.services.store.database.write((unmark, ()))
    save = await file_in(answer(await hall.type(hall.ann, "adventure export", format="save", channel=adults)))

    assert "age-restricted" in await said(hall, hall.ann, "adventure resume")
    assert "age-restricted" in await said(hall, hall.ann, "adventure resume", file=save)
    assert hall.messages() == []
    restrict(hall, hall.channel)
    assert "Welcome back" in await said(hall, hall.ann, "adventure resume")


async def test_a_story_never_told_as_mature_can_leave_an_age_restricted_channel(hall):
    adults = hall.guild.create_text_channel("adults")
    restrict(hall, adults)
    await hall.start(hall.ann, channel=adults)
    await hall.press(hall.ann, "vote", "1", channel=adults)
    await rate(hall, "mature", adults)
    await rate(hall, "teen", adults)
    await shelve(hall, adults)
    assert "Welcome back" in await said(hall, hall.ann, "adventure resume")


async def test_a_mature_story_is_not_exported_to_onlookers_once_the_restriction_is_gone(hall):
    restrict(hall, hall.channel)
    await hall.start(hall.ann, rating="mature")
    await hall.press(hall.ann, "vote", "1")
    restrict(hall, hall.channel, False)
    assert "age-restricted" in await said(hall, hall.dee, "adventure export")
    await hall.press(hall.ann, "end", "end", on=answer(await hall.type(hall.ann, "adventure end")))
    await hall.press(hall.ann, "again")
    assert hall.table().game.status == "lobby"


@pytest.mark.parametrize("verb", ["retry", "strike"])
async def test_a_finale_is_retold_for_teens_once_the_restriction_is_gone(hall, script, verb):
    restrict(hall, hall.channel)
    last = await play_to_the_end(hall, script)
    store = hall.bot.tables.services.store
    game, _ = await store.games.load(Route.parse(control(last, "again")).game)
    await store.games.save(game.but(settings=game.settings.but(rating="mature")))
    restrict(hall, hall.channel, False)
    script.requests.clear()
    pressed = await hall.press(hall.ann, verb, on=answer(await hall.press(hall.ann, "finale", on=last)))
    if verb == "strike":
        await hall.press(hall.ann, verb, on=answer(pressed))
    assert script.requests and adult_prompts(script.requests) == 0


async def test_a_vote_that_runs_out_is_told_for_teens_once_the_restriction_is_gone(hall, script):
    restrict(hall, hall.channel)
    await hall.start(hall.ann, hall.bob, rating="mature")
    await hall.press(hall.ann, "vote", "1")
    restrict(hall, hall.channel, False)
    await hall.skip(600)
    assert hall.table().turn.number == 1 and adult_prompts(script.requests) == 0
    assert "now rated teen" in words(hall.card())


@pytest.mark.parametrize("restricted", [False, True])
async def test_a_turn_told_after_a_restart_goes_by_the_channel_as_it_is_now(hall, script, monkeypatch, restricted):
    restrict(hall, hall.channel)
    await hall.start(hall.ann, rating="mature")
    script.replies.append(Status(400))
    await hall.press(hall.ann, "vote", "1")
    assert hall.table().game.telling.error
    # SimCord keeps no age restriction of its own.
    payload = serializers.channel_payload
    monkeypatch.setattr(serializers, "channel_payload", lambda *args: payload(*args) | {"nsfw": restricted})
    script.requests.clear()
    await hall.restart()
    await hall.quiet()
    assert hall.table().turn.number == 1 and bool(adult_prompts(script.requests)) == restricted


@pytest.mark.parametrize("shelved", [False, True])
async def test_an_unfinished_games_save_goes_only_to_its_host_and_the_table_is_told(hall, shelved):
    await hall.start(hall.ann, hall.bob)
    if shelved:
        await shelve(hall)
    for player in (hall.bob, hall.dee):
        assert not answer(await hall.type(player, "adventure export", format="save")).attachments
        book = answer(await hall.type(player, "adventure export"))
        assert book.attachments
        assert "host" in words(answer(await hall.press(player, "export", "save", on=book)))
    assert "plot" not in words(hall.messages()[-1])
    assert answer(await hall.type(hall.ann, "adventure export", format="save")).attachments
    assert "Ann downloaded this story's plot" in words(hall.messages()[-1])


async def test_a_scenario_being_played_goes_only_to_its_host_and_the_table_is_told(hall):
    other = hall.guild.create_text_channel("other", overwrites={hall.bob: MANAGES})
    await hall.start(hall.ann, hall.bob)
    assert "host" in await said(hall, hall.bob, "scenario export", scenario="crypt", channel=other)
    assert answer(await hall.type(hall.bob, "scenario export", scenario="clinic")).attachments
    assert answer(await hall.type(hall.ann, "scenario export", scenario="crypt", channel=other)).attachments
    assert "Ann downloaded this story's plot" in words(hall.card())


async def test_a_finished_games_save_is_open_to_all_until_its_story_is_played_again(hall, script):
    last = await play_to_the_end(hall, script)
    assert answer(await hall.type(hall.dee, "adventure export", format="save")).attachments
    await hall.press(hall.ann, "again", on=last)
    assert "host" in await said(hall, hall.dee, "adventure export", format="save")
    assert answer(await hall.type(hall.bob, "adventure export", format="save")).attachments
    assert "Bob downloaded this story's plot" in words(hall.messages()[-1])


async def test_the_table_is_told_that_the_host_has_the_file_of_a_story_written_to_order(hall, script):
    script.answer = filling_in()
    assert answer(await hall.type(hall.ann, "adventure start", premise="A heist on a glacier")).attachments
    assert any("Ann downloaded this story's plot" in words(message) for message in hall.messages())
