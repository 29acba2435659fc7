"""Games played for their saves and books."""

from contextlib import asynccontextmanager
from pathlib import Path

from bot.game.game import Actor
from bot.game.settings import Settings
from bot.game.turn import Person
from bot.llm.queue import GpuQueue
from bot.llm.server import ModelServer
from bot.store.store import Store
from bot.table import saving
from bot.table.house import House
from bot.table.moves import Moves
from bot.table.tavern import Tavern
from tests.stories import CRYPT

ANN = Actor(Person(id=811111111111111111, name="Annika"))
BOB = Actor(Person(id=822222222222222222, name="Bobbo"))
ZOE = Actor(Person(id=833333333333333333, name="Zoe"))
SEED = "a-secret-seed"
VERSION_1 = (Path(__file__).parent / "version-1.save.json").read_bytes()


@asynccontextmanager
async def tavern_at(database, url):
    house = House(await Store.open(database), GpuQueue(ModelServer(url)))
    house.queue.idle_work = False
    try:
        yield Tavern(house)
    finally:
        await house.close()


async def begin(tavern, scenario=CRYPT, length="medium"):
    table = await tavern.open(scenario, ANN.person, Settings(length=length), guild=91111111111111111, seed=SEED)
    await Moves(table, BOB).join()
    await table.begin(ANN)
    return table


async def play(table, place=None):
    """Everyone yet to vote votes for it, or for the first option."""
    ballot = table.game.ballot
    for seat in table.game.seats:
        if seat.player.id not in ballot.votes:
            await Moves(table, Actor(seat.player)).vote(place or ballot.options[0].place)
    await told(table)


async def told(table):
    await table.until(lambda game: game.telling is None or game.telling.error)
    assert table.game.telling is None


async def gather(table, actor=ANN):
    return await saving.gather(table.house.store, table.game, table.scenario, actor.person.id)
