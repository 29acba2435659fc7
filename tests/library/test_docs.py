import re
from pathlib import Path

import pytest

from bot.game.scenario import Scenario
from bot.library.parsing.jsonc import read_json
from bot.library.parsing.scenario_file import json_schema, read_scenario
from bot.terminal.commands import COMMANDS
from tests.library.files import encode

DOCS = Path(__file__).parents[2] / "docs"
PAGES = [DOCS.parent / "README.md", DOCS.parent / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]
GUIDE = (DOCS / "scenarios.md").read_text(encoding="utf-8")
REFERENCE = (DOCS / "scenario-format.md").read_text(encoding="utf-8")


def test_the_schema_is_current() -> None:
    """To renew it: uv run hearthtale scenario schema > docs/scenario.schema.json"""
    assert (DOCS / "scenario.schema.json").read_text(encoding="utf-8") == json_schema()


def test_the_guides_scenario_is_valid_after_every_step() -> None:
    steps = re.findall(r"```json\n(.*?)```", GUIDE, re.DOTALL)
    assert len(steps) > 1
    # The reader pastes each step after the last, so each has to end in a comma.
    assert all(step.rstrip().removesuffix("}").rstrip().endswith(",") for step in steps)
    fields: dict[str, object] = {}
    for step in steps:
        added = read_json((step if step.startswith("{") else f"{{{step}}}").encode())
        assert isinstance(added, dict)
        fields |= added
        assert read_scenario(encode(fields)).title == "The Last Ferry"


def test_the_reference_names_every_field() -> None:
    schema = Scenario.model_json_schema()
    fields = {field for model in (schema, *schema["$defs"].values()) for field in model["properties"]}
    assert {field for field in fields if f"`{field}`" not in REFERENCE} == set()


def test_the_terminal_page_names_every_command() -> None:
    named = re.findall(r"`/([a-z]+)", (DOCS / "terminal.md").read_text("utf-8"))
    assert COMMANDS.keys() - set(named) == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page: Path) -> None:
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.is_file(), name
        if anchor:
            headings = re.findall(r"(?m)^#+ (.+)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], name
