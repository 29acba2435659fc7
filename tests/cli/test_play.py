"""The real command, in its own process."""

import json
import os
import re
import subprocess
import sys

import pytest

from bot.library.parsing.scenario_file import dump
from tests import stories
from tests.library.files import CARD, png
from tests.scripted_server import Drop
from tests.stories import CLINIC, CRYPT, reply, sketcher
from tests.support.game_states import changed

MAIN = (sys.executable, "-c", "from bot.cli.main import main; main()")


def standing(report):
    """Without the ruling, which answers one line of input and is no part of the game's state."""
    return {name: value for name, value in report.items() if name != "ruling"}


@pytest.fixture
def hearthtale(tmp_path, script):
    (tmp_path / "clinic.json").write_text(dump(CLINIC), "utf-8")
    (tmp_path / "crypt.json").write_text(dump(CRYPT), "utf-8")

    def run(*arguments, typed="", **settings):
        settings = {"HEARTHTALE_SERVER_URL": script.url, "HEARTHTALE_DATA_DIR": str(tmp_path / "data")} | settings
        return subprocess.run(
            [*MAIN, *arguments],
            input=typed,
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env=os.environ | settings,
            timeout=200,
        )

    return run


@pytest.fixture
def play(hearthtale):
    def run(*arguments, **how):
        done = hearthtale("play", "--json", *arguments, **how)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run


def test_each_line_of_input_gets_one_object_and_the_game_resumes(play, script):
    script.replies.extend([reply("リンゴ 🐉 rings.", "trust: +5\nstress: 900"), reply("Second."), reply("Third.")])
    opening, first, second, undone, bad, hint = play("clinic.json", typed="\ufeff1\r\nWave at them\n/undo\n9\n/hint\n")
    assert [goal["done"] for goal in opening["goals"]] == [0]
    assert opening == {
        "turn": 0,
        "narration": CLINIC.opening,
        "meters": {"progress": 0, "peril": 0, "trust": 50, "stress": 10},
        "inventory": [],
        "location": None,
        "actions": ["Answer the phone", "Greet the first visitor"],
        "goals": opening["goals"],
        "people": [],
        "exits": [],
        "things": [],
        "characters": [],
        "events": [],
        "outcome": None,
    }
    assert (first["narration"], first["meters"], len(first["actions"])) == (
        "リンゴ 🐉 rings.",
        {"progress": 4, "peril": 2, "trust": 55, "stress": 100},
        4,
    )
    assert (second["turn"], undone) == (2, standing(first))
    assert bad == standing(first) | {"error": "There is no option 9."}
    assert "Hint" in hint["page"]
    resumed, third = play("clinic.json", "--resume", typed="/slow-down")
    assert (resumed, third["narration"]) == (standing(first), "Third.")


def test_a_failed_turn_changes_nothing_and_can_be_tried_again(play, script):
    script.replies.append(Drop("Half a scene. "))
    opening, failed, told = play("crypt.json", typed="2\n/retry\n")
    assert failed == opening | {"error": failed["error"]}
    assert told["turn"] == 1
    assert "Wade into the water" in script.requests[-1]["messages"][-1]["content"]


def test_trying_a_failed_turn_again_never_loses_a_correction(play, script):
    script.replies.append(Drop("Half a scene. "))
    *_, refused, told = play("crypt.json", typed="2\n/fix add harp\n/retry\n2\n")
    assert "Choose your action again" in refused["error"]
    assert (refused["turn"], told["turn"]) == (0, 1)
    assert "harp" in told["inventory"]


def test_a_failed_turn_that_was_told_and_undone_is_not_brought_back(play, script):
    script.replies.append(Drop("Half a scene. "))
    *_, last = play("crypt.json", typed="2\n/retry\n/undo\n/retry\n")
    assert (last["turn"], last["error"]) == (0, "The opening is the scenario's own, so it cannot be retold.")


