"""Having the model write a scenario while someone waits, which on a busy server can outlast their command's token."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

import discord
from cachetools import LRUCache
from discord import ui

from bot.game.errors import Refused
from bot.game.scenario import Scenario
from bot.game.settings import Settings
from bot.library.generator import generate
from cogs.context import Context, handed_back
from cogs.ui.attachments import OutgoingFile, answer_with
from cogs.ui.markup import plain
from cogs.ui.widgets import NO_MENTIONS, panel, small, text

_MOST_DRAFTS = 200
_TOKEN_GONE = (10015, 10062, 50027)


class ScenarioGeneration:
    def __init__(self) -> None:
        self.drafts: LRUCache[str, Scenario] = LRUCache(_MOST_DRAFTS)
        """Those awaiting approval. Nothing is stored until someone approves, and they have the file meanwhile."""
        self._busy: set[int] = set()

    async def write(
        self, context: Context, premise: str, settings: Settings, then: Callable[[Scenario], Awaitable[None]]
    ) -> None:
        """One at a time in a guild, so that its tables keep their share of the model."""
        interaction, premise = context.interaction, generate.tidy(premise)
        place = interaction.guild_id or interaction.channel_id or 0

        async def progress(doing: str, done: int, parts: int) -> None:
            bar = "🟧" * done + "⬛" * (parts - done)
            with suppress(discord.HTTPException):
                await answer_with(context, panel(text(f"**{plain(premise)}**", bar, small(f"{doing}…"))))

        if place in self._busy:
            raise Refused("Another scenario is being written here. Try again when it is done.")
        self._busy.add(place)
        try:
            await context.defer()
            await then(await generate.generate(context.bot.tables.services.queue, premise, settings, progress, place))
        except Refused as refusal:
            await deliver(context, panel(text(plain(str(refusal)) + handed_back(premise))))
        finally:
            self._busy.remove(place)


async def deliver(context: Context, view: ui.LayoutView, *attachments: OutgoingFile) -> None:
    """In private while the token lasts, and after that in the channel."""
    try:
        await answer_with(context, view, *attachments)
    except discord.HTTPException as error:
        if error.code not in _TOKEN_GONE:
            raise
        channel = context.bot.get_partial_messageable(context.interaction.channel_id or 0)
        files = [attachment.file for attachment in attachments]
        await channel.send(view=view, files=files, allowed_mentions=NO_MENTIONS)
