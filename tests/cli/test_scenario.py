import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner, Result

from bot.cli.scenario import app
from bot.library.parsing.jsonc import MAX_BYTES
from bot.library.parsing.scenario_file import read_scenario
from tests.library.files import CARD, LOREBOOK, SCENARIO, card, encode


@pytest.fixture(autouse=True)
def _files(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    files = {"cafe": SCENARIO, "typo": SCENARIO | {"dise": True}, "card": card(character_book=LOREBOOK), "bare": CARD}
    for stem, value in files.items():
        Path(f"{stem}.json").write_bytes(encode(value))
    with Path("huge.json").open("wb") as huge:
        huge.truncate(MAX_BYTES + 1)


def run(command: str) -> Result:
    return CliRunner().invoke(app, command.split(), catch_exceptions=False)


def test_check_accepts_a_valid_file() -> None:
    result = run("check cafe.json")
    assert (result.exit_code, result.stdout) == (0, '"Café Noir" is a valid scenario.\n')


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("check typo.json", 'Did you mean "dice"?'),
        ("check card.json", "scenario import"),
        ("check none.json", "none.json: The file cannot be read"),
        ("import .", "cannot be read"),
        ("import huge.json", "too large"),
        ("import card.json --into typo.json", "typo.json: The scenario has a fault"),
        ("import bare.json --into cafe.json", "no lore"),
    ],
)
def test_a_refusal_goes_to_standard_error(command: str, message: str) -> None:
    result = run(command)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


def test_import_keeps_its_notes_out_of_the_scenario() -> None:
    result = run("import card.json")
    assert read_scenario(result.stdout_bytes).title == "Odile"
    assert "Traveller" in result.stderr


def test_import_into_prints_the_scenario_with_the_lore_and_leaves_its_file_alone() -> None:
    result = run("import card.json --into cafe.json")
    scenario = read_scenario(result.stdout_bytes)
    assert (scenario.title, len(scenario.lore)) == ("Café Noir", 2)
    assert "Only the file's lore" in result.stderr
    assert Path("cafe.json").read_bytes() == encode(SCENARIO)


def test_import_writes_utf_8_whatever_the_locale() -> None:
    command = [sys.executable, "-c", "from bot.cli.scenario import app; app()", "import", "cafe.json"]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True)
    assert "Café".encode() in done.stdout


def test_schema_allows_the_key_that_points_to_it() -> None:
    assert "$schema" in json.loads(run("schema").stdout)["properties"]
