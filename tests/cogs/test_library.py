import asyncio
import gzip
import json

import discord
import pytest

from bot.game.anonymise import NOBODY
from bot.library import guild_library
from bot.library.parsing.jsonc import MAX_BYTES
from bot.library.parsing.scenario_file import dump, read_scenario
from bot.store.scenarios import Scenarios
from tests import stories
from tests.conftest import eventually
from tests.library.files import CARD, LOREBOOK, SCENARIO, card, encode, png
from tests.library.outline import filling_in
from tests.scripted_server import Status
from tests.stories import CRYPT
from tests.support.discord_fixture import answer, buttons, words
from tests.support.saved_games import VERSION_1

CAFE = ("cafe.json", encode(SCENARIO))


@pytest.fixture
def admin(hall):
    role = hall.guild.create_role("Admins", permissions=discord.Permissions(manage_guild=True))
    return hall.member("Ada", roles=[role])


@pytest.fixture
def author(script):
    script.answer = filling_in(otherwise=stories.narrator())


async def said(hall, player, command, **options):
    return words(answer(await hall.type(player, command, **options)))


async def file_in(message):
    [attachment] = message.attachments
    return attachment.filename, await attachment.read()


async def test_an_upload_is_listed_suggested_played_and_exported_in_its_own_guild_only(hall, admin):
    assert "Café Noir** is ready" in await said(hall, admin, "scenario add", file=CAFE)

    assert "own (1 of 50)\n**Café Noir**" in await said(hall, hall.ann, "scenario list")
    name, data = await file_in(answer(await hall.type(hall.ann, "scenario export", scenario="cafe")))
    assert (name, read_scenario(data)) == ("cafe-noir.json", read_scenario(CAFE[1]))
    await hall.start(hall.ann, scenario="café-noir")
    assert "Open up" in words(hall.card())
    elsewhere = hall.env.create_guild()
    stranger, channel = elsewhere.add_member(hall.env.create_user("Eve")), elsewhere.create_text_channel("other")
    assert "no scenario called" in await said(hall, stranger, "scenario export", scenario="Café Noir", channel=channel)


async def test_listing_and_suggesting_never_read_an_upload(hall, admin, monkeypatch):
    await hall.type(admin, "scenario add", file=CAFE)
    monkeypatch.delattr(Scenarios, "load")
    for command in ("adventure start", "scenario remove"):
        assert [c["name"] for c in await admin.autocomplete(hall.channel, command, "scenario", "noir")] == ["Café Noir"]
    assert "Café Noir" in await said(hall, admin, "scenario list")


async def test_changes_take_manage_server(hall, admin):
    await hall.type(admin, "scenario add", file=CAFE)
    assert "Manage Server" in await said(hall, hall.ann, "scenario add", file=("x.png", png(chara=CARD)))
    assert "Manage Server" in await said(hall, hall.ann, "scenario remove", scenario="Café Noir")
    assert list(await hall.bot.library.uploads(hall.guild.id)) == ["café-noir"]


async def test_replacing_or_removing_is_deliberate_and_leaves_a_running_game_alone(hall, admin):
    await hall.type(admin, "scenario add", file=CAFE)
    await hall.start(hall.ann, scenario="cafe")
    changed = ("cafe.json", encode(SCENARIO | {"choices": ["Stay shut"]}))

    assert "already a scenario" in await said(hall, admin, "scenario add", file=changed)
    assert "is ready" in await said(hall, admin, "scenario add", file=changed, replace=True)
    assert "whole name" in await said(hall, admin, "scenario remove", scenario="caf")
    assert "comes with the bot" in await said(hall, admin, "scenario remove", scenario="crypt")
    assert "is removed" in await said(hall, admin, "scenario remove", scenario="café noir")

    await hall.restart()
    assert hall.table().scenario.choices[0].text == "Open up"


