"""A story with no plot finds its own, through the model."""

import json

import pytest

from bot.export import save_load
from bot.export.save_format import read_save, write_save
from bot.game.course.course import first_state
from bot.game.errors import Refused
from bot.game.rules.improvising import Need
from bot.game.scenario import PLAIN_CHOICES
from bot.game.settings import Settings
from bot.narrator import next_scene
from bot.table.facades.views import Views
from bot.table.moves import Moves
from tests.conftest import eventually
from tests.scripted_server import Status
from tests.stories import CARD, CLINIC, HEIST, is_summary, sketcher
from tests.support.saved_games import ANN, BOB, ZOE, begin, gather, play, tables_at
from tests.support.table_fixture import prompt_of

pytestmark = pytest.mark.usefixtures("no_errors_logged")
AIM = "Bring her brother home"


@pytest.fixture
async def tables(tmp_path, script):
    script.sketch = sketcher()
    async with tables_at(tmp_path / "db", script.url) as tables:
        yield tables


def goals(table):
    return [goal.text for goal in Views(table).latest_turn().goals]


async def play_for(table, turns):
    for _ in range(turns):
        await play(table)


async def test_a_card_is_a_group_game_that_is_won_by_its_aim(tables, script):
    table = await begin(tables, CARD, "short")
    view = Views(table).latest_turn()
    assert (view.aim, goals(table)) == (AIM, ["Clear rockfall 1", "Free the pit pony"])
    assert [option.text for option in view.options][:2] == ["Study the map", "Ask Mirela who went with him"]
    await play_for(table, 2)
    assert (goals(table)[0], table.turn.state.location) == ("Clear rockfall 2", "Shaft 2")
    arrival = next(prompt_of(body) for body in reversed(script.requests) if not is_summary(body))
    assert all(text in arrival for text in ("arrive at: Shaft 2", "blocks shaft 2", "Miner 2 (who saw", "Kai", "Sasha"))
    # It extends the prompt of the story so far.
    assert "Scene 1." in prompt_of(script.sketches[1])
    await play_for(table, 9)
    assert (table.turn.plan.ending.outcome, table.turn.plan.achieved, len(script.sketches)) == ("win", (AIM,), 5)
    assert not any(name in str([script.requests, script.sketches]) for name in ("Annika", "Bobbo"))


async def test_the_authors_choices_stay(tables, script):
    table = await begin(tables, CLINIC)
    assert table.turn.choices == CLINIC.choices
    assert "Careful action" not in prompt_of(script.sketches[0])


async def test_a_scene_survives_a_retelling_an_undo_a_save_and_a_restart(tmp_path, script):
    script.sketch = sketcher()
    async with tables_at(tmp_path / "db", script.url) as tables:
        table = await begin(tables, CARD)
        await play_for(table, 3)
        await table.undo(ANN)
        await Moves(table, ANN).retry()
        await table.until(lambda game: not game.telling)
        loaded = await save_load.load(tables, read_save(write_save(await gather(table))), ZOE)
        assert goals(loaded) == goals(table) == ["Clear rockfall 2", "Free the pit pony"]
        assert [hero.name for hero in loaded.game.party] == ["Kai"]
    async with tables_at(tmp_path / "db", script.url) as tables:
        await tables.reopen()
        table = tables.by_id[table.game.id]
        assert (goals(table)[0], table.turn.state.aim, len(script.sketches)) == ("Clear rockfall 2", AIM, 2)
        await table.undo(ANN)
        assert goals(table)[0] == "Clear rockfall 1"


@pytest.mark.parametrize("edit", [{"onward": 7}, {"onward": None, "finale": True}, {"sketch": {"goal": "x" * 201}}])
async def test_a_save_with_an_impossible_detour_is_refused(tables, edit):
    save = json.loads(write_save(await gather(await begin(tables, CARD))))
    save["turns"][0]["state"]["detour"] |= edit
    with pytest.raises(Refused, match="detour"):
        read_save(json.dumps(save).encode())


