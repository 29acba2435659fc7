"""Goals and rulings in the terminal, under the names that scripts rely on."""

import pytest

from bot.library.parsing.scenario_file import dump
from tests.cli.test_play import hearthtale, play
from tests.stories import HEIST

__all__ = ["hearthtale", "play"]

RULINGS = {
    "I offer him the meat pie": "For: Get past the porter | safe | charm | meat pie, gone",
    "I lever the grate with my crowbar": "For: Get in by the drain | bold | might | crowbar, kept",
    "I swim in": "For: Get in by the drain | risky | grace",
    "I take a nap": "For: none | sure",
    "I eat the moon": "Means: impossible powers",
}
LEVER = {"goal": "Get in by the drain", "risk": "bold", "skill": "might", "uses": "crowbar"}
IMPOSSIBLE = {"goal": None, "risk": "impossible", "skill": None, "uses": None}


@pytest.fixture(autouse=True)
def heist(tmp_path, script):
    (tmp_path / "heist.json").write_text(dump(HEIST), "utf-8")
    script.rule = lambda body: next(r for action, r in RULINGS.items() if action in body["messages"][-1]["content"])


@pytest.fixture
def typing(play):
    return lambda *lines: play("heist.json", "--seed", "1", typed="\n".join(lines))


def without(report, *names):
    return {name: value for name, value in report.items() if name not in names}


def test_odds_shows_the_ruling_without_taking_the_action_and_the_action_gets_the_same(typing, script):
    action = "I lever the grate with my crowbar"
    opening, odds, listed, empty, taken = typing(f"/odds {action}", "/odds 3", "/odds", action)
    assert "ruling" not in opening
    assert (odds["ruling"], without(odds, "ruling", "page")) == (LEVER, opening)
    assert listed["ruling"] == {"goal": "Learn who came last", "risk": "safe", "skill": "wits", "uses": None}
    assert (without(empty, "error"), bool(empty["error"])) == (opening, True)
    assert (taken["turn"], taken["ruling"], len(script.rulings)) == (1, LEVER, 1)


def test_goals_are_those_that_are_open_and_only_a_useful_action_moves_them(typing):
    opening, nap, _, _, pie = typing("I take a nap", "/undo", "/odds 1", "I offer him the meat pie")
    assert [goal["text"] for goal in opening["goals"]] == [goal.text for goal in HEIST.scenes[0].goals]
    assert opening["goals"][2] == {
        "text": "Learn who came last",
        "done": 0,
        "steps": 1,
        "obstacle": "Learn who came last",
    }
    assert (nap["turn"], nap["goals"]) == (1, opening["goals"])
    assert nap["ruling"] == {"goal": None, "risk": "sure", "skill": None, "uses": None}
    assert pie["ruling"] == {"goal": "Get past the porter", "risk": "sure", "skill": None, "uses": "meat pie"}
    assert [goal["text"] for goal in pie["goals"]] == ["Get past the dog"]
    assert "meat pie" not in pie["inventory"] and "brass key" in pie["inventory"]


def test_an_impossible_action_takes_no_turn_and_can_be_reworded(typing):
    opening, odds, moon, reworded = typing("/odds I eat the moon", "I eat the moon", "I take a nap")
    assert odds["ruling"] == moon["ruling"] == IMPOSSIBLE
    assert without(moon, "ruling", "page") == opening
    assert reworded["turn"] == 1


def test_an_impossible_action_is_refused_when_it_is_typed_again(typing):
    _, moon, again = typing("I eat the moon", "I eat the moon")
    assert "impossible" in again["error"] and without(again, "error") == without(moon, "ruling", "page")


def test_overrule_lets_an_impossible_action_be_taken(typing):
    *_, moon, overruled, taken = typing("/settings length long", "I eat the moon", "/overrule 5 sure 2", "5")
    assert "/overrule 5" in str(moon["page"])
    assert (overruled["turn"], overruled["actions"][4]) == (0, "I eat the moon")
    assert taken["ruling"] == {"goal": "Get in by the drain", "risk": "sure", "skill": None, "uses": None}
    assert [goal["done"] for goal in taken["goals"]] == [0, 1, 0]


def test_overrule_aims_an_impossible_action_at_the_first_goal_unless_another_is_given(typing):
    *_, odds = typing("I eat the moon", "/overrule 5 bold", "/odds 5")
    assert (odds["ruling"]["goal"], odds["ruling"]["risk"]) == ("Get past the porter", "bold")


def test_overrule_keeps_an_options_goal_unless_another_is_given(typing):
    *_, kept, _, none = typing("/overrule 4 safe", "/odds 4", "/overrule 4 safe 0", "/odds 4")
    assert kept["ruling"] == {"goal": "Get in by the drain", "risk": "safe", "skill": "grace", "uses": None}
    assert none["ruling"]["goal"] is None


def test_a_bad_overruling_is_refused_and_changes_nothing(typing):
    bad = ["", "9 bold", "1", "1 easy", "1 bold 4", "one bold"]
    opening, before, *refused, after = typing("/odds 1", *(f"/overrule {each}" for each in bad), "/odds 1")
    assert all(report["error"] and without(report, "error") == opening for report in refused)
    assert (len(refused), after) == (len(bad), before)


def test_each_action_keeps_its_number_when_an_earlier_one_is_ruled_impossible(typing, script):
    _, overruled, _ = typing("/overrule 1 impossible", "2")
    assert overruled["actions"][1] in script.requests[-1]["messages"][-1]["content"]


def test_an_action_is_ruled_on_after_strikes_have_paused_the_game(typing):
    *before, moon, nap = typing("I take a nap", *["/strike"] * 4, "I eat the moon", "I take a nap")
    assert [report.get("error") for report in before] == [None] * 6
    assert (moon["turn"], moon["ruling"]) == (1, IMPOSSIBLE)
    assert (nap["turn"], nap["ruling"]["risk"]) == (2, "sure")


def test_with_the_server_down_an_action_is_not_ruled_on_and_nothing_is_lost(typing, script):
    def go_down(body):
        script.stop()
        return ""

    script.rule = go_down
    opening, odds, failed = typing("/odds I take a nap", "I take a nap")
    assert odds["ruling"] == failed["ruling"] == {"goal": None, "risk": "impossible", "skill": None, "uses": None}
    assert "send it again" in failed["page"]["Ruling"][0]
    assert without(failed, "page", "ruling") == opening


def test_a_person_sees_goals_rulings_clues_and_the_epilogue(hearthtale):
    # With time to spare, so that the party gets to the last scene.
    lines = ["/settings difficulty easy", "/odds I eat the moon", "/overrule 3 sure", "3", "I swim in", "/move-on"]
    lines += ["Name the curator", "1"]
    shown = hearthtale("play", "heist.json", "--seed", "1", typed="\n".join(lines)).stdout
    wanted = ("Get past the porter  0 of", "optional", "Impossible", "Done: Learn who came last", "Clue: ")
    assert [each for each in (*wanted, "It was the ", "1 other ending") if each not in shown] == []