def test_a_character_card_plays_and_resumes_without_being_imported_first(play, tmp_path):
    (tmp_path / "odile.png").write_bytes(png(chara=CARD | {"first_mes": "Which way?\n1. Row\n2. Swim"}))
    opening, first = play("odile.png", typed="1\n")
    assert opening["actions"] == ["Row", "Swim"]
    assert play("odile.png", "--resume") == [standing(first)]


def test_a_card_that_lists_no_options_takes_a_written_action(play, tmp_path):
    (tmp_path / "odile.png").write_bytes(png(chara=CARD))
    assert [shown["turn"] for shown in play("odile.png", typed="Pay her\n")] == [0, 1]


def test_leaving_a_terminal_says_how_to_come_back(tmp_path, script):
    ours, theirs = pytest.importorskip("pty").openpty()
    os.write(ours, b"/quit\n")
    settings = {"SERVER_URL": script.url, "DATA_DIR": str(tmp_path), "EMBEDDINGS": "false"}
    environment = os.environ | {f"HEARTHTALE_{k}": v for k, v in settings.items()} | {"UV_RUN_RECURSION_DEPTH": "1"}
    done = subprocess.run([*MAIN, "play", "first-day"], stdin=theirs, capture_output=True, env=environment, timeout=60)
    os.close(ours)
    os.close(theirs)
    assert b"uv run hearthtale play first-day --resume" in done.stderr


def test_a_seed_fixes_the_luck_and_the_game_ends(play):
    first, again = (play("crypt.json", "--seed", "3", typed="3\n" * 20) for _ in range(2))
    assert [report["meters"] for report in first] == [report["meters"] for report in again]
    assert (first[-1]["outcome"] in ("win", "loss"), first[-1]["actions"]) == (True, [])
    assert first[-1]["error"] == "This game is over."


def test_a_person_sees_prose_meters_and_odds_and_no_terminal_codes(hearthtale, script):
    script.replies.append(reply("A [bold]door[/bold] opens. \x1b[2J"))
    shown = hearthtale("play", "crypt.json", "--hero", "oswin", typed="1\n/journal\n/help\n").stdout
    assert all(text in shown for text in ("[bold]door[/bold]", "█", "rolled", "/undo", "Places"))
    assert re.search(r"Safe · \d+% · wits · good at wits \+3", shown)
    assert "\x1b" not in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["drowned-clown"], "drowned-crown"), (["gone.json"], "gone.json"), (["crypt.json", "--resume"], "no unfinished")],
)
def test_bad_arguments_get_a_message_and_no_traceback(hearthtale, arguments, message):
    done = hearthtale("play", *arguments)
    assert (done.returncode, message in done.stderr, "Traceback" in done.stderr) == (1, True, False)


def test_a_real_model_on_the_embedded_engine_obeys_the_grammar_whatever_the_names(play, small_model, tmp_path):
    awkward = changed(CRYPT, inventory=('a "quoted" \\ back|slash', "リンゴ 🐉"))
    (tmp_path / "awkward.json").write_text(dump(awkward), "utf-8")
    settings = {"HEARTHTALE_SERVER_URL": "", "HEARTHTALE_MODEL": str(small_model)}
    # So small a model sometimes tells no story at all, which says nothing about the grammar.
    for _ in range(4):
        _, *turns = play("awkward.json", "--seed", "1", "--reply", "brief", typed="1\n/continue\n", **settings)
        if not any("no story" in (turn.get("error") or "") for turn in turns):
            break
    assert [(turn["turn"], turn.get("error")) for turn in turns] == [(1, None), (2, None)]
    assert all(turn["narration"] and "[" not in turn["narration"] for turn in turns)


def test_a_card_takes_dice_and_a_hero_and_shows_its_aim(play, script, tmp_path):
    script.sketch = sketcher()
    (tmp_path / "mirela.json").write_text(dump(stories.CARD), "utf-8")
    opening, first = play("mirela.json", "--dice", "--hero", "Ilse", typed="1\n")
    assert (opening["aim"], opening["actions"][0]) == ("Bring her brother home", "Study the map")
    assert ("Ilse health" in first["meters"], first["ruling"]["risk"]) == (True, "safe")
