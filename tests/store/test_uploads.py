import json
import sqlite3
from contextlib import closing

from bot.store.database import migrations
from bot.store.scenarios import Upload
from bot.store.store import Store
from tests.support.saved_games import VERSION_1


async def test_an_upload_from_the_first_schema_is_still_listed(tmp_path):
    scenario = json.loads(VERSION_1)["scenario"] | {"description": "Très humide"}
    body = json.dumps(scenario, ensure_ascii=False, separators=(",", ":"))
    with closing(sqlite3.connect(tmp_path / "old.db")) as old, old:
        old.executescript(f"{migrations()[0]} PRAGMA user_version = 1;")
        old.execute("INSERT INTO scenarios VALUES ('abc', ?)", [body])
        old.execute("INSERT INTO uploads VALUES (7, 'crypt', 'abc')")
    store = await Store.open(tmp_path / "old.db")
    try:
        assert await store.scenarios.uploads(7) == {
            "crypt": Upload("The Crypt", "Très humide", len(body.encode()), "abc", "teen")
        }
    finally:
        await store.close()
