"""The host's corrections, made through their forms."""

import pytest

from bot.game.play import seating
from tests.support.discord_fixture import answer, buttons, has_control, words
from tests.support.market import MARKET

NOTE = "The porter is about to faint."


@pytest.fixture
async def sim(sim):
    sim.install("market", MARKET)
    await sim.start(sim.ann, sim.bob, scenario="market", length="short")
    return sim


async def fix(sim, kind, host=None, **answers):
    host = host or sim.ann
    return answer(await sim.fill(host, await sim.pick(host, "fix_form", kind, on=await sim.more(host)), **answers))


async def test_each_correction_shows_who_made_it_and_is_undone_after_a_restart(sim, script):
    corrections = [
        ("add", {"subject": "red lamp", "value": ["the party's pack"]}, "The party has red lamp."),
        ("add", {"subject": "2 figs", "value": ["Oswin"]}, "Oswin has 2 figs."),
        ("remove", {"subject": ["boat hook"]}, "Hedda no longer has boat hook."),
        ("health", {"subject": ["Oswin"], "value": "0"}, "Oswin's health is 0."),
        ("condition", {"subject": ["Hedda"], "value": "soaked"}, "Hedda is soaked."),
        ("person", {"subject": "Nan", "value": "A cleaner."}, "Nan is here: A cleaner."),
        ("regard", {"subject": ["Nan"], "value": ["friendly"]}, "Nan is friendly."),
        ("gone", {"subject": ["Mr Pym"]}, "Mr Pym is not here."),
        ("goal", {"subject": ["2"], "value": "1"}, "“Get in by the drain” is at 1 of"),
        ("place", {"subject": "The yard"}, "The party is at: The yard."),
    ]
    states = []
    for kind, answers, shown in corrections:
        states.append(sim.table().turn.state)
        await fix(sim, kind, **answers)
        assert f"Corrected by Ann: {shown}" in words(sim.card())
        assert sim.table().turn.state != states[-1]
    assert "Get Oswin back up" in words(sim.card()) and "The yard" in words(answer(await sim.press(sim.ann, "look")))
    await sim.restart()
    for _, _, shown in reversed(corrections):
        assert shown in words(sim.card())
        await sim.press(sim.ann, "unfix", on=await sim.more(sim.ann))
        assert shown not in words(sim.card()) and sim.table().turn.state == states.pop()
    assert "Ann undid a correction" in words(sim.card()) and not script.requests


@pytest.mark.parametrize(
    ("kind", "answers", "place"),
    [("goal", {"subject": ["1"], "value": "done"}, "The gallery"), ("scene", {"subject": "next"}, "The cellar")],
)
async def test_completing_a_goal_or_changing_the_scene_is_told_and_can_be_undone(sim, kind, answers, place):
    await fix(sim, kind, **answers)
    assert all(each in words(sim.card()) for each in ("The host rules: ", "from Ann", "Scene 1.", place))
    await sim.press(sim.ann, "undo", on=await sim.more(sim.ann))
    assert "Chat to the porter" in words(sim.card()) and sim.table().turn.state.scene == 0


async def test_undoing_a_correction_twice_takes_back_no_turn(sim):
    for player in (sim.ann, sim.bob):
        await sim.press(player, "vote", "1")
    await fix(sim, "place", subject="The yard")
    first, second = await sim.tools(sim.ann), await sim.tools(sim.ann)
    assert "Undo" not in [button.label for button in buttons(first)]
    await sim.press(sim.ann, "unfix", on=first)
    assert "no correction to undo" in words(answer(await sim.press(sim.ann, "unfix", on=second)))
    assert sim.table().turn.number == 1


async def test_a_private_note_reaches_one_prompt_and_no_message(sim, script):
    await fix(sim, "note", subject=NOTE)
    assert "Ann sent the narrator a private note" in words(sim.card())
    await sim.restart()
    for player in (sim.ann, sim.bob) * 2:
        await sim.press(player, "vote", "1")
    await sim.type(sim.bob, "journal")
    assert [NOTE in body["messages"][-1]["content"] for body in script.requests] == [True, False]
    assert not [request for request in sim.env.http_requests if "faint" in str(request.json)]
    assert "private note" in "".join(map(words, sim.messages()))


async def test_a_bad_correction_says_why_and_changes_nothing(sim):
    bad = [
        ("health", {"subject": ["Hedda"], "value": "lots"}, "from 0 to 100"),
        ("health", {"subject": ["Hedda"], "value": "100"}, "so already"),
        ("condition", {"subject": ["Hedda"], "value": "x" * 100}, "too long"),
        ("goal", {"subject": ["1"], "value": "999"}, "steps done"),
        ("scene", {"subject": "9"}, "from 1 to 4"),
    ]
    for kind, answers, why in bad:
        assert why in words(await fix(sim, kind, **answers))
    assert not sim.table().game.asides and sim.table().turn.number == 0


async def test_only_the_host_corrects_even_from_a_form_that_was_already_open(sim):
    assert not has_control(await sim.more(sim.bob), "tools")
    await fix(sim, "place", subject="The yard")
    panel = await sim.tools(sim.ann)
    form = await sim.pick(sim.ann, "fix_form", "place", on=await sim.more(sim.ann))
    await sim.table().change(lambda game: seating.leave_for_good(game, sim.ann.id))
    assert "host" in words(answer(await sim.fill(sim.ann, form, subject="The roof")))
    assert "host" in words(answer(await sim.press(sim.ann, "unfix", on=panel)))
    assert sim.table().turn.state.location == "The yard"
