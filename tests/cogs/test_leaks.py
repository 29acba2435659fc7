"""A game stays with those who have a right to it, a mature one with adults, and a plot with its host."""

import json

import discord
import pytest
from simcord.backend import serializers

from bot.narrator.past import RATINGS
from cogs.ui.widgets import Route, button, panel, row
from tests.cogs.commands.in_game.test_hosting import play_to_the_end
from tests.cogs.commands.test_library import file_in, said
from tests.conftest import eventually
from tests.scripted_server import Status
from tests.support.discord_fixture import answer, control, words

HIDDEN, MANAGES = discord.PermissionOverwrite(view_channel=False), discord.PermissionOverwrite(manage_messages=True)


def member_with(sim, **permissions):
    return sim.member("Mo", roles=[sim.guild.create_role("Mods", permissions=discord.Permissions(**permissions))])


def restrict(sim, channel, restricted=True):
    sim.bot.get_channel(channel.id).nsfw = restricted


async def shelve(sim, channel=None):
    game = sim.table(channel).game
    await sim.press(sim.ann, "end", "shelve", on=answer(await sim.type(sim.ann, "adventure end", channel=channel)))
    return game.id


async def press_an_old_button(sim, player, route):
    await sim.bot.get_channel(sim.channel.id).send(view=panel(row(button("Old", route))))
    return await sim.press(player, route.verb)


async def suggested(sim, player):
    return [each["value"] for each in await player.autocomplete(sim.channel, "adventure resume", "game", "")]


async def rate(sim, rating, channel=None):
    settings = answer(await sim.type(sim.ann, "adventure settings", channel=channel))
    await sim.pick(sim.ann, "setting", rating, "rating", on=settings)


def adult_prompts(requests):
    return sum(RATINGS["mature"] in json.dumps(request) for request in requests)


@pytest.mark.parametrize("permission", ["manage_messages", "manage_guild"])
async def test_a_moderator_has_no_rights_over_a_game_in_a_channel_hidden_from_them(sim, permission):
    mo = member_with(sim, **{permission: True})
    secret = sim.guild.create_text_channel("secret", overwrites={mo: HIDDEN})
    await sim.start(sim.ann, channel=secret)
    game = await shelve(sim, secret)

    assert await suggested(sim, mo) == []
    await sim.type(mo, "adventure resume", game=str(game))
    for route in (Route("pick_up", game), Route("again", game)):
        await press_an_old_button(sim, mo, route)
        assert sim.table() is None


async def test_rights_come_from_the_games_own_channel_wherever_it_is_resumed(sim):
    here = sim.guild.create_text_channel("here", overwrites={sim.bob: MANAGES})
    there = sim.guild.create_text_channel("there", overwrites={sim.cy: MANAGES})
    await sim.start(sim.ann, channel=there)
    game = await shelve(sim, there)
    await sim.type(sim.bob, "adventure resume", channel=here)
    assert sim.table(here) is None
    await sim.type(sim.cy, "adventure resume", channel=here)
    assert sim.table(here).game.id == game


@pytest.mark.parametrize("private", [False, True])
async def test_an_archived_threads_game_follows_its_parent_unless_the_thread_is_private(sim, private):
    mo, kind = member_with(sim, manage_messages=True), "private_thread" if private else "public_thread"
    made = await sim.bot.get_channel(sim.channel.id).create_thread(name="Den", type=discord.ChannelType[kind])
    await made.add_user(discord.Object(sim.ann.id))
    [thread] = sim.channel.threads
    await sim.start(sim.ann, channel=thread)
    game = await shelve(sim, thread)
    made.guild._remove_thread(made)
    assert await suggested(sim, mo) == ([] if private else [str(game)])


async def test_a_deleted_channels_game_takes_a_seat_or_manage_server(sim):
    mo, admin = member_with(sim, manage_messages=True), member_with(sim, manage_guild=True)
    gone = sim.guild.create_text_channel("gone")
    await sim.start(sim.ann, channel=gone)
    game = [str(await shelve(sim, gone))]
    await sim.bot.get_channel(gone.id).delete()
    await sim.env.settle()
    assert [await suggested(sim, each) for each in (mo, admin, sim.ann)] == [[], game, game]


@pytest.mark.parametrize("history", ["told", "set to teen while told", "stored by the first release"])
async def test_a_story_once_told_as_mature_stays_in_age_restricted_channels(sim, script, history):
    adults = sim.guild.create_text_channel("adults")
    restrict(sim, adults)
    await sim.start(sim.ann, channel=adults, rating="mature")
    if history == "set to teen while told":
        script.hold()
        await sim.press(sim.ann, "vote", "1", channel=adults, wait=False)
        await eventually(lambda: script.requests)
        await sim.table(adults).change(lambda game: game.but(settings=game.settings.but(rating="teen")))
        script.release()
        await sim.quiet()
    else:
        await sim.press(sim.ann, "vote", "1", channel=adults)
        await rate(sim, "teen", adults)
    await shelve(sim, adults)
    if history == "stored by the first release":
        unmark = "UPDATE games SET body = json_remove(body, '$.settings.told_mature')"
        await sim.bot.tables.services.store.database.write((unmark, ()))
    save = await file_in(answer(await sim.type(sim.ann, "adventure export", format="save", channel=adults)))

    assert "age-restricted" in await said(sim, sim.ann, "adventure resume")
    assert "age-restricted" in await said(sim, sim.ann, "adventure resume", file=save)
    assert sim.messages() == []
    restrict(sim, sim.channel)
    assert "Welcome back" in await said(sim, sim.ann, "adventure resume")


