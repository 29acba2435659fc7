"""The three simulated players."""

from bot.game.game import Actor
from bot.game.scenario import Scenario
from bot.game.settings import Settings
from bot.game.turn import Person
from bot.table.moves import Moves
from bot.table.registry import Tables
from bot.table.table import Table

PLAYERS = [Actor(Person(id=n, name=name)) for n, name in enumerate(("Ann", "Bob", "Cy"), 1)]


async def begin(tables: Tables, scenario: Scenario, settings: Settings, seed: str) -> Table:
    table = await tables.open(scenario, PLAYERS[0].person, settings, seed=seed)
    for player in PLAYERS:
        await Moves(table, player).join()
    await table.begin(PLAYERS[0])
    return table
