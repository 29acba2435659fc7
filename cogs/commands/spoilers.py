"""Handing over a file that holds a whole plot."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.game.access import spoilers
from bot.game.errors import Refused
from bot.game.game import Game
from bot.game.scenario import Scenario
from bot.table.moves import Moves
from cogs.context import Context
from cogs.failures import FAILURES
from cogs.ui.markup import plain
from cogs.ui.widgets import NO_MENTIONS


@asynccontextmanager
async def revealing(context: Context, scenario: Scenario, saved: Game | None = None) -> AsyncIterator[None]:
    """Goes around making the file: it refuses beforehand, and tells the tables once there is a file to send."""
    games = context.bot.tables.playing(scenario, context.interaction.guild_id, context.interaction.channel_id)
    playing = [(game, await context.standing(game)) for game in games]
    to_tell = spoilers.to_tell(playing, (saved, await context.standing(saved)) if saved else None)
    yield
    for game in to_tell:
        await tell(context, game)


async def tell(context: Context, game: Game) -> None:
    # A direct message has nobody else in it.
    if game.guild is None or game.channel is None:
        return
    person, table = context.actor.person, context.bot.tables.by_id.get(game.id)
    if table and table.game.status == "playing":
        await Moves(table, context.actor).note_plot_download()
        return
    # A lobby and a shelved game have no card that shows notes.
    try:
        channel = context.bot.get_partial_messageable(game.channel)
        await channel.send(plain(spoilers.NEWS.format(person.name)), allowed_mentions=NO_MENTIONS)
    except FAILURES as error:
        raise Refused("The table must be told of that, and Discord would not let me post in its channel.") from error
