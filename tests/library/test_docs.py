import re
from pathlib import Path

from bot.game.scenario import Scenario
from bot.library.parsing.jsonc import read_json
from bot.library.parsing.scenario_file import json_schema, read_scenario
from tests.library.files import encode

DOCS = Path(__file__).parents[2] / "docs"
GUIDE = (DOCS / "scenarios.md").read_text(encoding="utf-8")


def test_the_schema_is_current() -> None:
    """To renew it: uv run hearthtale scenario schema > docs/scenario.schema.json"""
    assert (DOCS / "scenario.schema.json").read_text(encoding="utf-8") == json_schema()


def test_the_guides_scenario_is_valid_after_every_step() -> None:
    steps = re.findall(r"```json\n(.*?)```", GUIDE, re.DOTALL)
    assert len(steps) > 1
    fields: dict[str, object] = {}
    for step in steps:
        added = read_json((step if step.startswith("{") else f"{{{step}}}").encode())
        assert isinstance(added, dict)
        fields |= added
        assert read_scenario(encode(fields)).title == "The Last Ferry"


def test_the_guide_names_every_field() -> None:
    schema = Scenario.model_json_schema()
    fields = {field for model in (schema, *schema["$defs"].values()) for field in model["properties"]}
    assert {field for field in fields if f"`{field}`" not in GUIDE} == set()
