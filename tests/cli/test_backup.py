import asyncio
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from bot.store.store import Store


@pytest.fixture
def running(host):
    """Both databases are open, each with a committed note still in its log and a write under way."""

    async def create(path):
        await (await Store.open(path)).close()

    (host.data / "scenarios").mkdir(parents=True)
    (host.data / "scenarios" / "mine.json").write_text("{}")
    (host.data / "settings.env").write_text("DISCORD_TOKEN=x")
    connections = []
    for name in ("hearthtale.db", "terminal.db"):
        asyncio.run(create(host.data / name))
        connections.append(sqlite3.connect(host.data / name, isolation_level=None))
        connections[-1].executescript("INSERT INTO notes VALUES ('a', 'kept'); BEGIN; UPDATE notes SET value = 'half';")
    yield host
    for connection in connections:
        connection.close()


def test_a_backup_of_a_running_bot_holds_what_was_committed_and_no_token(running):
    code, said = running.run("backup")
    folder = Path(said.strip())
    assert (code, folder.parent) == (0, running.data / "backups")
    assert {path.name for path in folder.rglob("*")} == {"hearthtale.db", "terminal.db", "scenarios", "mine.json"}
    for copy in folder.glob("*.db"):
        with closing(sqlite3.connect(copy)) as connection:
            assert connection.execute("SELECT value FROM notes").fetchall() == [("kept",)]


def test_a_backup_never_overwrites(running, tmp_path):
    assert running.run("backup", "copy")[0] == 0
    (tmp_path / "copy" / "hearthtale.db").write_text("older")
    code, said = running.run("backup", "copy")
    assert (code, (tmp_path / "copy" / "hearthtale.db").read_text()) == (1, "older")
    assert "exists already" in said


def test_a_backup_that_fails_or_has_nothing_to_copy_leaves_no_folder(host, tmp_path):
    assert "There are no games" in host.run("backup", "copy")[1]
    (host.data / "hearthtale.db").write_bytes(b"not a database" * 99)
    assert "Cannot back up hearthtale.db" in host.run("backup", "copy")[1]
    assert not (tmp_path / "copy").exists()
