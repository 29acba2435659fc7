"""Having the model write a scenario while someone waits, which on a busy server can outlast their command's token."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

import discord
from discord import ui

from bot.game.errors import Refused
from bot.game.scenario import Scenario
from bot.game.settings import Settings
from bot.library.generator import generate
from cogs.commands.attachments import OutgoingFile, answer_with
from cogs.context import Context, handed_back
from cogs.ui.markup import plain
from cogs.ui.widgets import NO_MENTIONS, panel, small, text

_TOKEN_GONE = (10015, 10062, 50027)


async def write_scenario(
    context: Context, premise: str, settings: Settings, then: Callable[[Scenario], Awaitable[None]]
) -> None:
    generation, premise = context.bot.generation, generate.tidy(premise)
    community = context.interaction.guild_id or context.interaction.channel_id or 0

    async def progress(doing: str, done: int, parts: int) -> None:
        bar = "🟧" * done + "⬛" * (parts - done)
        with suppress(discord.HTTPException):
            await answer_with(context, panel(text(f"**{plain(premise)}**", bar, small(f"{doing}…"))))

    with generation.reserved(community):
        try:
            await context.defer()
            await then(await generation.write(premise, settings, progress, community))
        except Refused as refusal:
            await deliver(context, panel(text(plain(str(refusal)) + handed_back(premise))))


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
