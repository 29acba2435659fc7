import pytest

from bot.store import database
from bot.store.database import Database, StoreError, migrations

VERSION = len(migrations())
ADD_A_COLUMN = "ALTER TABLE notes ADD COLUMN mood TEXT; -- with no newline after it"


@pytest.fixture
async def path(tmp_path):
    opened = await Database.open(tmp_path / "hearthtale.db")
    await opened.write(("INSERT INTO notes VALUES ('a', 'kept')", ()))
    await opened.close()
    return tmp_path / "hearthtale.db"


async def notes(path, *later_migrations):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(database, "migrations", lambda: [*migrations(), *later_migrations])
        opened = await Database.open(path)
    try:
        return await opened.read("SELECT * FROM notes")
    finally:
        await opened.close()


async def test_a_migration_first_makes_a_backup_that_the_old_version_opens(path):
    await notes(path)
    assert not (path.parent / "backups").exists()
    assert await notes(path, ADD_A_COLUMN) == [("a", "kept", None)]
    assert await notes(path.parent / "backups" / f"hearthtale-v{VERSION}.db") == [("a", "kept")]


async def test_a_failed_upgrade_changes_nothing(path):
    with pytest.raises(StoreError):
        await notes(path, ADD_A_COLUMN, "DROP TABLE missing;")
    assert await notes(path) == [("a", "kept")]


async def test_nothing_is_migrated_without_a_backup(path):
    (path.parent / "backups").touch()
    with pytest.raises(StoreError, match="Cannot back up"):
        await notes(path, ADD_A_COLUMN)
    assert await notes(path) == [("a", "kept")]


async def test_a_newer_database_is_refused_untouched(path):
    await notes(path, ADD_A_COLUMN)
    before = path.read_bytes()
    with pytest.raises(StoreError, match="newer Hearthtale"):
        await notes(path)
    assert path.read_bytes() == before