async def test_what_was_left_out_is_shown_as_text_or_attached_if_long(hall, admin):
    book = {"entries": [{"comment": "@everyone [a](https://b.c)"}, {"key": ["oar"], "content": "Ash."}]}
    shown = await said(hall, admin, "scenario add", file=("odile.png", png(chara=card(character_book=book))))
    assert "skipped" in shown and "@everyone" not in shown and "[a](" not in shown

    book["entries"] += [{"comment": f"Blank {n}"} for n in range(200)]
    _, listed = await file_in(answer(await hall.type(admin, "scenario add", file=("book.json", encode(book)))))
    assert b"Blank 199" in listed


async def test_lore_is_added_to_the_guilds_own_copy_of_a_scenario(hall, admin):
    options = {"file": ("lore.json", encode(LOREBOOK)), "lore_for": "crypt"}
    assert "2 new lore entries" in await said(hall, admin, "scenario add", **options)
    assert "all of that lore already" in await said(hall, admin, "scenario add", **options)
    assert len((await hall.bot.library.open(hall.guild.id, "crypt")).lore) == len(CRYPT.lore) + 2
    await hall.type(admin, "scenario remove", scenario="crypt")
    assert await hall.bot.library.open(hall.guild.id, "crypt") == CRYPT


@pytest.mark.parametrize(("limit", "value"), [("MAX_UPLOADS", 1), ("MAX_UPLOADED_BYTES", 1500)])
async def test_a_full_shelf_takes_only_replacements(hall, admin, monkeypatch, limit, value):
    monkeypatch.setattr(guild_library, limit, value)
    await hall.type(admin, "scenario add", file=CAFE)
    assert "Make room" in await said(hall, admin, "scenario add", file=("c.json", encode(CARD)))
    assert "is ready" in await said(hall, admin, "scenario add", file=CAFE, replace=True)


async def test_a_bad_file_is_explained_and_a_huge_one_is_not_downloaded(hall, admin, monkeypatch):
    typo = ("a.json", encode(SCENARIO | {"dise": True}))
    assert 'Did you mean "dice"' in await said(hall, admin, "scenario add", file=typo)
    monkeypatch.delattr(discord.Attachment, "read")
    assert "too large" in await said(hall, admin, "scenario add", file=("a.json", bytes(MAX_BYTES + 1)))


async def test_a_written_scenario_is_previewed_without_spoilers_then_kept_and_played(hall, admin, author):
    preview = answer(await hall.type(admin, "scenario create", premise="A lighthouse goes dark"))

    assert "Rain hammers the jetty" in words(preview) and "Bruna" in words(preview)
    assert not any(secret in words(preview) for secret in ("SPOILER", "Voss", "Gallery", "Lit Again"))
    assert any("Gathering the heroes" in json.dumps(request.json) for request in hall.env.http_requests)
    assert await hall.bot.library.uploads(hall.guild.id) == {}
    _, data = await file_in(preview)
    await hall.press(admin, "keep_draft", on=preview)
    assert dump(await hall.bot.library.open(hall.guild.id, "The Dark Lamp")).encode() == data
    await hall.press(admin, "play_draft", on=preview)
    assert hall.table().scenario == read_scenario(data)
    await hall.restart()
    assert "Download its file" in words(answer(await hall.press(admin, "keep_draft", on=preview)))


async def test_a_premise_opens_a_lobby_at_the_rating_asked_for(hall, script, author):
    await hall.type(hall.ann, "adventure start", premise="A lighthouse goes dark", rating="family")
    await hall.press(hall.ann, "begin")
    await hall.press(hall.ann, "vote", "1")
    assert (hall.table().scenario.title, hall.table().turn.number) == ("The Dark Lamp", 1)
    assert all("fit for children" in request["messages"][0]["content"] for request in script.requests)


async def test_start_alone_offers_the_stories_and_keeps_the_commands_options(hall):
    offer = answer(await hall.type(hall.ann, "adventure start", difficulty="hard"))
    assert hall.table() is None
    await hall.pick(hall.ann, "story_chosen", "drowned-crown", on=offer)
    assert (hall.table().scenario.title, hall.table().game.settings.difficulty) == ("The Drowned Crown", "hard")


