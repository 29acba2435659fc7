"""Files to and from Discord, within its limits, and telling a table that a file has given its plot away."""

import asyncio
import gzip
import io
from collections.abc import Iterable

import discord
from discord import ui

from bot.game.access import spoilers
from bot.game.errors import Refused
from bot.game.game import Game
from bot.game.scenario import Scenario
from bot.library.catalog import slug
from bot.library.parsing.jsonc import check_size
from bot.library.parsing.scenario_file import dump
from bot.narrator.text import words
from bot.table.moves import Moves
from cogs.context import Context
from cogs.failures import FAILURES
from cogs.ui.markup import plain
from cogs.ui.widgets import NO_MENTIONS


async def download(context: Context, file: discord.Attachment) -> bytes:
    """Acknowledges the command, since what follows can be slow."""
    check_size(file.size)
    await context.defer()
    try:
        return await file.read()
    except discord.HTTPException as error:
        raise Refused("Discord would not give me that file. Attach it again.") from error


class OutgoingFile:
    def __init__(self, title: str, suffix: str, data: bytes) -> None:
        # A component finds its file by name, and Discord rewrites any name that is not plain ASCII.
        plain = " ".join(word for word in words(title.replace("'", "").replace("’", "")) if word.isascii())
        self.name = slug(plain or "hearthtale") + suffix
        self.data = data

    async def fit(self, context: Context) -> "OutgoingFile":
        """Compresses it, if that is what it takes."""
        limit = context.interaction.filesize_limit
        if len(self.data) > limit:
            self.name, self.data = f"{self.name}.gz", await asyncio.to_thread(gzip.compress, self.data, 6)
        if len(self.data) > limit:
            raise Refused(
                f"That file is {len(self.data) / 1e6:.1f} MB even when compressed, and Discord takes "
                f"{limit / 1e6:.1f} MB here."
            )
        return self

    @property
    def item(self) -> ui.File[ui.LayoutView]:
        return ui.File(f"attachment://{self.name}")

    @property
    def file(self) -> discord.File:
        return discord.File(io.BytesIO(self.data), self.name)


async def scenario_file(scenario: Scenario) -> OutgoingFile:
    return OutgoingFile(scenario.title, ".json", (await asyncio.to_thread(dump, scenario)).encode())


async def answer_with(context: Context, view: ui.LayoutView, *attachments: OutgoingFile) -> None:
    """Fills in the answer that `context.defer` promised. It can be done again, for as long as the token lasts."""
    await context.interaction.edit_original_response(
        view=view, attachments=[attachment.file for attachment in attachments], allowed_mentions=NO_MENTIONS
    )


async def tell_of_spoilers(context: Context, games: Iterable[Game]) -> None:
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
