import gzip
import json

import pytest

from bot.export import save_format
from bot.export.save_format import is_save, read_save, write_save
from bot.game.errors import Refused
from bot.game.scenario import Lore
from bot.library.importers import attach_lore, import_file
from bot.library.parsing import jsonc, scenario_file
from bot.library.parsing.scenario_file import read_scenario
from tests.library.capped import linux_only, run_capped
from tests.library.files import SCENARIO, encode
from tests.support.saved_games import VERSION_1

REFUSE = """
from bot.game.errors import Refused
from bot.library.importers import import_file
from bot.export.save_format import read_save
try:
    {}
except Refused as refusal:
    print(refusal)
"""
LORE = [{"text": f"{number} " + "old " * 4000 + "tale", "keys": ["bell"]} for number in range(50)]


def packed(value):
    return gzip.compress(json.dumps(value).encode(), 1)


@linux_only
def test_a_save_of_empty_chapters_is_refused_in_little_memory():
    data = packed(json.loads(VERSION_1) | {"chapters": [{}] * 800_000})
    assert "damaged at chapters[0].first" in run_capped(REFUSE.format("read_save(data)"), data)


@linux_only
def test_a_scenario_of_bad_keys_has_its_first_faults_listed_in_little_memory():
    data = packed(SCENARIO | {"lore": [{"text": "x", "keys": [0] * 200}] * 5000})
    report = run_capped(REFUSE.format("import_file(data, 'file')"), data, megabytes=300)
    assert "- Line 1, lore[0].keys[19]: must be a text" in report
    assert "There are more" in report


@linux_only
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)), "aliases written out"),
        (f"a: &a {'x' * 500_000}\nb: [{'*a, ' * 50_000}]", "aliases written out"),
        ("a0: &a0 {x: y}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: *a{n}, k{n}: y}}\n" for n in range(999)), "values"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} {'[' * 99}*a{n}{']' * 99}\n" for n in range(20)), "64 levels"),
        (f"a: [{'b,' * 490_000}]", "100,000 values"),
    ],
    ids=["doubling", "one text repeated", "merged", "deep by aliases", "many values"],
)
def test_hostile_yaml_is_refused_in_little_memory(text, message):
    assert message in run_capped(REFUSE.format("import_file(data, 'file')"), text.encode(), megabytes=300)


def test_large_files_are_read_and_written_without_holding_this_interpreter(monkeypatch):
    saved = read_save(VERSION_1)
    saved = saved.but(scenario=saved.scenario.but(lore=tuple(Lore(**entry) for entry in LORE)))
    small = read_scenario(encode(SCENARIO))
    for module, name in [(jsonc, "decode"), (scenario_file.json, "loads"), (save_format, "anonymous")]:
        monkeypatch.setattr(module, name, lambda *_, **__: pytest.fail("This ran in the bot's own process."))
    scenario = read_scenario(encode(SCENARIO | {"lore": LORE}))
    assert scenario == small.but(lore=saved.scenario.lore)
    imported = import_file(packed(SCENARIO | {"lore": LORE}), "file")
    assert attach_lore(small, imported) == scenario
    data = gzip.compress(write_save(saved))
    assert is_save(data)
    assert read_save(data).scenario == saved.scenario
    with pytest.raises(Refused, match=r"Line 308, lore\[50\].text: is required"):
        read_scenario(encode(SCENARIO | {"lore": [*LORE, {}]}))
