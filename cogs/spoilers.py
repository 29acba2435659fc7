"""Handing over a file that holds a whole plot."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.game import spoilers
from bot.game.errors import Refused
from bot.game.game import Game
from bot.game.scenario import Scenario
from cogs.courier import FAILURES
from cogs.markup import plain
from cogs.visit import Visit
from cogs.widgets import NOBODY


@asynccontextmanager
async def revealing(visit: Visit, scenario: Scenario, saved: Game | None = None) -> AsyncIterator[None]:
    """Goes around making the file: it refuses beforehand, and tells the tables once there is a file to send."""
    games = visit.bot.tavern.playing(scenario, visit.interaction.guild_id, visit.interaction.channel_id)
    playing = [(game, await visit.standing(game)) for game in games]
    to_tell = spoilers.to_tell(playing, (saved, await visit.standing(saved)) if saved else None)
    yield
    for game in to_tell:
        await tell(visit, game)


async def tell(visit: Visit, game: Game) -> None:
    # A direct message has nobody else in it.
    if game.guild is None or game.channel is None:
        return
    person, table = visit.actor.person, visit.bot.tavern.tables.get(game.id)
    if table and table.game.status == "playing":
        await table.change(lambda game: game.noting(spoilers.NEWS, person))
        return
    # A lobby and a shelved game have no card that shows notes.
    try:
        channel = visit.bot.get_partial_messageable(game.channel)
        await channel.send(plain(spoilers.NEWS.format(person.name)), allowed_mentions=NOBODY)
    except FAILURES as error:
        raise Refused("The table must be told of that, and Discord would not let me post in its channel.") from error
