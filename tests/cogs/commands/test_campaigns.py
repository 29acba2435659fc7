"""Campaigns in Discord."""

import pytest

from bot.game.game import Actor
from bot.game.person import Person
from bot.game.play import lifecycle
from bot.table import privacy
from tests.cogs.commands.in_game.test_slow_games import HOUR, let_pass, reminders
from tests.conftest import eventually
from tests.scripted_server import Status
from tests.support.discord_fixture import answer, buttons, walk, words
from tests.table.campaigns.stories import FERRY, HOOKS, campaign_model


@pytest.fixture(autouse=True)
def model(script):
    script.answer = campaign_model()


async def finish(sim, *players, **settings):
    """The last card of the first adventure."""
    sim.install("ferry", FERRY)
    await sim.start(*players, scenario="ferry", **settings)
    for option in ("1", "a1-0"):
        for player in players:
            await sim.press(player, "vote", option, channel=settings.get("channel"))
    return sim.card(settings.get("channel"))


async def reaches(sim, stage):
    await eventually(lambda: (sim.table().game.interlude and sim.table().game.interlude.stage) == stage)
    await sim.quiet()


async def vote(sim, player, number):
    hooks = [each.custom_id.split(":")[3] for each in buttons(sim.card()) if each.custom_id.startswith("hook:")]
    return await sim.press(player, "hook", hooks[number - 1])


def menus(message):
    return {c.placeholder: [o.label for o in c.options] for c in walk(message.components) if hasattr(c, "options")}


async def test_a_table_votes_on_a_sequel_across_restarts_and_an_absent_hero_waits(sim, script):
    last = await finish(sim, sim.ann, sim.bob, sim.cy)
    tools = answer(await sim.press(sim.ann, "finale"))
    assert [each.label for each in buttons(answer(await sim.press(sim.bob, "finale")))] == ["Strike this scene"]
    assert "Only someone who played" in words(answer(await sim.press(sim.dee, "next")))
    await sim.press(sim.ann, "next")
    await reaches(sim, "voting")
    assert all(hook in words(sim.card()) for hook in HOOKS.values())
    assert "Not back yet: Bob (Oswin), Cy (Tamsin)" in words(sim.card())
    await vote(sim, sim.ann, 2)
    await sim.restart(down_for=3600)
    await sim.quiet()
    await vote(sim, sim.bob, 2)
    await sim.pick(sim.bob, "advance", "tough", on=answer(await sim.press(sim.bob, "advances")))
    assert sim.table().game.interlude.stage == "voting"

    model = script.answer
    script.answer = lambda body: (
        script.hold() or model(body) if "Plan act 2" in str(body["messages"][-1]) else model(body)
    )
    await sim.skip(300)
    await eventually(lambda: script.parked)
    await sim.quiet()
    assert "🟧🟧🟧🟧⬛" in words(sim.card())
    script.answer = model
    await sim.restart()
    script.release()
    await reaches(sim, None)
    assert sum("\nTitle: (" in body["messages"][-1]["content"] for body in script.requests) == 1
    assert "## The Dark Lamp 2\n-# The Ferry, adventure 2" in words(sim.card())

    await sim.press(sim.dee, "join")
    await sim.press(sim.ann, "begin")
    assert [hero.name for hero in sim.table().game.party] == ["Hedda", "Oswin", "Bruna"]
    assert "Advance: Shrugs off one wound" in words(answer(await sim.press(sim.bob, "sheet")))
    await sim.press(sim.cy, "join", on=await sim.more(sim.cy))
    await sim.pick(
        sim.cy,
        "advance",
        "charm",
        on=answer(await sim.press(sim.cy, "advances", on=answer(await sim.press(sim.cy, "sheet")))),
    )
    assert sim.table().game.party[-1].name == "Tamsin"
    assert sim.table().game.party[-1].advances == ("charm",)

    await sim.table().change(lambda game: game.but(status="shelved"))
    await sim.quiet()
    assert "already has a sequel" in words(answer(await sim.press(sim.ann, "finale", on=last)))
    assert "already has a sequel" in words(answer(await sim.press(sim.ann, "undo", on=tools)))
    assert "already has a sequel" in words(answer(await sim.press(sim.ann, "next", on=last)))


async def test_a_slow_vote_on_a_sequel_reminds_those_who_are_not_back_and_closes_early(sim):
    await finish(sim, sim.ann, sim.bob, sim.cy, pace="hourly")
    await sim.press(sim.ann, "next")
    await reaches(sim, "voting")
    await vote(sim, sim.ann, 2)
    await let_pass(sim, 0.8 * HOUR)
    [reminder] = await eventually(lambda: reminders(sim))
    assert {int(each) for each in reminder["allowed_mentions"]["users"]} == {sim.bob.id, sim.cy.id}
    await vote(sim, sim.bob, 2)
    assert sim.table().game.interlude.stage == "voting"
    await sim.skip(301)
    await reaches(sim, None)
    assert len(reminders(sim)) == 1


