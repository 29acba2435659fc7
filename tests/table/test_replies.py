"""Replies of the kinds that capable models write, each served to a real table. The files are model-written."""

import json
from pathlib import Path

import pytest

from bot.game.course.course import Course
from bot.game.play import voting
from bot.game.rules import offers
from bot.library.parsing.scenario_file import read_scenario
from bot.narrator import plan_text
from bot.table.moves import Moves
from tests.scripted_server import Finish
from tests.support.game_states import at_the_opening, labelled
from tests.support.gbnf import admits
from tests.support.table_fixture import ANN, prompt_of

FILES = Path(__file__).parent / "replies"
TOLL = read_scenario((FILES / "toll.json").read_bytes())
PASSAGES, OPTIONS = json.loads((FILES / "grammar-forbidden.json").read_bytes()).values()
OFFERED = ["Climb the rail", "Question the keeper", "Search the hut", "Wade the ford"]


def reply_in(name):
    return (FILES / f"{name}.txt").read_text("utf-8")


@pytest.fixture
def after(table_fixture, script):
    async def play(*replies):
        table_fixture.services.trust_model = True
        table = await table_fixture.start(TOLL)
        script.replies += replies
        await Moves(table, ANN).vote("1")
        await table_fixture.told(table)
        return table

    return play


@pytest.mark.parametrize(
    ("name", "carried"),
    [
        ("gain", ["four coins", "storm lantern", "pistol", "brass key"]),
        ("gain-handed", ["four coins", "storm lantern", "pistol", "gloves"]),
        ("comma-item", ["four coins", "storm lantern", "pistol", "cloak (black, torn)"]),
        ("loss", ["four coins", "storm lantern"]),
        ("pay", ["storm lantern", "pistol"]),
        ("one-coin", ["three coins", "storm lantern", "pistol"]),
    ],
)
async def test_an_item_changes_hands_as_it_was_told(after, name, carried):
    table = await after(reply_in(name))
    assert labelled(table.turn.state.held(table.game.party)) == carried


@pytest.mark.parametrize(("name", "trust"), [("status-line", 50), ("sign", 45), ("list", 45)])
async def test_a_scene_with_a_line_like_a_block_is_shown_whole(after, name, trust):
    table = await after(reply_in(name))
    assert table.turn.narration == reply_in(name).partition("\n[STATS]")[0]
    assert table.turn.state.meters == {"trust": trust}
    assert [option.text for option in table.game.ballot.options] == OFFERED


@pytest.mark.parametrize(
    ("name", "story"),
    [
        ("think-unopened", "The keeper smiles at you and lifts the bar."),
        ("think-thought", "The keeper smiles at you and lifts the bar."),
        ("tracker", "The keeper frowns at you and lifts the bar."),
        ("tags", '"Two pence," she says to you. The lamp flares.'),
    ],
)
async def test_only_the_story_is_shown(after, name, story):
    assert (await after(reply_in(name))).turn.narration == story


async def test_a_refusal_is_asked_for_again_and_never_kept(after, table_fixture, script):
    script.check = lambda body: "assistant refusal" if "sorry" in body["messages"][-1]["content"] else "fiction"
    table = await after(reply_in("refusal"), "[ACTIONS]", reply_in("gain"))
    first, _, second = script.requests
    assert first["messages"] == second["messages"] and table.turn.narration.startswith("You find a brass key")
    assert "I'm sorry" not in prompt_of(await table_fixture.play(table))


async def test_a_reply_cut_off_inside_a_speech_ends_at_its_last_whole_sentence(after):
    assert (await after(Finish(reply_in("cut-apostrophe"), "length"))).turn.narration == "The keeper waits for you."


@pytest.mark.parametrize("passage", PASSAGES.values(), ids=PASSAGES)
async def test_any_prose_and_options_are_admitted_and_kept(after, script, passage):
    game, opening = at_the_opening(ANN.person, scenario=TOLL, seed="7", length="endless")
    plan = voting.plan_for(game, TOLL, opening, game.ballot.options[0])
    leads = plan_text.leads(offers.after(Course(TOLL, game.settings), plan).to_write)
    lines = (f"{lead} {text}" for lead, text in zip(leads, OPTIONS[:4], strict=True))
    blocks = "\n".join(["[STATS]", "[ACTIONS]", *lines])
    script.answer = lambda body: blocks if "grammar" in body else passage
    table = await after()
    *_, scene, request = script.requests
    assert "grammar" not in scene and admits(request["grammar"], blocks)
    assert table.turn.narration.split() == passage.split()
    assert [option.text for option in table.game.ballot.options] == [text[0].upper() + text[1:] for text in OPTIONS[:4]]
