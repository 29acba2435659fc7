import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from bot.llm.queue.scheduler import GpuQueue
from tests.cli.host import TOKEN


@pytest.fixture
def well(host, script, monkeypatch):
    host.set(DISCORD_TOKEN=TOKEN, HEARTHTALE_API_KEY="sesame")
    script.slots, script.password = 5, "sesame"
    script.answer = lambda body: body["grammar"].split('"')[1] if "grammar" in body else "Once upon a time. " * 9
    monkeypatch.setattr(GpuQueue, "speed", 30.0)
    return host


def doctor(host):
    """The exit code, each subject that is not in order with its level, and the whole report."""
    code, said = host.run("doctor", types="y\n")
    assert host.downloads == []
    assert TOKEN not in said
    return code, {subject.strip(): level for level, subject in re.findall(r"(?m)^(FAULT|tip) +(.{13})", said)}, said


def test_a_sound_set_up_passes_every_check_and_is_left_as_it_was(well):
    code, faults, said = doctor(well)
    assert (code, faults) == (0, {})
    subjects = [line[6:19].strip() for line in said.splitlines()]
    assert subjects == [
        "Data folder",
        "Token",
        "Server",
        "Template",
        "Cache slots",
        "Grammar",
        "Speed",
        "Pictures",
        "Voice",
    ]
    assert list(well.data.iterdir()) == []


@pytest.mark.parametrize(
    ("settings", "subject", "fix"),
    [
        ({"DISCORD_TOKEN": ""}, "Token", "Reset Token"),
        ({"DISCORD_TOKEN": "stale"}, "Token", "Check DISCORD_TOKEN"),
        ({"HEARTHTALE_API_KEY": "wrong"}, "Server", "HEARTHTALE_API_KEY"),
        ({"HEARTHTALE_MODEL": "someone/model"}, "Server", "has not been downloaded"),
        ({"HEARTHTALE_TEMPLATE": "klingon"}, "Server", "must be one of"),
    ],
)
def test_a_wrong_setting_is_a_fault_with_a_fix(well, settings, subject, fix):
    well.set(**settings)
    code, faults, said = doctor(well)
    assert (code, faults) == (1, {subject: "FAULT"})
    assert fix in said


@pytest.mark.parametrize("named", [False, True])
def test_a_server_that_is_off_is_a_fault(well, script, named):
    well.set(HEARTHTALE_SERVER_URL=script.url if named else "")
    script.stop()
    code, faults, said = doctor(well)
    assert (code, faults) == (1, {"Server": "FAULT"})
    assert "HEARTHTALE_SERVER_URL" in said


def test_an_ignored_grammar_an_unknown_template_and_a_diverted_application_are_faults(well, script):
    script.answer, script.chat_template = lambda body: "Once upon a time.", ""
    well.application = {"interactions_endpoint_url": "https://example.invalid"}
    assert doctor(well)[:2] == (1, dict.fromkeys(["Application", "Template", "Grammar"], "FAULT"))


def test_what_only_slows_the_game_is_a_tip_and_passes(well, script, monkeypatch):
    script.slots, script.context = 0, 4096
    monkeypatch.setattr(GpuQueue, "speed", 2.0)
    code, faults, said = doctor(well)
    assert (code, faults) == (0, dict.fromkeys(["Cache slots", "Server", "Speed"], "tip"))
    assert "--admin" in said
    assert "--contextsize" in said


def test_a_full_disk_a_damaged_database_and_a_newer_one_are_faults(well, monkeypatch):
    well.data.mkdir()
    (well.data / "hearthtale.db").write_bytes(b"not a database" * 99)
    with closing(sqlite3.connect(well.data / "terminal.db")) as newer:
        newer.execute("PRAGMA user_version = 999")
    full = shutil.disk_usage(well.data)._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: full)
    code, faults, said = doctor(well)
    assert (code, faults) == (1, {"Data folder": "FAULT", "Database": "FAULT"})
    assert "restore a backup" in said
    assert "Upgrade" in said
