import json
import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.faults import __main__ as long_runs
from tests.faults.campaign import FAULTS
from tests.faults.faults import play_and_settle

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="The harness forks and signals the bot.")


@pytest.fixture(autouse=True)
def own_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setitem(FAULTS, "nothing", lambda world, party: play_and_settle(party))


def test_a_failed_campaign_names_a_folder_that_holds_the_evidence(monkeypatch):
    async def broken(world, party):
        raise AssertionError("A promise was broken.")

    monkeypatch.setitem(FAULTS, "broken", broken)
    with pytest.raises(SystemExit, match=r"Seed 7 failed\. The evidence is in ") as failure:
        long_runs.one_bot(7, ["nothing", "broken", "card deleted"], tables=1, speed=50)
    folder = Path(str(failure.value).partition(" is in ")[2])

    traceback = (folder / "traceback.txt").read_text("utf-8")
    assert "A promise was broken." in traceback
    assert "In fault 1 of seed 7: broken" in traceback
    assert [line.split("\t")[1:] for line in (folder / "faults.txt").read_text("utf-8").splitlines()] == [
        ["0", "nothing"],
        ["1", "broken"],
    ]
    assert "Invite the bot" in (folder / "bot.log").read_text("utf-8")
    discord = json.loads((folder / "discord.json").read_text("utf-8"))
    assert "Scene 0." in json.dumps(discord["channels"][0]["messages"])
    assert "POST" in [request["method"] for request in discord["requests"]]
    with closing(sqlite3.connect(folder / "hearthtale.db")) as database:
        assert database.execute("SELECT count(*) FROM turns").fetchone() == (2,)


def test_a_campaign_that_passes_leaves_nothing_behind(tmp_path):
    assert long_runs.one_bot(7, ["nothing"], tables=1, speed=50)["faults"] == 1
    assert list(tmp_path.iterdir()) == []