@pytest.mark.parametrize("failure", [Status(400), "I would rather not."])
async def test_the_game_goes_on_when_the_model_fails_and_asks_again_later(tables, script, failure):
    script.sketch = lambda body: failure
    table = await begin(tables, CARD)
    assert (goals(table), table.turn.choices) == (["Find a way on"], PLAIN_CHOICES)
    script.sketch = sketcher()
    await play_for(table, 3)
    [goal, _] = Views(table).latest_turn().goals
    assert (goal.text, goal.done, table.turn.state.aim) == ("Clear rockfall 1", 1, AIM)


async def test_the_opening_and_the_next_scene_are_made_in_idle_time_and_the_draft_is_used(tables, script):
    tables.services.queue.idle_work = True
    table = await tables.open(CARD, ANN.person, Settings())
    await eventually(lambda: script.sketches)
    await table.begin(ANN)
    await play(table)

    def arrivals():
        return sum("arrive at: Shaft 2" in body["messages"][-1]["content"] for body in script.requests)

    def drafted():
        return [d for d in table.turn_writer._drafts._by_option.values() if d.writing and d.writing.story.done]

    await eventually(lambda: len(drafted()) >= 4 and arrivals())
    before = arrivals()
    await play(table)
    assert (table.turn.state.location, len(script.sketches)) == ("Shaft 2", 2)
    assert arrivals() == before > 0


async def test_a_detour_is_planned_without_the_authors_secrets(tables, script):
    table = await begin(tables, HEIST, "long")
    await Moves(table, ANN).overrule("1", "sure", 1)
    script.rule = lambda body: "For: Get in by the drain | risky | grace"
    await Moves(table, ANN).write_in("Swim")
    await play(table, f"w{ANN.person.id}")
    [asked] = map(prompt_of, script.sketches)
    assert ("on the way to: The cellar" in asked, "no supper" in asked, "Aim:" in asked) == (True, False, False)
    assert (table.turn.state.location, table.turn.state.scene) == ("Shaft 1", 0)


async def test_an_endless_games_state_does_not_grow_with_its_scenes(tables):
    table = await begin(tables, CARD, "endless")
    await play_for(table, 4)
    assert (goals(table)[0], Views(table).latest_turn().aim) == ("Clear rockfall 3", None)
    assert "rockfall 2" not in table.turn.state.model_dump_json()


async def test_dice_are_chosen_in_the_lobby_and_stay(tables):
    table = await tables.open(CARD, ANN.person, Settings())
    await Moves(table, ANN).configure(dice="on")
    await table.begin(ANN)
    await play(table)
    assert table.turn.plan.outcomes
    assert (await tables.services.store.games.load(table.game.id))[1].dice
    with pytest.raises(Refused, match="in the lobby"):
        await Moves(table, ANN).configure(dice="off")
    await Moves(table, BOB).join()
    await play_for(table, 2)
    assert [hero.name for hero in table.turn.plan.party] == ["Kai", "Sasha"]


async def test_a_whole_plot_keeps_its_authors_rules(tables):
    table = await tables.open(HEIST, ANN.person, Settings())
    with pytest.raises(Refused, match="played with dice"):
        await Moves(table, ANN).configure(dice="off")


async def test_the_models_answers_are_asked_for_in_the_openings_language(tables, script):
    await begin(tables, CARD.but(opening="Mirela verriegelt die Tür. Ihr Bruder ist seit drei Tagen verschwunden."))
    assert "write the answers in the language of the opening scene" in prompt_of(script.sketches[0])


def test_a_careless_reply_gives_what_it_can():
    reply = f"Sure!\n**Place:** 古い坑道\nPerson: {'a long name ' * 5}\n- Main goal: open the gate."
    reply += "\nSide goal: Open the gate\nPrize: key"
    sketch = next_scene.read(reply, Need("next"), first_state(CARD, "1")).sketch
    assert sketch.model_dump(exclude_none=True) == {"place": "古い坑道", "goal": "Open the gate"}
