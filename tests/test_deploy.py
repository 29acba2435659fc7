"""The ways of deploying repeat KoboldCpp's flags, and the docs repeat the settings. These keep them in step."""

import json
import re
from pathlib import Path

import pytest

from bot.cli.config import Config

ROOT = Path(__file__).parent.parent
PRESET = json.loads((ROOT / "deploy" / "hearthtale.kcpps").read_text("utf-8"))


@pytest.mark.parametrize("name", ["compose.yaml", "koboldcpp.service"])
def test_every_launch_has_the_presets_flags_and_both_passwords(name):
    text = " ".join((ROOT / "deploy" / name).read_text("utf-8").split())
    flags = [f"--{flag} " for flag, value in PRESET.items() if value is True]
    flags += [f"--{flag} {PRESET[flag]} " for flag in ("contextsize", "gpulayers")]
    assert [wanted for wanted in [*flags, "KCPP_PASSWORD", "KCPP_ADMINPASSWORD"] if wanted not in text] == []


@pytest.mark.parametrize("name", ["password", "adminpassword"])
def test_the_presets_passwords_cannot_be_sent(name):
    # KoboldCpp reads headers as Latin-1, so the preset stays locked until its host replaces them.
    assert max(PRESET[name]) > "\xff"


def test_the_hosting_page_lists_every_setting():
    listed = set(re.findall(r"(?m)^\| `([A-Z_]+)`", (ROOT / "docs" / "hosting.md").read_text("utf-8")))
    assert listed == {
        field.validation_alias or f"HEARTHTALE_{name.upper()}" for name, field in Config.model_fields.items()
    }
