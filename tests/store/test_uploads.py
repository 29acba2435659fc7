import sqlite3
from contextlib import closing

from bot.store.database import migrations
from bot.store.scenarios import Upload, size_of
from bot.store.store import Store
from tests.stories import CRYPT


async def test_an_upload_from_the_first_schema_is_still_listed(tmp_path):
    scenario = CRYPT.but(description="Très humide")
    with closing(sqlite3.connect(tmp_path / "old.db")) as old, old:
        old.executescript(f"{migrations()[0]} PRAGMA user_version = 1;")
        old.execute("INSERT INTO scenarios VALUES ('abc', ?)", [scenario.model_dump_json()])
        old.execute("INSERT INTO uploads VALUES (7, 'crypt', 'abc')")
    store = await Store.open(tmp_path / "old.db")
    try:
        assert await store.scenarios.uploads(7) == {
            "crypt": Upload("The Crypt", "Très humide", await size_of(scenario), "abc")
        }
    finally:
        await store.close()
