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
def admin(sim):
    role = sim.guild.create_role("Admins", permissions=discord.Permissions(manage_guild=True))
    return sim.member("Ada", roles=[role])


@pytest.fixture
def author(script):
    script.answer = filling_in(otherwise=stories.narrator())


async def said(sim, player, command, **options):
    return words(answer(await sim.type(player, command, **options)))


async def file_in(message):
    [attachment] = message.attachments
    return attachment.filename, await attachment.read()


async def test_an_upload_is_listed_suggested_played_and_exported_in_its_own_guild_only(sim, admin):
    assert "Café Noir** is ready" in await said(sim, admin, "scenario add", file=CAFE)

    assert "own (1 of 50)\n**Café Noir**" in await said(sim, sim.ann, "scenario list")
    name, data = await file_in(answer(await sim.type(sim.ann, "scenario export", scenario="cafe")))
    assert (name, read_scenario(data)) == ("cafe-noir.json", read_scenario(CAFE[1]))
    await sim.start(sim.ann, scenario="café-noir")
    assert "Open up" in words(sim.card())
    elsewhere = sim.env.create_guild()
    stranger, channel = elsewhere.add_member(sim.env.create_user("Eve")), elsewhere.create_text_channel("other")
    assert "no scenario called" in await said(sim, stranger, "scenario export", scenario="Café Noir", channel=channel)


async def test_listing_and_suggesting_never_read_an_upload(sim, admin, monkeypatch):
    await sim.type(admin, "scenario add", file=CAFE)
    monkeypatch.delattr(Scenarios, "load")
    for command in ("adventure start", "scenario remove"):
        assert [c["name"] for c in await admin.autocomplete(sim.channel, command, "scenario", "noir")] == ["Café Noir"]
    assert "Café Noir" in await said(sim, admin, "scenario list")


async def test_changes_take_manage_server(sim, admin):
    await sim.type(admin, "scenario add", file=CAFE)
    assert "Manage Server" in await said(sim, sim.ann, "scenario add", file=("x.png", png(chara=CARD)))
    assert "Manage Server" in await said(sim, sim.ann, "scenario remove", scenario="Café Noir")
    assert list(await sim.bot.library.uploads(sim.guild.id)) == ["café-noir"]


async def test_replacing_or_removing_is_deliberate_and_leaves_a_running_game_alone(sim, admin):
    await sim.type(admin, "scenario add", file=CAFE)
    await sim.start(sim.ann, scenario="cafe")
    changed = ("cafe.json", encode(SCENARIO | {"choices": ["Stay shut"]}))

    assert "already a scenario" in await said(sim, admin, "scenario add", file=changed)
    assert "is ready" in await said(sim, admin, "scenario add", file=changed, replace=True)
    assert "whole name" in await said(sim, admin, "scenario remove", scenario="caf")
    assert "comes with the bot" in await said(sim, admin, "scenario remove", scenario="crypt")
    assert "is removed" in await said(sim, admin, "scenario remove", scenario="café noir")

    await sim.restart()
    assert sim.table().scenario.choices[0].text == "Open up"


async def test_what_was_left_out_is_shown_as_text_or_attached_if_long(sim, admin):
    book = {"entries": [{"comment": "@everyone [a](https://b.c)"}, {"key": ["oar"], "content": "Ash."}]}
    shown = await said(sim, admin, "scenario add", file=("odile.png", png(chara=card(character_book=book))))
    assert "skipped" in shown and "@everyone" not in shown and "[a](" not in shown

    book["entries"] += [{"comment": f"Blank {n}"} for n in range(200)]
    _, listed = await file_in(answer(await sim.type(admin, "scenario add", file=("book.json", encode(book)))))
    assert b"Blank 199" in listed