async def test_a_story_never_told_as_mature_can_leave_an_age_restricted_channel(sim):
    adults = sim.guild.create_text_channel("adults")
    restrict(sim, adults)
    await sim.start(sim.ann, channel=adults)
    await sim.press(sim.ann, "vote", "1", channel=adults)
    await rate(sim, "mature", adults)
    await rate(sim, "teen", adults)
    await shelve(sim, adults)
    assert "Welcome back" in await said(sim, sim.ann, "adventure resume")


async def test_a_mature_story_is_not_exported_to_onlookers_once_the_restriction_is_gone(sim):
    restrict(sim, sim.channel)
    await sim.start(sim.ann, rating="mature")
    await sim.press(sim.ann, "vote", "1")
    restrict(sim, sim.channel, False)
    assert "age-restricted" in await said(sim, sim.dee, "adventure export")
    await sim.press(sim.ann, "end", "end", on=answer(await sim.type(sim.ann, "adventure end")))
    await sim.press(sim.ann, "again")
    assert sim.table().game.status == "lobby"


@pytest.mark.parametrize("verb", ["retry", "strike"])
async def test_a_finale_is_retold_for_teens_once_the_restriction_is_gone(sim, script, verb):
    restrict(sim, sim.channel)
    last = await play_to_the_end(sim, script)
    store = sim.bot.tables.services.store
    game, _ = await store.games.load(Route.parse(control(last, "again")).game)
    await store.games.save(game.but(settings=game.settings.but(rating="mature")))
    restrict(sim, sim.channel, False)
    script.requests.clear()
    pressed = await sim.press(sim.ann, verb, on=answer(await sim.press(sim.ann, "finale", on=last)))
    if verb == "strike":
        await sim.press(sim.ann, verb, on=answer(pressed))
    assert script.requests and adult_prompts(script.requests) == 0


async def test_a_vote_that_runs_out_is_told_for_teens_once_the_restriction_is_gone(sim, script):
    restrict(sim, sim.channel)
    await sim.start(sim.ann, sim.bob, rating="mature")
    await sim.press(sim.ann, "vote", "1")
    restrict(sim, sim.channel, False)
    await sim.skip(600)
    assert sim.table().turn.number == 1 and adult_prompts(script.requests) == 0
    assert "now rated teen" in words(sim.card())


@pytest.mark.parametrize("restricted", [False, True])
async def test_a_turn_told_after_a_restart_goes_by_the_channel_as_it_is_now(sim, script, monkeypatch, restricted):
    restrict(sim, sim.channel)
    await sim.start(sim.ann, rating="mature")
    script.replies.append(Status(400))
    await sim.press(sim.ann, "vote", "1")
    assert sim.table().game.telling.error
    # SimCord keeps no age restriction of its own.
    payload = serializers.channel_payload
    monkeypatch.setattr(serializers, "channel_payload", lambda *args: payload(*args) | {"nsfw": restricted})
    script.requests.clear()
    await sim.restart()
    await sim.quiet()
    assert sim.table().turn.number == 1 and bool(adult_prompts(script.requests)) == restricted


@pytest.mark.parametrize("shelved", [False, True])
async def test_an_unfinished_games_save_goes_only_to_its_host_and_the_table_is_told(sim, shelved):
    await sim.start(sim.ann, sim.bob)
    if shelved:
        await shelve(sim)
    for player in (sim.bob, sim.dee):
        assert not answer(await sim.type(player, "adventure export", format="save")).attachments
        book = answer(await sim.type(player, "adventure export"))
        assert book.attachments
        assert "host" in words(answer(await sim.press(player, "export", "save", on=book)))
    assert "plot" not in words(sim.messages()[-1])
    assert answer(await sim.type(sim.ann, "adventure export", format="save")).attachments
    assert "Ann downloaded this story's plot" in words(sim.messages()[-1])


async def test_a_scenario_being_played_goes_only_to_its_host_and_the_table_is_told(sim):
    other = sim.guild.create_text_channel("other", overwrites={sim.bob: MANAGES})
    await sim.start(sim.ann, sim.bob)
    assert "host" in await said(sim, sim.bob, "scenario export", scenario="crypt", channel=other)
    assert answer(await sim.type(sim.bob, "scenario export", scenario="clinic")).attachments
    assert answer(await sim.type(sim.ann, "scenario export", scenario="crypt", channel=other)).attachments
    assert "Ann downloaded this story's plot" in words(sim.card())


async def test_a_finished_games_save_is_open_to_all_until_its_story_is_played_again(sim, script):
    last = await play_to_the_end(sim, script)
    assert answer(await sim.type(sim.dee, "adventure export", format="save")).attachments
    await sim.press(sim.ann, "again", on=last)
    assert "host" in await said(sim, sim.dee, "adventure export", format="save")
    assert answer(await sim.type(sim.bob, "adventure export", format="save")).attachments
    assert "Bob downloaded this story's plot" in words(sim.messages()[-1])
