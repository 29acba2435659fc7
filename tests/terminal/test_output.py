"""What every command prints: nothing that a terminal would obey, and nothing that an encoding can stop."""

import json
import os
import re
import subprocess
import sys

import pytest

from bot.library.parsing.scenario_file import dump, read_scenario
from tests.stories import CRYPT

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
SLY = CRYPT.but(title="Crypt\x9b2J\x7f", description="Deep\x9d0;owned\x9c", opening="Dark\x1b[2J.")
SLY = SLY.but(heroes=(SLY.heroes[0].but(name="Hed\x9bda"),))


@pytest.fixture
def run(tmp_path, script):
    (tmp_path / "scenarios").mkdir()
    (tmp_path / "scenarios" / "sly.json").write_text(dump(SLY), "utf-8")
    (tmp_path / "scenarios" / "cave.json").write_text(dump(CRYPT.but(title="洞窟")), "utf-8")

    def run(*arguments, typed="", **settings):
        own = {name: value for name, value in os.environ.items() if not name.startswith(("HEARTHTALE_", "DISCORD_"))}
        own |= {"HEARTHTALE_SERVER_URL": script.url, "HEARTHTALE_DATA_DIR": str(tmp_path)}
        command = [sys.executable, "-c", "from bot.cli.main import main; main()", *arguments]
        done = subprocess.run(
            command, input=typed.encode(), capture_output=True, cwd=tmp_path, env=own | settings, timeout=200
        )
        assert b"Traceback" not in done.stderr, done.stderr
        return (done.stdout + done.stderr).decode().replace("\r\n", "\n")

    return run


@pytest.mark.parametrize(
    ("command", "shown"), [("play cave", "█"), ("doctor", "洞窟 on koboldcpp"), ("play 洞洞洞", '"洞洞洞"')]
)
def test_piped_output_is_utf_8_whatever_the_code_page(run, script, command, shown):
    script.model = "洞窟"
    assert shown in run(*command.split(), typed="1\n", PYTHONIOENCODING="cp1252")


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("scenario list", "Deep"),
        ("scenario check scenarios/sly.json", "is a valid scenario"),
        ("play sly --hero nobody", "The heroes of Crypt"),
        ("play sly --resume", "no unfinished game of Crypt"),
        ("doctor", "on koboldcpp"),
    ],
)
def test_no_control_character_from_a_file_or_a_server_is_printed(run, script, command, shown):
    script.model = "model\x9b2J\x07"
    printed = run(*command.split())
    assert (shown in printed, CONTROL.findall(printed)) == (True, [])


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such names.")
def test_no_control_character_from_a_files_name_is_printed(run, tmp_path):
    (tmp_path / "scenarios" / "broken\x1b]0;x\x07.json").write_text("{")
    (tmp_path / "scenarios" / "good\x1b]0;x\x07\udcff.json").write_text(dump(CRYPT), "utf-8")
    printed = run("scenario", "list") + run("scenario", "check", "scenarios/broken\x1b]0;x\x07.json")
    assert (printed.count("broken"), "good" in printed, CONTROL.findall(printed)) == (2, True, [])


def test_an_imported_scenario_keeps_its_control_characters_as_escapes(run):
    printed = run("scenario", "import", "scenarios/sly.json")
    assert CONTROL.findall(printed) == []
    assert read_scenario(json.dumps(json.loads(printed)).encode()) == SLY