async def test_lore_is_added_to_the_guilds_own_copy_of_a_scenario(sim, admin):
    options = {"file": ("lore.json", encode(LOREBOOK)), "lore_for": "crypt"}
    assert "2 new lore entries" in await said(sim, admin, "scenario add", **options)
    assert "all of that lore already" in await said(sim, admin, "scenario add", **options)
    assert len((await sim.bot.library.open(sim.guild.id, "crypt")).lore) == len(CRYPT.lore) + 2
    await sim.type(admin, "scenario remove", scenario="crypt")
    assert await sim.bot.library.open(sim.guild.id, "crypt") == CRYPT


@pytest.mark.parametrize(("limit", "value"), [("MAX_UPLOADS", 1), ("MAX_UPLOADED_BYTES", 1500)])
async def test_a_full_shelf_takes_only_replacements(sim, admin, monkeypatch, limit, value):
    monkeypatch.setattr(guild_library, limit, value)
    await sim.type(admin, "scenario add", file=CAFE)
    assert "Make room" in await said(sim, admin, "scenario add", file=("c.json", encode(CARD)))
    assert "is ready" in await said(sim, admin, "scenario add", file=CAFE, replace=True)


async def test_a_bad_file_is_explained_and_a_huge_one_is_not_downloaded(sim, admin, monkeypatch):
    typo = ("a.json", encode(SCENARIO | {"dise": True}))
    assert 'Did you mean "dice"' in await said(sim, admin, "scenario add", file=typo)
    monkeypatch.delattr(discord.Attachment, "read")
    assert "too large" in await said(sim, admin, "scenario add", file=("a.json", bytes(MAX_BYTES + 1)))


async def test_a_written_scenario_is_previewed_without_spoilers_then_kept_and_played(sim, admin, author):
    preview = answer(await sim.type(admin, "scenario create", premise="A lighthouse goes dark"))

    assert "Rain hammers the jetty" in words(preview) and "Bruna" in words(preview)
    assert not any(secret in words(preview) for secret in ("SPOILER", "Voss", "Gallery", "Lit Again"))
    assert any("Gathering the heroes" in json.dumps(request.json) for request in sim.env.http_requests)
    assert await sim.bot.library.uploads(sim.guild.id) == {}
    _, data = await file_in(preview)
    await sim.press(admin, "keep_draft", on=preview)
    assert dump(await sim.bot.library.open(sim.guild.id, "The Dark Lamp")).encode() == data
    await sim.press(admin, "play_draft", on=preview)
    assert sim.table().scenario == read_scenario(data)
    await sim.restart()
    assert "already a scenario" in words(answer(await sim.press(admin, "keep_draft", on=preview)))


async def test_a_premise_opens_a_lobby_at_the_rating_asked_for(sim, script, author):
    await sim.type(sim.ann, "adventure start", premise="A lighthouse goes dark", rating="family")
    await sim.press(sim.ann, "begin")
    await sim.press(sim.ann, "vote", "1")
    assert (sim.table().scenario.title, sim.table().turn.number) == ("The Dark Lamp", 1)
    assert all("fit for children" in request["messages"][0]["content"] for request in script.requests)


async def test_start_alone_offers_the_stories_and_keeps_the_commands_options(sim):
    offer = answer(await sim.type(sim.ann, "adventure start", difficulty="hard"))
    assert sim.table() is None
    await sim.pick(sim.ann, "story_chosen", "drowned-crown", on=offer)
    assert (sim.table().scenario.title, sim.table().game.settings.difficulty) == ("The Drowned Crown", "hard")


async def test_start_alone_leads_into_a_running_game_or_to_a_thread_beside_it(sim):
    await sim.start(sim.ann)
    buried = sim.card().id
    offer = answer(await sim.type(sim.bob, "adventure start", difficulty="hard"))
    assert [each.label for each in buttons(offer)] == ["Take a seat", "Show the game", "Start another in a thread"]
    await sim.press(sim.bob, "join", on=offer)
    assert sim.table().game.seat_of(sim.bob.id)

    await sim.press(sim.bob, "show", on=answer(await sim.type(sim.bob, "adventure start")))
    assert sim.card().id > buried

    offer = answer(await sim.type(sim.cy, "adventure start", difficulty="hard"))
    await sim.pick(sim.cy, "story_chosen", "dead-air", on=answer(await sim.press(sim.cy, "stories", on=offer)))
    first, second = (table.game for table in sim.bot.tables.by_id.values())
    assert (first.status, second.settings.difficulty) == ("playing", "hard")
    assert second.channel != first.channel


