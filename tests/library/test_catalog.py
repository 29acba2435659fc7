from importlib import resources
from pathlib import Path

import pytest

from bot.game.errors import Refused
from bot.library.catalog import Catalog, find, slug
from bot.library.parsing.scenario_file import dump, read_scenario
from tests.library.files import SCENARIO, encode

BUNDLED = sorted(file.name for file in resources.files("scenarios").iterdir() if file.name.endswith(".json"))
TITLES = {"cafe": "Café Noir", "tower": "The Tower", "tower-2": "The Tomb", "ryu": "竜の島"}
AMONG = {stem: read_scenario(encode(SCENARIO | {"title": title})) for stem, title in TITLES.items()}


@pytest.mark.parametrize("name", BUNDLED)
def test_every_bundled_scenario_is_valid_and_survives_export(name: str) -> None:
    scenario = read_scenario((resources.files("scenarios") / name).read_bytes())
    assert read_scenario(dump(scenario).encode()) == scenario


def test_the_hosts_folder_need_not_exist(tmp_path: Path) -> None:
    assert sorted(f"{stem}.json" for stem in Catalog(tmp_path / "none").scenarios()) == BUNDLED != []


def test_new_changed_and_removed_files_are_noticed(tmp_path: Path) -> None:
    catalog, file = Catalog(tmp_path), tmp_path / "mine.JSON"
    assert "mine" not in catalog.scenarios()
    file.write_bytes(encode(SCENARIO))
    assert catalog.scenarios()["mine"] is catalog.scenarios()["mine"]
    file.write_bytes(encode(SCENARIO | {"title": "Second"}))
    assert catalog.scenarios()["mine"].title == "Second"
    file.unlink()
    assert "mine" not in catalog.scenarios()


def test_a_hosts_file_replaces_a_bundled_one(tmp_path: Path) -> None:
    (tmp_path / BUNDLED[0]).write_bytes(encode(SCENARIO))
    assert Catalog(tmp_path).scenarios()[Path(BUNDLED[0]).stem].title == "Café Noir"


def test_a_broken_file_is_named_once_and_harms_no_other(tmp_path: Path, caplog: pytest.LogCaptureFixture) -> None:
    for name in ("bad.json", "._good.json", "notes.txt"):
        (tmp_path / name).write_text("{")
    (tmp_path / "folder.json").mkdir()
    (tmp_path / "good.json").write_bytes(encode(SCENARIO))
    catalog = Catalog(tmp_path)
    assert "good" in catalog.scenarios()
    assert list(catalog.broken()) == ["bad.json"]
    assert "ends too soon" in catalog.broken()["bad.json"]
    assert len(caplog.records) == 1
    (tmp_path / "bad.json").write_bytes(encode(SCENARIO))
    assert catalog.broken() == {}


@pytest.mark.parametrize(
    ("name", "stem"),
    [("TOWER", "tower"), ("cafe noir", "cafe"), ("the tom", "tower-2"), ("Tower 2", "tower-2"), ("竜", "ryu")],
)
def test_find_by_stem_title_or_beginning(name: str, stem: str) -> None:
    assert find(name, AMONG) is AMONG[stem]


@pytest.mark.parametrize(
    ("name", "message"),
    [("the to", "several scenarios: tower, tower-2"), ("The Tmob", 'mean "The Tomb"'), ("", "There are: cafe, ")],
)
def test_find_says_what_was_meant(name: str, message: str) -> None:
    with pytest.raises(Refused, match=message):
        find(name, AMONG)


@pytest.mark.parametrize(
    ("title", "stem"),
    [
        ("The King's Café!", "the-kings-café"),
        ("../../a\\b:c", "a-b-c"),
        ("竜の島 2", "竜の島-2"),
        ("हिन्दी कथा", "हिन्दी-कथा"),
        ("❤️🐉", "scenario"),
        ("CON", "con-scenario"),
        ("x" * 80, "x" * 50),
    ],
)
def test_slug(title: str, stem: str) -> None:
    assert slug(title) == stem
