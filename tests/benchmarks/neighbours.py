"""The longest that one table's heavy work holds up another's vote: `uv run python -m tests.benchmarks.neighbours`."""

import asyncio
import time
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.game.game import Game
from bot.game.person import Speech
from bot.game.play import lifecycle
from bot.game.scenario import Lore
from bot.game.settings import Settings
from bot.library.catalog import Catalog
from bot.library.guild_library import GuildLibrary
from bot.store import saves
from bot.table import privacy
from bot.table.moves import Moves
from tests import stories
from tests.benchmarks.library import prose
from tests.scripted_server import ScriptedServer
from tests.support.saved_games import ANN, ZOE, begin, play, tables_at

TURNS = 3000
GUILD = 5
BETWEEN_VOTES = 0.01


async def beside(table, what, work):
    """A vote's wait counts from when it was due, so that a stalled event loop counts too."""
    await table.change(lambda game: lifecycle.restart_deadline(game, time.time() + 3600))
    task, waits, start = asyncio.ensure_future(work), [], time.perf_counter()
    worked = 0
    for place in cycle("12"):
        due, cpu = time.perf_counter() + BETWEEN_VOTES, time.process_time()
        await asyncio.sleep(BETWEEN_VOTES)
        await Moves(table, ANN).vote(place)
        waits.append(1000 * (time.perf_counter() - due))
        worked = max(worked, 1000 * (time.process_time() - cpu))
        if task.done():
            break
    print(
        f"{what}: {time.perf_counter() - start:.1f} s. Of {len(waits)} votes the slowest took {max(waits):.0f} ms, "
        f"and the most CPU time between two was {worked:.0f} ms"
    )
    return await task


async def long_game(store, turn):
    """Zoe speaks in every turn."""
    game = Game(guild=GUILD, host=ZOE.person, seed="", settings=Settings(), status="shelved")
    game = await store.games.create(game, stories.CRYPT)
    plans = (turn.plan.but(said=(Speech(author=ZOE.person, hero=None, text=prose(8)),)) for _ in range(TURNS))
    turns = [turn.but(id=n + 1, number=n, plan=plan, narration=prose(130)) for n, plan in enumerate(plans)]
    await saves.write_turns(store, game.id, turns, None)
    vector = "INSERT INTO vectors (game, number, body) VALUES (?, ?, randomblob(4096))"
    await store.database.write(*((vector, (game.id, number)) for number in range(TURNS)))


async def leave(store):
    await store.erasure.delete_guild(GUILD)
    await store.erasure.leave_no_trace()


async def main(folder):
    with ScriptedServer() as script:
        script.answer = stories.narrator()
        async with tables_at(folder / "games.db", script.url) as tables:
            store, table = tables.services.store, await begin(tables)
            await play(table)
            await Moves(table, ANN).vote("1")
            await long_game(store, table.turn)
            await beside(table, "Nothing", asyncio.sleep(2))
            await beside(table, f"/forget-me in {TURNS:,} turns", privacy.forget(tables, ZOE.person, lambda _: None))
            await beside(table, "Deleting that server", leave(store))
            library, text = GuildLibrary(Catalog(folder), store.scenarios), prose(140)
            for entries in (10_000, 45_000):
                big = stories.CRYPT.but(lore=tuple(Lore(keys=[f"rune {n}"], text=text) for n in range(entries)))
                name = await beside(table, f"Uploading {entries:,} lore entries", library.add(GUILD, big))
                big = await beside(table, "Reading them", library.open(GUILD, name))
                await beside(table, "Opening a lobby on them", tables.open(big, ZOE.person, Settings(), guild=GUILD))
                await beside(table, "Deleting that server", leave(store))


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        asyncio.run(main(Path(temporary)))
