"""Telling a table that somebody has downloaded its plot."""

from collections.abc import Iterable

import discord

from bot.game.access import spoilers
from bot.game.errors import Refused
from bot.game.game import Game
from bot.table.moves import Moves
from cogs.context import Context
from cogs.failures import FAILURES
from cogs.ui.markup import plain
from cogs.ui.widgets import NO_MENTIONS


async def tell(context: Context, games: Iterable[Game]) -> None:
    """Once there is a file, and before it is sent. `games` come from `StoredGames.cleared_for_plot`."""
    for game in games:
        # A direct message has nobody else in it.
        if game.guild is None or game.channel is None:
            continue
        if (table := context.bot.tables.by_id.get(game.id)) and table.game.status == "playing":
            await Moves(table, context.actor).note_plot_download()
        else:
            await _post(context, game.channel)


async def _post(context: Context, channel: int) -> None:
    """A lobby and a shelved game have no card that shows notes."""
    news = plain(spoilers.NEWS.format(context.actor.person.name))
    try:
        await context.bot.get_partial_messageable(channel).send(news, allowed_mentions=NO_MENTIONS)
    except discord.NotFound:
        # The channel is deleted, so there is nobody to tell.
        return
    except FAILURES as error:
        raise Refused("The table must be told of that, and Discord would not let me post in its channel.") from error
