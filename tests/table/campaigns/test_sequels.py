"""What a sequel takes from the adventures before it."""

import json

import pytest

from bot.export import render, save_load
from bot.export.save_format import read_save, write_save
from bot.game.course import signatures
from bot.game.course.course import Course, first_state
from bot.game.errors import Refused
from bot.game.game import Game, Seat
from bot.game.play.campaign import advances, carrying
from bot.game.rules import resolution, rulings
from bot.game.settings import Settings
from bot.game.story.effect import Context
from bot.game.story.effects import Condition
from bot.game.story.items import Item
from bot.game.turn import Option, Ruling
from bot.narrator.chapters import Chapter
from bot.table.campaigns import CampaignMoves
from bot.table.facades.views import Views
from bot.table.moves import Moves
from tests.stories import CLINIC, CRYPT
from tests.support.table_fixture import ANN, BOB, prompt_of
from tests.table.campaigns.playing import first_adventure, sequel, take
from tests.table.campaigns.stories import FERRY

HEDDA = CRYPT.heroes[0]
COURSE = Course(CRYPT, Settings(length="short"))
START = first_state(CRYPT, "7")


async def test_a_defeat_has_a_sequel_with_a_scar_and_a_grudge(tables, script):
    first = await first_adventure(tables, win=False)
    script.requests.clear()
    table = await sequel(tables, first)
    asked = "\n".join(map(prompt_of, script.requests))
    assert "It ended in defeat: Drowned." in asked
    assert "Left open: Get aboard" in asked
    assert "HIDDEN" not in asked + table.scenario.model_dump_json()
    assert any(line.endswith("from falling in The Ferry") for line in Views(table).sheet(ANN).page["Hedda, Rower"])
    assert table.turn.state.character("Odile").regard == -2
    assert "Odile has not forgiven" in table.scenario.scenes[-1].setbacks[-1].text
    await Moves(table, ANN).odds("Wave to her")
    assert "Odile (A ferrywoman; hostile to the party)" in prompt_of(script.rulings[-1])
    await take(table)
    with pytest.raises(Refused, match="no advance to choose"):
        await CampaignMoves(Moves(table, ANN)).advance("tough")


async def test_the_writer_is_told_how_things_stood_after_the_finale(tables, script):
    first = await first_adventure(tables)
    early = Chapter(first=1, last=1, text="So.", so_far="They have yet to land.", threads=("Reach the far bank",))
    await tables.services.store.memories.keep_chapter(first.game.id, early)
    script.requests.clear()
    await sequel(tables, first)
    asked = [prompt for prompt in map(prompt_of, script.requests) if "The last adventure" in prompt]
    assert not [stale for stale in ("yet to land", "Reach the far bank", "Odile waits") if stale in str(asked)]
    assert all("Done, and now past: Get aboard; Land" in prompt for prompt in asked[:2])


async def test_a_story_without_heroes_or_items_has_a_sequel_with_both(tables):
    plain = FERRY.scenes[0].but(people=(), goals=tuple(goal.but(reward=()) for goal in FERRY.scenes[0].goals))
    scenario = FERRY.but(heroes=(), inventory=(), scenes=(plain, FERRY.scenes[1]))
    table = await sequel(tables, await first_adventure(tables, scenario=scenario))
    assert table.game.party[0].name == "Bruna"
    assert table.turn.state.inventory == (table.scenario.scenes[1].goals[0].ways[0].uses,)


async def test_a_card_that_was_given_heroes_has_a_sequel_with_them(tables):
    table = await tables.open(CLINIC, ANN.person, Settings(length="short"), seed="7")
    await Moves(table, BOB).join()
    await table.begin(ANN)
    while not table.game.over:
        await take(table)
    following = await sequel(tables, table, BOB)
    await take(following)
    assert [hero.name for hero in following.game.party] == [hero.name for hero in table.game.party] != []