async def test_start_alone_leads_into_a_running_game_or_to_a_thread_beside_it(hall):
    await hall.start(hall.ann)
    buried = hall.card().id
    offer = answer(await hall.type(hall.bob, "adventure start", difficulty="hard"))
    assert [each.label for each in buttons(offer)] == ["Take a seat", "Show the game", "Start another in a thread"]
    await hall.press(hall.bob, "join", on=offer)
    assert hall.table().game.seat_of(hall.bob.id)

    await hall.press(hall.bob, "show", on=answer(await hall.type(hall.bob, "adventure start")))
    assert hall.card().id > buried

    offer = answer(await hall.type(hall.cy, "adventure start", difficulty="hard"))
    await hall.pick(hall.cy, "story_chosen", "dead-air", on=answer(await hall.press(hall.cy, "stories", on=offer)))
    first, second = (table.game for table in hall.bot.tables.by_id.values())
    assert (first.status, second.settings.difficulty) == ("playing", "hard")
    assert second.channel != first.channel


async def test_start_alone_offers_a_players_shelved_game_however_many_came_after_it(hall):
    await hall.start(hall.ann)
    game, store = hall.table().game, hall.bot.tables.services.store
    await hall.press(hall.ann, "end", "shelve", on=answer(await hall.type(hall.ann, "adventure end")))
    for _ in range(101):
        await store.games.create(game.but(host=NOBODY, seats=(), status="shelved"), stories.CLINIC)

    await hall.pick(hall.ann, "pick_up", str(game.id), on=answer(await hall.type(hall.ann, "adventure start")))
    assert hall.table().game.id == game.id == await store.games.last_unfinished(CRYPT.title)


async def test_a_file_with_a_very_long_name_can_be_chosen(hall):
    (hall.folder / "scenarios" / f"{'a' * 150}.json").write_bytes(CAFE[1])
    await hall.pick(hall.ann, "story_chosen", "a" * 100, on=answer(await hall.type(hall.ann, "adventure start")))
    assert hall.table().scenario.title == "Café Noir"


@pytest.mark.parametrize("titles", [("🐉", "🦀"), ("a" * 60 + " I", "a" * 60 + " II"), ("C", "C++")])
async def test_an_upload_replaces_only_its_namesake_and_plays_at_a_press(hall, admin, titles):
    for title in titles:
        added = await hall.type(
            admin, "scenario add", file=("a.json", encode(SCENARIO | {"title": title})), replace=True
        )
    assert {each.title for each in (await hall.bot.library.uploads(hall.guild.id)).values()} == set(titles)
    await hall.press(admin, "play_upload", on=answer(added))
    assert hall.table().scenario.title == titles[1]


async def test_start_alone_also_takes_an_idea(hall, author):
    offer = answer(await hall.type(hall.ann, "adventure start", rating="family"))
    await hall.fill(hall.ann, await hall.press(hall.ann, "premise_form", on=offer), premise="A lighthouse goes dark")
    assert (hall.table().scenario.title, hall.table().game.settings.rating) == ("The Dark Lamp", "family")


async def test_nothing_is_written_for_a_game_that_could_not_start(hall, script):
    assert "either" in await said(hall, hall.ann, "adventure start", scenario="crypt", premise="Boats")
    for command in ("adventure start", "scenario create"):
        assert "age-restricted" in await said(hall, hall.ann, command, premise="Gore", rating="mature")
    await hall.start(hall.bob)
    assert "already running" in await said(hall, hall.ann, "adventure start", premise="Boats")
    assert script.requests == []


async def test_a_failure_hands_the_premise_back_and_frees_the_workshop(hall, script, author):
    script.replies.extend([Status(400)] * 2)
    assert "You wrote:\nBoats" in await said(hall, hall.ann, "scenario create", premise="Boats")
    script.replies.clear()
    assert "The Dark Lamp" in await said(hall, hall.ann, "scenario create", premise="Boats")


