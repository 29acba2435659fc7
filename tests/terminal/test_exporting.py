import json
import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from bot.cli.scenario import app
from bot.library.parsing.scenario_file import dump, read_scenario
from tests.library.outline import filling_in
from tests.stories import CRYPT


@pytest.fixture(autouse=True)
def _home(tmp_path, monkeypatch, script):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HEARTHTALE_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("HEARTHTALE_SERVER_URL", script.url)


def play(file, typed, data):
    command = [sys.executable, "-c", "from bot.cli.main import main; main()", "play", "--json", file]
    settings = os.environ | {"HEARTHTALE_DATA_DIR": data}
    done = subprocess.run(command, input=typed, capture_output=True, encoding="utf-8", env=settings, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_story_is_exported_without_overwriting_and_played_on_elsewhere(tmp_path):
    (tmp_path / "crypt.json").write_text(dump(CRYPT), "utf-8")
    names = ["my tale.html", "tale.md", "tale.save", "tale.json", "crypt.json", "none/tale.md", "tale.pdf"]
    _, turn, *exports = play("crypt.json", "1\n" + "".join(f'/export "{name}"\n' for name in names), "here")

    errors = [export.get("error") for export in exports]
    assert errors[:4] == [None] * 4
    assert [why in error for why, error in zip(["exists", "Cannot write", ".html"], errors[4:], strict=True)] == [
        True
    ] * 3
    assert read_scenario((tmp_path / "crypt.json").read_bytes()) == CRYPT
    assert all(turn["narration"] in (tmp_path / name).read_text("utf-8") for name in ("my tale.html", "tale.json"))
    resumed, later = play("tale.save", "1\n", "there")
    del turn["ruling"]
    assert (resumed, later["turn"]) == (turn | {"page": resumed["page"]}, 2)


def test_a_created_scenario_goes_to_standard_output_and_is_listed_once_in_the_folder(tmp_path, script):
    script.answer = filling_in()
    created = CliRunner().invoke(app, ["create", "A lighthouse", "--rating", "family"], catch_exceptions=False)
    assert read_scenario(created.stdout_bytes).rating == "family"
    assert "Gathering the heroes" in created.stderr

    (tmp_path / "data/scenarios").mkdir()
    (tmp_path / "data/scenarios/lamp.json").write_bytes(created.stdout_bytes)
    assert "lamp             The Dark Lamp. A ghost fleet" in CliRunner().invoke(app, ["list"]).stdout
