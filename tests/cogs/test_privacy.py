import discord
import pytest

from bot.export import save_load
from bot.export.save_format import read_save, write_save
from bot.game.game import Actor
from bot.game.turn import Person
from bot.table.moves import Moves
from bot.table.privacy import GRACE_DAYS
from tests.conftest import eventually
from tests.stories import CLINIC
from tests.support.discord_fixture import answer, words

GRACE = GRACE_DAYS * 86400


def on_disk(hall):
    return b"".join(file.read_bytes() for file in hall.folder.glob("hearthtale.db*")).lower()


async def forget(hall, player):
    offer = answer(await player.slash(hall.channel, "forget-me"))
    return words(answer(await hall.press(player, "forget_me", on=offer, wait=False)))


async def write_and_win(hall, author, action):
    await hall.type(author, "act", action=action)
    await hall.press(hall.ann, "vote", f"w{author.id}")


async def look_again(hall, seconds=0):
    hall.skipped += seconds
    await hall.bot.get_cog("Privacy").on_ready()


async def test_forget_me_leaves_nothing_of_a_person_on_the_disk_and_the_story_goes_on(hall, script):
    zora = hall.member("Zoraida")
    await hall.start(zora, hall.ann)
    await write_and_win(hall, zora, "Summon a quokka")
    await hall.press(zora, "end", "end", on=answer(await hall.type(zora, "adventure end")))
    await hall.start(zora, hall.ann)
    await write_and_win(hall, zora, "Wake the axolotl")
    await hall.type(zora, "undo")
    await hall.type(zora, "say", words="Behold my marzipan")
    await hall.type(hall.ann, "say", words="Mind the gooseberry")
    await write_and_win(hall, zora, "Juggle the kumquat")
    await hall.type(zora, "remember", fact="I own a dirigible")
    await hall.type(zora, "act", action="Play the xylophone")
    traces = [
        b"zoraida",
        str(zora.id).encode(),
        b"quokka",
        b"axolotl",
        b"marzipan",
        b"kumquat",
        b"dirigib",
        b"xylophon",
    ]
    assert all(trace in on_disk(hall) for trace in traces)

    assert "What remains" in await forget(hall, zora)

    assert [trace for trace in traces if trace in on_disk(hall)] == []
    await hall.type(hall.ann, "adventure show")
    assert "Zoraida" not in words(hall.card())
    table = hall.table()
    assert table.game.host.name == "Ann"
    assert await table.services.store.passages.holding(table.game.id, ["gooseberry"], range(9), 9) != [[]]
    await hall.press(hall.ann, "vote", "1")
    assert table.turn.number == 2
    assert [trace for trace in traces if trace in str(script.requests[-1]).lower().encode() + on_disk(hall)] == []


async def test_a_turn_being_told_is_told_again_without_their_words(hall, script):
    await hall.start(hall.ann, hall.bob)
    await hall.type(hall.bob, "act", action="Juggle the kumquat")
    script.hold()
    await hall.press(hall.ann, "vote", f"w{hall.bob.id}", wait=False)
    await eventually(lambda: script.parked)
    await forget(hall, hall.bob)
    script.release()
    await hall.quiet()
    assert hall.table().turn.number == 1
    assert b"kumquat" not in on_disk(hall)
    assert "kumquat" not in words(hall.card()) + str(script.requests[-1])


async def test_a_vote_that_waited_for_them_closes_and_a_ban_holds(hall):
    await hall.start(hall.ann, hall.bob, hall.cy)
    await hall.pick(hall.ann, "remove", f"p{hall.cy.id}", on=await hall.more(hall.ann))
    await forget(hall, hall.cy)
    assert hall.table().game.notes == ("Ann removed A former player.",)
    assert "removed you" in words(answer(await hall.press(hall.cy, "vote", "1")))

    await hall.press(hall.ann, "vote", "1")
    await forget(hall, hall.bob)
    await hall.quiet()
    assert hall.table().turn.number == 1


async def test_their_private_game_is_deleted_and_their_lone_table_frees_its_channel(hall):
    await hall.ann.user.slash("adventure start", scenario="clinic")
    await hall.start(hall.ann)
    await forget(hall, hall.ann)
    assert hall.bot.tables.by_id == {}
    assert str(hall.ann.id).encode() not in on_disk(hall)
    assert CLINIC.title.lower().encode() not in on_disk(hall)


async def test_leaving_a_guild_shelves_its_games_and_deletes_its_data_after_the_grace(hall):
    await hall.bob.user.slash("adventure start", scenario="crypt")
    await hall.start(hall.ann)
    store, game = hall.bot.tables.services.store, hall.table().game.id
    await store.scenarios.upload(hall.guild.id, "clinic", CLINIC)
    hall.env.backend.remove_guild(hall.guild.id)
    await hall.env.settle()
    assert [unfinished.host.name for unfinished, _ in await store.games.unfinished()] == ["Bob"]

    await look_again(hall, GRACE - 600)
    assert (await store.games.load(game))[0].status == "shelved"

    await look_again(hall, 600)
    assert await store.guilds.known() == {}
    assert not any(trace in on_disk(hall) for trace in (str(hall.ann.id).encode(), CLINIC.title.lower().encode()))
    assert len(await store.games.unfinished()) == 1