async def test_start_alone_offers_a_players_shelved_game_however_many_came_after_it(sim):
    await sim.start(sim.ann)
    game, store = sim.table().game, sim.bot.tables.services.store
    await sim.press(sim.ann, "end", "shelve", on=answer(await sim.type(sim.ann, "adventure end")))
    for _ in range(101):
        await store.games.create(game.but(host=NOBODY, seats=(), status="shelved"), stories.CLINIC)

    await sim.pick(sim.ann, "pick_up", str(game.id), on=answer(await sim.type(sim.ann, "adventure start")))
    assert sim.table().game.id == game.id == await store.campaigns.latest(CRYPT.title)


async def test_a_file_with_a_very_long_name_can_be_chosen(sim):
    (sim.folder / "scenarios" / f"{'a' * 150}.json").write_bytes(CAFE[1])
    await sim.pick(sim.ann, "story_chosen", "a" * 100, on=answer(await sim.type(sim.ann, "adventure start")))
    assert sim.table().scenario.title == "Café Noir"


@pytest.mark.parametrize("titles", [("🐉", "🦀"), ("a" * 60 + " I", "a" * 60 + " II"), ("C", "C++")])
async def test_an_upload_replaces_only_its_namesake_and_plays_at_a_press(sim, admin, titles):
    for title in titles:
        added = await sim.type(
            admin, "scenario add", file=("a.json", encode(SCENARIO | {"title": title})), replace=True
        )
    assert {each.title for each in (await sim.bot.library.uploads(sim.guild.id)).values()} == set(titles)
    await sim.press(admin, "play_upload", on=answer(added))
    assert sim.table().scenario.title == titles[1]


async def test_start_alone_also_takes_an_idea(sim, author):
    offer = answer(await sim.type(sim.ann, "adventure start", rating="family"))
    await sim.fill(sim.ann, await sim.press(sim.ann, "premise_form", on=offer), premise="A lighthouse goes dark")
    assert (sim.table().scenario.title, sim.table().game.settings.rating) == ("The Dark Lamp", "family")


async def test_nothing_is_written_for_a_game_that_could_not_start(sim, script):
    assert "either" in await said(sim, sim.ann, "adventure start", scenario="crypt", premise="Boats")
    for command in ("adventure start", "scenario create"):
        assert "age-restricted" in await said(sim, sim.ann, command, premise="Gore", rating="mature")
    await sim.start(sim.bob)
    assert "already running" in await said(sim, sim.ann, "adventure start", premise="Boats")
    assert script.requests == []


async def test_a_failure_hands_the_premise_back_and_frees_the_workshop(sim, script, author):
    script.replies.extend([Status(400)] * 2)
    assert "You wrote:\nBoats" in await said(sim, sim.ann, "scenario create", premise="Boats")
    script.replies.clear()
    assert "The Dark Lamp" in await said(sim, sim.ann, "scenario create", premise="Boats")