async def test_a_campaign_is_one_book_and_one_save_that_is_checked_throughout(tables, table_fixture):
    table = await sequel(tables, await first_adventure(tables, BOB))
    save = await save_load.snapshot(table, table.game, table.scenario, ANN)
    for kind in ("book", "markdown"):
        book = render.export(save, kind).decode()
        assert book.index("under the willow") < book.index("Rain hammers")
    data = write_save(save)
    assert b"Bob" not in data

    edited = json.loads(data)
    edited["campaign"]["earlier"] = [table.game.id]
    edited["earlier"][0]["settings"]["told_mature"] = True
    loaded = await save_load.load(tables, read_save(json.dumps(edited).encode()), ANN)
    assert table.game.id not in loaded.game.campaign.earlier
    assert loaded.game.settings.told_mature
    assert "under the willow" in await table_fixture.asked(loaded, "Where is the tin whistle?")
    await Moves(loaded, BOB).join()
    assert [(hero.name, hero.advances) for hero in loaded.game.party] == [
        ("Hedda", ("signature",)),
        ("Oswin", ("signature",)),
    ]

    edited["earlier"][0]["turns"][1]["state"]["scene"] = 9
    with pytest.raises(Refused, match=r"damaged at earlier\[0\].turns\[1\].state.scene"):
        read_save(json.dumps(edited).encode())


async def test_prompts_and_states_stop_growing_and_the_first_adventure_stays_in_reach(tables, table_fixture, script):
    table, sizes = await first_adventure(tables), []
    for _ in range(9):
        table = await sequel(tables, table)
        script.requests.clear()
        await take(table)
        prompt = max(len(prompt_of(body)) for body in script.requests)
        sizes.append((prompt, len(table.turn.model_dump_json()), len(table.game.model_dump_json())))
        if table.game.campaign.number < 10:
            await Moves(table, ANN).stop(shelve=False)
    assert all(last <= 1.15 * first for first, last in zip(sizes[0], sizes[-1], strict=True)), sizes
    assert "under the willow" in await table_fixture.asked(table, "Where is the tin whistle?")
    script.requests.clear()
    await table_fixture.play(table, "Ask Odile about the tin whistle")
    assert '"The Ferry") ' in "\n".join(map(prompt_of, script.requests))


def test_what_is_held_is_carried_as_far_as_there_is_room():
    game = Game(host=ANN.person, seed="", settings=Settings(), seats=(Seat(player=ANN.person, hero=HEDDA),))
    held, pack = (tuple(Item(name=f"{name} {n}") for n in range(most)) for name, most in (("ring", 10), ("gem", 15)))
    carried = carrying.carried(game, CRYPT, START.but(belongings={"Hedda": held}, inventory=pack), ())
    [own] = Game.model_validate_json(game.but(roster=carried.roster).model_dump_json()).roster
    assert START.belongings_of(own.hero) == (*held, pack[2], pack[1])
    assert (carried.pack, carried.left_behind) == (pack[3:], pack[:1])


def odds(hero, skill, state=START):
    return rulings.odds(COURSE, Option(id="1", text="Try", ruling=Ruling(risk="bold", skill=skill)), hero, state)


def test_each_advance_changes_the_rules():
    def with_(advance):
        return HEDDA.with_career(advances=(advance,))

    def harm(hero):
        pick = resolution.Pick(Option(id="1", text="Leap", ruling=Ruling(risk="bold", skill="might")), hero)
        return sum(resolution.resolve(COURSE, START.but(luck=str(n)), [pick], (hero,)).acts[0].harm for n in range(20))

    assert odds(with_("wits"), "wits") == odds(HEDDA, "wits") + 10
    assert signatures.uses_left(COURSE, START, with_("signature")) == signatures.uses_left(COURSE, START, HEDDA) + 1
    assert 0 == harm(with_("tough")) < harm(HEDDA)
    wounded = START.but(health={"Hedda": 9})
    assert odds(HEDDA, "might", wounded) < odds(HEDDA, "might") < odds(with_("hardy"), "might", wounded)
    assert Condition(condition="shaken").apply(START, Context([with_("steady")], "Hedda")) is None


def test_no_number_of_adventures_betters_a_heros_best_odds():
    hero = HEDDA
    for _ in range(30):
        hero = advances.with_default(hero)
    assert len(hero.advances) == 10
    assert max(odds(hero, skill) for skill in ("might", "grace", "wits", "charm")) == odds(HEDDA, "might") < 100
