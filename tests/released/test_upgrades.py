"""A released step from one stored format to the next never changes. If a checksum fails, add a step instead."""

import ast
import gzip
import hashlib
import json
import shutil
import sys
from pathlib import Path

import pytest

from bot import old_formats
from bot.export.save_format import read_save
from bot.game.errors import Refused
from bot.old_formats import saves, scenario_1, story_1
from bot.store import database, upgrades

HERE = Path(__file__).parent


def checksum(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def stored_save(name):
    return json.loads(gzip.decompress((HERE / name).read_bytes()))


def imports_of(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield "." * node.level + (node.module or "")


def test_upgrades_import_only_each_other_and_the_standard_library():
    files = [*Path(old_formats.__file__).parent.rglob("*.py"), Path(upgrades.__file__)]
    imported = {name for file in files for name in imports_of(file) if not name.startswith("bot.old_formats")}
    assert {name.partition(".")[0] for name in imported} <= sys.stdlib_module_names


@pytest.mark.parametrize(("release", "version", "expected"), [("0.1.0", 8, "db0b031846e7b4ac")])
async def test_a_database_is_migrated_as_it_always_was(release, version, expected, tmp_path, monkeypatch):
    scripts = database.migrations()[:version]
    monkeypatch.setattr(database, "migrations", lambda: scripts)
    opened = await database.Database.open(shutil.copyfile(HERE / release / "hearthtale.db", tmp_path / "copy.db"))
    tables = [await opened.read(f"SELECT body FROM {name} ORDER BY body") for name in ("scenarios", "games", "turns")]
    await opened.close()
    assert checksum(tables) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [("0.1.0/drowned-crown.save", "f022e815c66b2fa0"), ("0.1.0/first-day.save", "d522d0a3ca37500b")],
)
def test_a_save_takes_its_first_step_as_it_always_did(name, expected):
    save = stored_save(name)
    assert checksum(saves.STEPS[save["hearthtale_save"]](save)) == expected


@pytest.mark.parametrize(
    ("beats", "dice", "length", "done"),
    [
        (0, False, "medium", 4),
        (1, True, "short", 9),
        (1, True, "medium", 7),
        (2, False, "long", 4),
        (5, False, "medium", 3),
        (5, True, "medium", 6),
        (20, True, "long", 6),
        (20, False, "short", 0),
    ],
)
def test_a_beat_that_was_nearly_over_lacks_one_step(beats, dice, length, done):
    scenario = scenario_1.scenario({"dice": dice, "beats": [{"goal": "Go on", "location": "Here"}] * beats})
    state = {"beat": 0, "progress": 99.9 / max(1, beats)}
    turn = story_1.turn({"plan": {"state": state}, "state": state}, scenario, {"length": length})
    assert turn["state"]["steps"].get("1", 0) == done


@pytest.mark.parametrize("part", ["scenario", "settings", "turns"])
@pytest.mark.parametrize("value", [None, 7, "text", [[]], {"length": [], "beats": [{"goal": "Go on"}] * 21}])
def test_an_old_save_of_the_wrong_shape_is_refused_with_the_place(part, value):
    with pytest.raises(Refused, match=f"damaged at {part}"):
        read_save(json.dumps(stored_save("0.1.0/first-day.save") | {part: value}).encode())