async def test_a_scenario_that_outlasts_its_token_is_offered_in_the_channel(sim, author, monkeypatch):
    release, connect = asyncio.Event(), sim.bot.tables.services.queue.server.connect

    async def slow():
        await sim.env.external_wait(release.wait(), reason="a busy model")
        return await connect()

    monkeypatch.setattr(sim.bot.tables.services.queue.server, "connect", slow)
    await sim.type(sim.ann, "scenario create", premise="Boats")
    assert "Another scenario" in await said(sim, sim.bob, "scenario create", premise="Trains")
    await sim.env.advance_time(16 * 60)
    monkeypatch.delattr(sim.bot.tables.services.queue.server, "connect")
    release.set()

    [notice] = await eventually(sim.messages)
    assert "Dark Lamp" not in words(notice) and not notice.attachments
    assert "Only its author" in words(answer(await sim.press(sim.bob, "draft_open", on=notice)))
    preview = answer(await sim.press(sim.ann, "draft_open", on=notice))
    assert preview.flags.ephemeral
    assert [button.label for button in buttons(preview)] == ["Play it", "Add to this server", "Delete…"]
    assert read_scenario((await file_in(preview))[1]).title == "The Dark Lamp"


async def test_the_ending_card_exports_a_book_and_the_command_still_does_afterwards(sim):
    assert "No story" in await said(sim, sim.ann, "adventure export")
    await sim.start(sim.ann)
    while sim.table():
        await sim.press(sim.ann, "vote", "3")

    offer = answer(await sim.press(sim.dee, "export"))
    name, book = await file_in(offer)
    assert name == "the-crypt.html" and b"Smash the altar" in book
    assert (await file_in(answer(await sim.press(sim.dee, "export", "markdown", on=offer))))[0] == "the-crypt.md"
    await sim.press(sim.bob, "again")
    assert await file_in(answer(await sim.type(sim.cy, "adventure export"))) == (name, book)


async def test_a_save_continues_in_another_channel_with_only_its_loader_seated(sim):
    await sim.start(sim.ann, sim.bob)
    await sim.press(sim.bob, "ping", on=await sim.more(sim.bob))
    await sim.press(sim.ann, "vote", "1")
    await sim.press(sim.bob, "vote", "1")
    await sim.table().change(lambda game: game.but(host=game.seat_of(sim.bob.id).player))
    save = await file_in(answer(await sim.type(sim.bob, "adventure export", format="save")))
    assert "already running" in await said(sim, sim.cy, "adventure resume", file=save)
    annex = sim.guild.create_text_channel("annex")

    await sim.type(sim.cy, "adventure resume", file=save, channel=annex)

    [shown] = sim.messages(annex)
    assert sim.table().turn.narration in words(shown)
    assert [(seat.player.name, seat.hero.name) for seat in sim.table(annex).game.seats] == [("Cy", "Oswin")]
    await sim.press(sim.cy, "vote", "2", channel=annex)
    assert (sim.table().turn.number, sim.table(annex).turn.number) == (1, 2)
    for _ in range(2):
        await sim.type(sim.cy, "undo", channel=annex)
    assert [CRYPT.opening in words(message) for message in sim.messages(annex)] == [True]


async def test_a_mature_save_needs_an_age_restricted_channel(sim):
    mature = json.loads(VERSION_1)
    mature["settings"]["rating"] = "mature"
    assert "age-restricted" in await said(sim, sim.ann, "adventure resume", file=("a.save", encode(mature)))


async def test_an_old_button_does_not_export_a_game_that_has_moved(sim):
    await sim.start(sim.ann)
    await sim.table().change(lambda game: game.but(status="shelved").noting("Shelved."))
    await sim.quiet()
    old = answer(await sim.type(sim.dee, "adventure export"))
    await sim.type(sim.ann, "adventure resume", channel=sim.guild.create_text_channel("private"))
    assert "has moved" in words(answer(await sim.dee.click(old, label="Markdown")))


async def test_a_file_past_discords_limit_is_compressed_or_refused(sim, monkeypatch):
    await sim.start(sim.ann)
    monkeypatch.setattr(discord.Interaction, "filesize_limit", property(lambda _: limit, lambda *_: None))
    limit = 4000
    name, data = await file_in(answer(await sim.type(sim.ann, "adventure export")))
    assert name == "the-crypt.html.gz" and b"The door grinds open" in gzip.decompress(data)
    limit = 100
    assert "even when compressed" in await said(sim, sim.ann, "adventure export")
