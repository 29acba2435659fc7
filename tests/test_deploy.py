"""The ways of deploying repeat KoboldCpp's flags, and the docs repeat the settings. These keep them in step."""

import json
import os
import re
import runpy
import sys
import time
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from bot.cli import startup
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


def test_under_compose_stories_stay_on_the_machine_and_the_model_keeps_its_name(monkeypatch):
    text = (ROOT / "deploy" / "compose.yaml").read_text("utf-8")
    for name, value in re.findall(r'(?m)^ +(HEARTHTALE_\w+): "?([^"\n]+)', text):
        monkeypatch.setenv(name, value)
    config = Config()
    assert not startup.reach(config.server_url, config, download=False)[0].remote
    assert '--model, &model "/models/${MODEL_FILE}"' in text and "target: *model" in text


def test_under_compose_only_a_quick_restart_waits(monkeypatch, tmp_path):
    def start(*arguments):
        events.clear()
        monkeypatch.setattr(sys, "argv", ["paced_start.py", *arguments])
        runpy.run_path(str(ROOT / "deploy" / "paced_start.py"))
        return events

    events = []
    monkeypatch.setenv("HEARTHTALE_DATA_DIR", str(tmp_path))
    monkeypatch.setattr(time, "sleep", events.append)
    monkeypatch.setattr(os, "execvp", lambda program, arguments: events.append(arguments))
    assert start() == [["hearthtale"]]
    assert start() == [pytest.approx(120, abs=5), ["hearthtale"]]
    assert start("doctor") == [["hearthtale", "doctor"]]
    os.utime(tmp_path / "last-start", (0, time.time() - 121))
    assert start() == [["hearthtale"]]
    monkeypatch.setenv("HEARTHTALE_DATA_DIR", str(tmp_path / "missing"))
    assert start() == [120, ["hearthtale"]]
    for file in ("deploy/compose.yaml", "deploy/Dockerfile", ".dockerignore"):
        assert "paced_start.py" in (ROOT / file).read_text("utf-8")


def test_the_hosting_page_lists_every_setting():
    listed = set(re.findall(r"(?m)^\| `([A-Z_]+)`", (ROOT / "docs" / "hosting.md").read_text("utf-8")))
    assert listed == {
        field.validation_alias or f"HEARTHTALE_{name.upper()}" for name, field in Config.model_fields.items()
    }


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_no_command_in_the_docs_is_chained_in_a_way_that_powershell_5_refuses(page):
    assert re.findall(r".* (?:&&|\|\|) .*", page.read_text("utf-8")) == []


@pytest.mark.parametrize(
    ("system", "machine", "version", "wheel"),
    [
        *(("linux", chip, "#1 SMP", f"manylinux_2_17_{chip}") for chip in ("x86_64", "aarch64", "armv7l", "riscv64")),
        *(("win32", chip, "10.0.26100", f"win_{chip.lower()}") for chip in ("AMD64", "ARM64")),
        *(
            ("darwin", chip, f"Darwin Kernel Version {kernel}.1.0: Mon", f"macosx_{needed}_0_{chip}")
            for chip in ("arm64", "x86_64")
            for kernel, needed in {19: 10, 20: 11, 21: 12, 22: 13, 25: 13}.items()
        ),
        ("freebsd14", "amd64", "FreeBSD 14.1-RELEASE", "freebsd"),
    ],
)
def test_the_embedded_engine_is_installed_exactly_where_it_has_a_wheel(system, machine, version, wheel):
    project, lock = (tomllib.loads((ROOT / name).read_text("utf-8")) for name in ("pyproject.toml", "uv.lock"))
    [engine] = [Requirement(line) for line in project["project"]["dependencies"] if line.startswith("xllamacpp")]
    [wheels] = [package["wheels"] for package in lock["package"] if package["name"] == engine.name]
    here = {"sys_platform": system, "platform_machine": machine, "platform_version": version}
    installed = engine.marker is None or engine.marker.evaluate(here)
    assert installed == any(wheel in each["url"] for each in wheels)
