"""Discord's limits and oddities neither stop play nor lose text."""

import discord
import networkx
import pytest

from bot.game.person import MAX_ACTION
from bot.library.parsing.scenario_file import dump
from bot.view import map as maps
from tests.cogs.commands.test_library import said
from tests.cogs.test_leaks import member_with, shelve
from tests.library.files import LOREBOOK, SCENARIO, encode
from tests.stories import CLINIC
from tests.support.discord_fixture import answer, control, words


def all_of(result):
    return "\n".join(words(each.message) for each in (result.response, *result.followups))


@pytest.mark.parametrize(("actions", "filler"), [(8, "_"), (11, "w"), (12, "_")])
async def test_a_crowded_card_keeps_its_countdown_its_buttons_and_every_word(sim, actions, filler):
    players = [sim.member(f"Player {n} ".ljust(32, "y")) for n in range(12)]
    await sim.start(players[0], seats=12)
    for player in players[1:]:
        await sim.press(player, "join", on=await sim.more(player))
    for n, player in enumerate(players[:actions]):
        await sim.type(player, "say", words=f" said{n}.".rjust(MAX_ACTION, filler))
        await sim.type(player, "act", action=f" deed{n}.".rjust(MAX_ACTION, filler))
        if n == 0:
            # Keeps the vote open when all twelve have written.
            await sim.table().change(lambda game: game.but(ballot=game.ballot.but(votes={})))
    shown = "\n".join(map(words, sim.messages()))
    assert "closes <t:" in words(sim.card()) and control(sim.card(), "vote", "1")
    assert all(f"deed{n}." in shown and f"said{n}." in shown for n in range(actions))


async def test_the_list_holds_all_of_500_scenarios(sim):
    titles = [f"The long and winding tale number {n} of many" for n in range(500)]
    for n, title in enumerate(titles):
        (sim.folder / "scenarios" / f"tale-{n}.json").write_text(dump(CLINIC.but(title=title)), "utf-8")
    listed = all_of(await sim.type(sim.ann, "scenario list"))
    assert [title for title in titles if title not in listed] == []
    assert "`/adventure start` plays one" in listed


async def test_the_largest_map_fits_a_message(sim, monkeypatch):
    names = [f"The chamber that is numbered {n}" for n in range(400)]
    monkeypatch.setattr(maps, "of", lambda state: maps.MapView(networkx.path_graph(names), frozenset(names), names[9]))
    await sim.start(sim.ann)
    shown = answer(await sim.press(sim.ann, "journal", "Map", on=answer(await sim.type(sim.ann, "journal"))))
    assert [each.filename for each in shown.attachments] == ["map.png"]
    assert f"10 {names[9]} (you are here)" in words(shown)


async def test_the_menu_says_when_it_cannot_hold_every_shelved_game(sim):
    await sim.start(sim.ann)
    game = sim.table().game.but(status="shelved")
    await shelve(sim)
    for _ in range(25):
        await sim.bot.tables.services.store.games.create(game, CLINIC)
    assert "/adventure resume" in await said(sim, sim.ann, "adventure start")


async def test_no_lobby_opens_in_a_private_thread_until_the_bot_is_in_it(sim):
    made = await sim.bot.get_channel(sim.channel.id).create_thread(name="Den")
    await made.add_user(discord.Object(sim.ann.id))
    await made.leave()
    [thread] = sim.channel.threads
    with pytest.MonkeyPatch.context() as patch:
        allowed = discord.Permissions.text() | discord.Permissions(view_channel=True)
        allowed.manage_threads = False
        patch.setattr(discord.Interaction, "app_permissions", allowed)
        assert "Mention me" in await said(sim, sim.ann, "adventure start", scenario="crypt", channel=thread)
        assert sim.table(thread) is None
        await made.join()
        assert "lobby is open" in await said(sim, sim.ann, "adventure start", scenario="crypt", channel=thread)


async def test_a_voice_channels_chat_takes_connect(sim, monkeypatch):
    voice, allowed = sim.guild.create_voice_channel("Lounge"), discord.Permissions.all()
    allowed.connect = False
    monkeypatch.setattr(discord.Interaction, "app_permissions", allowed)
    assert "here: Connect." in await said(sim, sim.ann, "adventure start", scenario="crypt", channel=voice)
    assert "lobby is open" in await said(sim, sim.ann, "adventure start", scenario="crypt")


@pytest.mark.parametrize(
    ("command", "option", "more", "done"),
    [
        ("adventure start", "scenario", {}, "lobby is open"),
        ("scenario export", "scenario", {}, "whole plot"),
        ("scenario remove", "scenario", {}, "is removed"),
        ("scenario add", "lore_for", {"file": ("lore.json", encode(LOREBOOK))}, "new lore"),
    ],
)
async def test_a_scenarios_label_stands_for_it(sim, command, option, more, done):
    admin = member_with(sim, manage_guild=True)
    await sim.type(admin, "scenario add", file=("a.json", encode(SCENARIO | {"description": "Rain again. " * 12})))
    [suggestion] = await admin.autocomplete(sim.channel, command, option, "noir")
    assert await admin.autocomplete(sim.channel, command, option, suggestion["name"]) == [suggestion]
    assert done in await said(sim, admin, command, **{option: suggestion["name"]}, **more)


async def test_a_shelved_games_label_stands_for_it_even_beside_its_twin(sim):
    for _ in range(2):
        await sim.start(sim.ann)
        await shelve(sim)
    _, older = await sim.ann.autocomplete(sim.channel, "adventure resume", "game", "")
    assert "Welcome back" in await said(sim, sim.ann, "adventure resume", game=older["name"])
    assert str(sim.table().game.id) == older["value"]


async def test_access_is_published_to_servers_only(sim):
    assert sim.bot.tree.get_command("access").to_dict(sim.bot.tree)["contexts"] == [0]


async def test_every_option_is_described(sim):
    options = [option for each in sim.bot.tree.walk_commands() for option in getattr(each, "parameters", ())]
    assert options and [option.name for option in options if option.description == "…"] == []
