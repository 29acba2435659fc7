"""The sheet, free moves, talk and corrections in the terminal."""

import pytest

from bot.library.parsing.scenario_file import dump
from tests.cli.test_play import hearthtale, play
from tests.scripted_server import Status
from tests.support.market import AIMS, ANSWER, MARKET, PIRATE
from tests.terminal.test_rulings import without

__all__ = ["hearthtale", "play"]


@pytest.fixture
def typing(tmp_path, play):
    (tmp_path / "market.json").write_text(dump(MARKET), "utf-8")
    return lambda *lines, how=("--hero", "Hedda"): play("market.json", *how, typed="\n".join(lines))


def test_free_moves_and_talk_take_no_turn_and_are_kept(typing, script):
    script.replies.append(f"{ANSWER} [pleased]")
    lines = ["/sheet", "/fix add red lamp", "/fix remove crowbar", "/talk Pym: Have you eaten?", "/signature"]
    lines += ["/spend 2 pennies on tea", "/give meat pie to Hedda", "/fix health 50", "/use tonic", "/sheet"]
    opening, sheet, added, removed, talked, signature, spent, _, _, used, last = reports = typing(*lines)
    assert [(each["turn"], each.get("error")) for each in reports] == [(0, None)] * len(reports)
    assert sheet["page"]["Your secret aim"] == [AIMS["Hedda"]] and opening["people"] == ["Mr Pym"]
    assert set(added["inventory"]) - set(opening["inventory"]) == {"red lamp"}
    assert set(added["inventory"]) - set(removed["inventory"]) == {"crowbar"}
    assert talked["page"]["Mr Pym"][0] == ANSWER and talked["characters"][0]["regard"] == "friendly"
    assert without(talked, "page") | {"characters": []} == without(removed, "page") | {"characters": []}
    assert signature["page"] == {"Done": ["Hedda used Stand in the way."]}
    assert "7 pennies" in spent["inventory"] and "tea" in str(spent["page"])
    assert used["meters"]["Hedda health"] == 80 and "tonic" not in used["inventory"]
    assert "meat pie" in str(last["page"]["Hedda, Rower"]) and "(1 left)" in str(last["page"])
    resumed, *_, ended = typing("/fix scene 4", "/fix goal 1 done", how=["--resume"])
    assert without(resumed, "page") == without(last, "page")
    assert ANSWER in str(script.requests[1])
    assert ended["outcome"] and f"✗ Hedda's secret aim: {AIMS['Hedda']}" in ended["events"]


def test_each_correction_is_undone_and_bad_input_changes_nothing(typing, script):
    fixes = ["add 2 figs to hedda", "remove 3 pennies", "health Hedda 40", "condition caked in mud"]
    fixes += ["condition Hedda half drowned", "person Old Nan: A cleaner.", "regard Old Nan friendly", "gone Mr Pym"]
    fixes += ["goal 2 1", "place The yard", "note He is about to faint."]
    bad = ["/fix luck", "/fix add", "/fix remove moon", "/fix health lots", "/fix goal 9 1", "/fix scene 0", "/talk"]
    bad += ["/talk Pym:", "/talk King: Hail", "/give", "/give tonic to Obb", "/use", "/use tonic", "/spend 10 pennies"]
    bad += ["/assist"]
    opening, *reports = typing(*(f"/fix {each}" for each in fixes), *["/undo"] * len(fixes), *bad)
    fixed, undone, refused = reports[: len(fixes)], reports[len(fixes) : -len(bad)], reports[-len(bad) :]
    assert [each.get("error") for each in fixed + undone] == [None] * 2 * len(fixes)
    last, pages = fixed[-1], str([each["page"] for each in fixed])
    assert (last["people"], last["location"], last["goals"][1]["done"]) == (["Old Nan"], "The yard", 1)
    assert {"2 figs", "6 pennies"} <= set(last["inventory"]) and last["meters"]["Hedda health"] == 40
    assert "Hedda is caked in mud." in pages and "Hedda is half drowned." in pages and "faint" not in pages
    assert [without(each, "page") for each in undone] == [without(each, "page") for each in [*fixed[-2::-1], opening]]
    assert all(each["error"] and without(each, "error") == opening for each in refused)
    assert not script.requests


def test_a_command_that_is_half_typed_or_mistyped_says_how_to_write_it(typing):
    _, fix, use, slip, listed = typing("/fix", "/use", "/jornal", "/help")
    assert "/fix goal N STEPS" in fix["page"]["Corrections"]
    assert use["error"] == "Write it as /use ITEM [on HERO]."
    assert "Did you mean /journal?" in slip["error"]
    assert "/talk" in str(listed["page"]) and "/assist" not in str(listed["page"])


@pytest.mark.parametrize(("reply", "role"), [(PIRATE, "Retired pirate"), (Status(400), "Adventurer")])
def test_a_hero_is_described_in_a_sentence(typing, script, reply, role):
    script.replies.append(reply)
    opening, sheet = typing("/sheet", how=["--hero", "Moll: Sailed too far"])
    assert sheet["page"][f"Moll, {role}"][0] == "Sailed too far"
    assert ("brass spyglass" in opening["inventory"]) == (reply == PIRATE)


@pytest.mark.usefixtures("typing")
def test_a_person_sees_the_options_again_when_a_correction_changes_them(hearthtale):
    shown = hearthtale("play", "market.json", "--hero", "Hedda", typed="/fix add fig\n/fix remove crowbar").stdout
    assert "Corrected by You: The party has fig." in shown
    assert (shown.count("2. Force the door"), shown.count("crowbar +3")) == (2, 1)