async def test_a_removal_while_the_bot_was_off_is_noticed_and_coming_back_keeps_everything(hall):
    await hall.start(hall.ann)
    game, guilds = hall.table().game.id, hall.env.backend.guilds
    guild = guilds.pop(hall.guild.id)
    await hall.restart(down_for=2 * GRACE)
    assert (await hall.bot.tables.services.store.games.load(game))[0].status == "shelved"

    guilds[guild.id] = guild
    await hall.restart(down_for=2 * GRACE)
    assert await hall.bot.tables.services.store.guilds.known() == {guild.id: None}
    await hall.type(hall.ann, "adventure resume")
    await hall.press(hall.ann, "vote", "1")
    assert hall.table().turn.number == 1


async def test_a_guild_that_is_only_unavailable_loses_nothing(hall):
    await hall.start(hall.ann)
    hall.env.backend.emit("GUILD_DELETE", {"id": str(hall.guild.id), "unavailable": True})
    await hall.env.settle()
    assert hall.bot.get_guild(hall.guild.id).unavailable
    await look_again(hall)
    await look_again(hall, 2 * GRACE)
    assert hall.table().game.status == "playing"


async def shelve(hall, host):
    await hall.press(host, "end", "shelve", on=answer(await hall.type(host, "adventure end")))


async def notes_of(hall, game):
    return (await hall.bot.tables.services.store.games.load(game))[0].notes


async def keep_notes_as_bare_text(hall, game):
    store = hall.bot.tables.services.store
    found, _ = await store.games.load(game)
    await store.games.save(found.but(notes=tuple(map(str, found.notes))))


@pytest.mark.parametrize("bare", [False, True])
async def test_their_name_goes_from_a_shelved_game_that_they_had_left_in_another_server(hall, bare):
    zora = hall.member("Zoraida")
    await hall.start(hall.ann, zora)
    game = hall.table().game.id
    await Moves(hall.table(), Actor(Person(id=zora.id, name="Zoraida"))).leave()
    await shelve(hall, hall.ann)
    if bare:
        await keep_notes_as_bare_text(hall, game)
    elsewhere = hall.env.create_guild()
    hall.channel, zora = elsewhere.create_text_channel("inn"), elsewhere.add_member(zora.user)
    await hall.env.settle()

    await forget(hall, zora)

    assert await notes_of(hall, game) == ("A former player left.", "Ann shelved the game.")
    assert b"zoraida" not in on_disk(hall)


@pytest.mark.parametrize("bare", [False, True])
@pytest.mark.parametrize("nickname", ["Ann", "game"])
async def test_a_namesake_and_a_word_that_is_their_nickname_are_left_alone(hall, bare, nickname):
    await hall.start(hall.ann)
    game = hall.table().game.id
    await shelve(hall, hall.ann)
    if bare:
        await keep_notes_as_bare_text(hall, game)
    await forget(hall, hall.member("Other", nick=nickname))
    assert await notes_of(hall, game) == ("Ann shelved the game.",)


async def load_a_copy(hall, player, channel):
    tables, table = hall.bot.tables, hall.table()
    save = read_save(write_save(await save_load.gather(tables.services.store, table.game, table.scenario, player.id)))
    actor = Actor(Person(id=player.id, name="Loader"))
    copy = await save_load.load(tables, save, actor, guild=hall.guild.id, channel=channel.id)
    await hall.quiet()
    return copy


async def test_their_words_go_from_a_save_loaded_on_the_same_bot_and_other_words_stay(hall, script):
    await hall.start(hall.bob, hall.ann)
    await hall.type(hall.bob, "say", words=f"Behold my marzipan, <@{hall.ann.id}>")
    await hall.type(hall.ann, "say", words="Mind the gooseberry")
    await write_and_win(hall, hall.bob, "Juggle the kumquat")
    await hall.type(hall.bob, "remember", fact="I own a dirigible")
    copy = await load_a_copy(hall, hall.cy, hall.guild.create_text_channel("copy"))
    script.hold()
    await Moves(copy, Actor(copy.game.host)).retry()
    await eventually(lambda: script.parked)

    await forget(hall, hall.bob)
    script.release()
    await hall.quiet()

    assert [trace for trace in (b"marzipan", b"kumquat", b"dirigib") if trace in on_disk(hall)] == []
    assert [speech.text for speech in copy.turn.plan.said] == ["Mind the gooseberry"]
    assert await copy.services.store.passages.holding(copy.game.id, ["gooseberry"], range(9), 9) != [[]]


async def test_a_loaded_save_is_deleted_only_when_its_host_or_a_manager_asks(hall):
    await hall.start(hall.ann)
    channel = hall.guild.create_text_channel("copy")
    copy = await load_a_copy(hall, hall.cy, channel)
    store, game = copy.services.store, copy.game.id
    assert "no loaded saves" in words(answer(await hall.type(hall.bob, "loaded-saves")))

    async def delete(player):
        listed = answer(await hall.type(player, "loaded-saves"))
        sure = answer(await hall.pick(player, "unload", str(game), on=listed))
        assert await store.games.load(game)
        return words(answer(await hall.press(player, "unload", "sure", on=sure)))

    assert "Shelve or end" in await delete(hall.cy)
    await Moves(copy, Actor(copy.game.host)).stop(shelve=True)
    keeper = hall.guild.create_role("Keeper", permissions=discord.Permissions(manage_guild=True))
    assert "deleted" in await delete(hall.member("Eve", roles=[keeper]))
    assert await store.games.load(game) is None
    assert await store.loads.of(hall.guild.id) == []
    assert hall.table().game.status == "playing"
