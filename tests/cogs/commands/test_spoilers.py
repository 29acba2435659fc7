"""A plot that is being played stays with its host, and a private adventure with those who could read it."""

import discord
import pytest

from bot.export.save_format import read_save
from tests import stories
from tests.cogs.commands.test_campaigns import finish, reaches, vote
from tests.cogs.commands.test_library import file_in, said
from tests.cogs.test_leaks import HIDDEN, member_with, shelve
from tests.library.outline import filling_in
from tests.support.discord_fixture import answer, control, words
from tests.table.campaigns.stories import campaign_model

OLD_STORY = b"tin whistle under the willow"


@pytest.fixture
def annex(sim):
    return sim.guild.create_text_channel("annex")


async def gets_the_file(sim, player, channel=None):
    return bool(answer(await sim.type(player, "scenario export", scenario="crypt", channel=channel)).attachments)


async def gets_a_save(sim, player, channel=None):
    return bool(answer(await sim.type(player, "adventure export", format="save", channel=channel)).attachments)


async def end(sim, player, channel=None):
    await sim.press(player, "end", "end", on=answer(await sim.type(player, "adventure end", channel=channel)))


async def begin_a_sequel(sim, script):
    script.answer = campaign_model()
    offered = answer(await sim.type(sim.ann, "adventure start"))
    [[game]] = await sim.bot.tables.services.store.database.read("SELECT id FROM games")
    await sim.pick(sim.ann, "next", str(game), on=offered)
    await reaches(sim, "voting")
    await vote(sim, sim.ann, 1)
    await reaches(sim, None)
    await sim.press(sim.ann, "begin")


@pytest.mark.parametrize("stage", ["lobby", "playing", "ended"])
@pytest.mark.parametrize("shelved", [False, True])
async def test_a_game_of_ones_own_does_not_open_a_plot_that_others_are_playing(sim, annex, stage, shelved):
    await sim.start(sim.ann)
    if shelved:
        await shelve(sim)
    await sim.type(sim.dee, "adventure start", scenario="crypt", channel=annex)
    if stage != "lobby":
        await sim.press(sim.dee, "begin", channel=annex)
    if stage == "ended":
        await end(sim, sim.dee, annex)
    assert not await gets_the_file(sim, sim.dee, annex) and not await gets_a_save(sim, sim.dee, annex)
    assert await gets_the_file(sim, sim.ann) and await gets_a_save(sim, sim.ann)


async def test_a_shelved_games_plot_is_kept_across_a_restart_until_the_game_ends(sim):
    await sim.start(sim.ann, sim.bob)
    await shelve(sim)
    await sim.restart(down_for=90 * 86400)
    assert not await gets_the_file(sim, sim.bob) and not await gets_the_file(sim, sim.dee)
    await sim.type(sim.ann, "adventure resume")
    await end(sim, sim.ann)
    assert await gets_the_file(sim, sim.dee)


@pytest.mark.parametrize("idle", ["lobby", "long shelved"])
async def test_an_idle_game_neither_opens_the_plot_nor_keeps_another_host_from_saving(sim, annex, idle):
    if idle == "lobby":
        await sim.type(sim.ann, "adventure start", scenario="crypt")
    else:
        await sim.start(sim.ann)
        await shelve(sim)
        await sim.skip(90 * 86400)
    await sim.start(sim.bob, channel=annex)
    assert await gets_a_save(sim, sim.bob, annex) and not await gets_the_file(sim, sim.ann)


async def test_a_player_cannot_fetch_the_plot_from_another_server(sim):
    await sim.start(sim.ann, sim.bob)
    elsewhere = sim.env.create_guild()
    channel, bob = elsewhere.create_text_channel("den"), elsewhere.add_member(sim.bob.user)
    stranger = elsewhere.add_member(sim.env.create_user("Eve"))
    await sim.env.settle()
    assert not await gets_the_file(sim, bob, channel) and await gets_the_file(sim, stranger, channel)


async def test_a_sequels_save_does_not_give_away_an_earlier_plot_that_is_being_played(sim, script, annex):
    await finish(sim, sim.ann)
    await begin_a_sequel(sim, script)
    await end(sim, sim.ann)
    assert await gets_a_save(sim, sim.dee)
    await sim.start(sim.bob, scenario="ferry", channel=annex)
    assert not await gets_a_save(sim, sim.dee)
    assert await gets_a_save(sim, sim.ann)
    assert "Ann downloaded this story's plot" in words(sim.card(annex))


async def test_a_manager_cannot_read_the_parts_of_a_draft_that_is_being_played_out_of_their_sight(sim, script):
    script.answer = filling_in(otherwise=stories.narrator())
    manager = member_with(sim, manage_guild=True)
    secret = sim.guild.create_text_channel("secret", overwrites={manager: HIDDEN})
    own = answer(await sim.type(sim.ann, "scenario create", premise="Boats", channel=secret))
    listing = answer(await sim.type(manager, "scenario create"))
    preview = answer(await sim.pick(manager, "draft_open", control(own, "play_draft").split(":")[3], on=listing))
    await sim.press(sim.ann, "play_draft", on=own)
    assert "gives the whole plot away" in words(answer(await sim.pick(manager, "draft_part", "heroes", on=preview)))


async def test_starting_from_a_premise_does_not_say_that_the_host_downloaded_the_plot(sim, script):
    script.answer = filling_in()
    assert "is waiting" in words(answer(await sim.type(sim.ann, "adventure start", premise="A heist on a glacier")))
    assert not any("downloaded" in words(message) for message in sim.messages())


@pytest.mark.parametrize("home", ["hidden channel", "private thread", "deleted channel"])
async def test_a_private_adventure_is_left_out_of_an_outsiders_book_and_save(sim, script, home):
    if home == "private thread":
        made = await sim.bot.get_channel(sim.channel.id).create_thread(name="Den")
        await made.add_user(discord.Object(sim.ann.id))
        [secret] = sim.channel.threads
    else:
        secret = sim.guild.create_text_channel("secret", overwrites={sim.dee: HIDDEN})
    await finish(sim, sim.ann, channel=secret)
    if home == "deleted channel":
        await sim.bot.get_channel(secret.id).delete()
    await begin_a_sequel(sim, script)
    await sim.press(sim.dee, "join", on=await sim.more(sim.dee))
    await end(sim, sim.ann)
    for player, whole in ((sim.dee, False), (sim.ann, True), (sim.bob, home == "hidden channel")):
        for kind in ("book", "markdown"):
            shown = answer(await sim.type(player, "adventure export", format=kind))
            assert (OLD_STORY in (await file_in(shown))[1]) == whole == ("left out" not in words(shown))
        _, save = await file_in(answer(await sim.type(player, "adventure export", format="save")))
        assert bool(read_save(save).earlier) == whole


async def test_a_private_game_picked_up_in_public_is_exported_only_by_those_who_could_read_it(sim):
    secret = sim.guild.create_text_channel("secret", overwrites={sim.dee: HIDDEN})
    await sim.start(sim.ann, channel=secret)
    await sim.press(sim.ann, "vote", "1", channel=secret)
    await shelve(sim, secret)
    await sim.type(sim.ann, "adventure resume")
    await sim.press(sim.dee, "join", on=await sim.more(sim.dee))
    assert "cannot read" in await said(sim, sim.dee, "adventure export")
    for player in (sim.ann, sim.bob):
        assert answer(await sim.type(player, "adventure export")).attachments
