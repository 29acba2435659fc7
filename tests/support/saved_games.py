"""Games played for their saves and books."""

from contextlib import asynccontextmanager
from pathlib import Path

from bot.export import save_load
from bot.game.game import Actor
from bot.game.person import Person
from bot.game.settings import Settings
from bot.llm.client.server import ModelServer
from bot.llm.queue.scheduler import GpuQueue
from bot.store.store import Store
from bot.table.moves import Moves
from bot.table.registry import Tables
from bot.table.services import Services
from tests.stories import CRYPT
from tests.support.table_fixture import is_at_rest

ANN = Actor(Person(id=811111111111111111, name="Annika"))
BOB = Actor(Person(id=822222222222222222, name="Bobbo"))
ZOE = Actor(Person(id=833333333333333333, name="Zoe"))
SEED = "a-secret-seed"
VERSION_1 = (Path(__file__).parents[1] / "export" / "version-1.save.json").read_bytes()


@asynccontextmanager
async def tables_at(database, url):
    services = Services(await Store.open(database), GpuQueue(ModelServer(url)))
    services.queue.idle_work = False
    try:
        yield Tables(services)
    finally:
        await services.close()


async def begin(tables, scenario=CRYPT, length="medium"):
    table = await tables.open(scenario, ANN.person, Settings(length=length), guild=91111111111111111, seed=SEED)
    await Moves(table, BOB).join()
    await table.begin(ANN)
    return table


async def play(table, option=None):
    """Everyone yet to vote votes for it, or for the first option."""
    ballot = table.game.ballot
    for seat in table.game.seats:
        if seat.player.id not in ballot.votes:
            await Moves(table, Actor(seat.player)).vote(option or ballot.options[0].id)
    await told(table)


async def told(table):
    await table.until(is_at_rest)
    assert table.game.telling is None


async def gather(table, actor=ANN):
    return await save_load.gather(table.services.store, table.game, table.scenario, actor.person.id)