async def test_a_campaign_is_found_weeks_later_and_failed_writing_is_tried_again(sim, script):
    await finish(sim, sim.ann)
    await sim.restart(down_for=30 * 86400)
    assert "Carry on a campaign…" not in menus(answer(await sim.type(sim.bob, "adventure start")))
    offered = answer(await sim.type(sim.ann, "adventure start"))
    assert menus(offered)["Carry on a campaign…"] == ["The Ferry, with Ann"]
    [[game]] = await sim.bot.tables.services.store.database.read("SELECT id FROM games")
    model, script.answer = script.answer, lambda body: Status(400)
    await sim.pick(sim.ann, "next", str(game), on=offered)
    await reaches(sim, "voting")
    assert "Odile seeks the party out" in words(sim.card())
    await vote(sim, sim.ann, 1)
    await reaches(sim, "failed")
    script.answer = model
    await sim.press(sim.ann, "write_on")
    await reaches(sim, None)
    await sim.restart(down_for=30 * 86400)
    await sim.press(sim.ann, "show", on=answer(await sim.type(sim.ann, "adventure start")))
    assert "The Dark Lamp" in words(sim.card())


async def test_forgetting_takes_a_players_hero_idea_and_vote_out_of_a_campaign(sim, script):
    await finish(sim, sim.ann, sim.bob)
    await sim.press(sim.ann, "next")
    await reaches(sim, "voting")
    await sim.fill(sim.bob, await sim.press(sim.bob, "hook_form"), premise="We rob the zeppelin")
    script.hold()
    await vote(sim, sim.ann, 4)
    await reaches(sim, "writing")
    await privacy.forget(sim.bot.tables, Person(id=sim.bob.id, name="Bob"), sim.bot.abandon)
    script.release()
    await reaches(sim, "voting")
    stored = str(await sim.bot.tables.services.store.database.read("SELECT body FROM games"))
    assert not [trace for trace in ("zeppelin", "Bob", str(sim.bob.id)) if trace in stored]
    assert "zeppelin" not in words(sim.card())


async def test_a_mature_campaign_stays_in_age_restricted_channels(sim):
    cellar = sim.guild.create_text_channel("cellar")
    await sim.env.settle()
    sim.bot.get_channel(cellar.id).nsfw = True
    await finish(sim, sim.ann, channel=cellar, rating="mature")
    [[game]] = await sim.bot.tables.services.store.database.read("SELECT id FROM games")
    refused = await sim.pick(sim.ann, "next", str(game), on=answer(await sim.type(sim.ann, "adventure start")))
    assert "age-restricted" in words(answer(refused))
    assert sim.table() is None


async def test_play_again_gives_everyone_the_hero_that_they_had(sim):
    sim.install("ferry", FERRY)
    await sim.type(sim.ann, "adventure start", scenario="ferry")
    own = FERRY.heroes[0].but(name="Zed")
    await sim.table().change(lambda game: game.with_seat(game.seats[0].but(hero=own)))
    await sim.press(sim.bob, "join")
    await sim.table().begin(Actor(sim.table().game.host))
    await sim.quiet()
    for player in (sim.ann, sim.bob):
        await sim.press(player, "vote", "2")
    assert [each.label for each in buttons(sim.card())][:2] == ["Next adventure", "Play Again"]
    await sim.press(sim.bob, "again")
    await sim.press(sim.ann, "join")
    assert sim.table().game.party == (FERRY.heroes[0], own)


@pytest.mark.parametrize("verb", ["pick_up", "next"])
async def test_a_host_fetches_back_a_game_that_a_stand_in_took_elsewhere(sim, verb):
    den = sim.guild.create_text_channel("den")
    await sim.env.settle()
    if verb == "next":
        await finish(sim, sim.ann, sim.bob)
    else:
        await sim.start(sim.ann, sim.bob)
        await sim.table().change(lambda game: lifecycle.close_down(game, "Shelved.", shelve=True))
        await sim.quiet()
    [[game]] = await sim.bot.tables.services.store.database.read("SELECT id FROM games")
    await sim.pick(sim.bob, verb, str(game), on=answer(await sim.type(sim.bob, "adventure start", channel=den)))
    taken = sim.table(den).game.id
    assert "no game on the shelf" in words(answer(await sim.type(sim.bob, "adventure resume", game=str(taken))))
    await sim.type(sim.ann, "adventure resume", game=str(taken))
    assert (sim.table().game.id, sim.table(den)) == (taken, None)
    assert "More" in [each.label for each in buttons(sim.card())]
    assert not [message for message in sim.messages(den) if buttons(message)]