async def test_a_scenario_that_outlasts_its_token_is_offered_in_the_channel(hall, author, monkeypatch):
    release, connect = asyncio.Event(), hall.bot.tables.services.queue.server.connect

    async def slow():
        await hall.env.external_wait(release.wait(), reason="a busy model")
        return await connect()

    monkeypatch.setattr(hall.bot.tables.services.queue.server, "connect", slow)
    await hall.type(hall.ann, "scenario create", premise="Boats")
    assert "Another scenario" in await said(hall, hall.bob, "scenario create", premise="Trains")
    await hall.env.advance_time(16 * 60)
    monkeypatch.delattr(hall.bot.tables.services.queue.server, "connect")
    release.set()

    [preview] = await eventually(hall.messages)
    assert [button.label for button in buttons(preview)] == ["Play it", "Add to this server"]
    assert read_scenario((await file_in(preview))[1]).title == "The Dark Lamp"


async def test_the_ending_card_exports_a_book_and_the_command_still_does_afterwards(hall):
    assert "No story" in await said(hall, hall.ann, "adventure export")
    await hall.start(hall.ann)
    while hall.table():
        await hall.press(hall.ann, "vote", "3")

    offer = answer(await hall.press(hall.dee, "export"))
    name, book = await file_in(offer)
    assert name == "the-crypt.html" and b"Smash the altar" in book
    assert (await file_in(answer(await hall.press(hall.dee, "export", "markdown", on=offer))))[0] == "the-crypt.md"
    await hall.press(hall.bob, "again")
    assert await file_in(answer(await hall.type(hall.cy, "adventure export"))) == (name, book)


async def test_a_save_continues_in_another_channel_with_only_its_loader_seated(hall):
    await hall.start(hall.ann, hall.bob)
    await hall.press(hall.bob, "ping", on=await hall.more(hall.bob))
    await hall.press(hall.ann, "vote", "1")
    await hall.press(hall.bob, "vote", "1")
    await hall.table().change(lambda game: game.but(host=game.seat_of(hall.bob.id).player))
    save = await file_in(answer(await hall.type(hall.bob, "adventure export", format="save")))
    assert "already running" in await said(hall, hall.cy, "adventure resume", file=save)
    annex = hall.guild.create_text_channel("annex")

    await hall.type(hall.cy, "adventure resume", file=save, channel=annex)

    [shown] = hall.messages(annex)
    assert hall.table().turn.narration in words(shown)
    assert [(seat.player.name, seat.hero.name) for seat in hall.table(annex).game.seats] == [("Cy", "Oswin")]
    await hall.press(hall.cy, "vote", "2", channel=annex)
    assert (hall.table().turn.number, hall.table(annex).turn.number) == (1, 2)
    for _ in range(2):
        await hall.type(hall.cy, "undo", channel=annex)
    assert [CRYPT.opening in words(message) for message in hall.messages(annex)] == [True]


async def test_a_mature_save_needs_an_age_restricted_channel(hall):
    mature = json.loads(VERSION_1)
    mature["settings"]["rating"] = "mature"
    assert "age-restricted" in await said(hall, hall.ann, "adventure resume", file=("a.save", encode(mature)))


async def test_an_old_button_does_not_export_a_game_that_has_moved(hall):
    await hall.start(hall.ann)
    await hall.table().change(lambda game: game.but(status="shelved").noting("Shelved."))
    await hall.quiet()
    old = answer(await hall.type(hall.dee, "adventure export"))
    await hall.type(hall.ann, "adventure resume", channel=hall.guild.create_text_channel("private"))
    assert "has moved" in words(answer(await hall.dee.click(old, label="Markdown")))


async def test_a_file_past_discords_limit_is_compressed_or_refused(hall, monkeypatch):
    await hall.start(hall.ann)
    monkeypatch.setattr(discord.Interaction, "filesize_limit", property(lambda _: limit, lambda *_: None))
    limit = 4000
    name, data = await file_in(answer(await hall.type(hall.ann, "adventure export")))
    assert name == "the-crypt.html.gz" and b"The door grinds open" in gzip.decompress(data)
    limit = 100
    assert "even when compressed" in await said(hall, hall.ann, "adventure export")
