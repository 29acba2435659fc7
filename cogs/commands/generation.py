"""Having the model write a scenario while someone waits, which on a busy server can outlast their command's token."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

import discord

from bot.game.errors import Refused
from bot.game.scenario_draft import ScenarioDraft
from bot.game.settings import Settings
from bot.library.generator.generate import Progress
from bot.library.generator.module import MODULE
from bot.library.generator.outline import NOTES, PREMISE
from bot.table.facades.generation import Editor
from cogs.client import Client
from cogs.commands.attachments import OutgoingFile, answer_with
from cogs.context import Context, handed_back
from cogs.failures import FAILURES
from cogs.ui import draft_panels
from cogs.ui.markup import plain
from cogs.ui.widgets import NO_MENTIONS, panel, text

_TOKEN_GONE = (10015, 10062, 50027)
Then = Callable[[ScenarioDraft], Awaitable[None]]


def editor(context: Context) -> Editor:
    asked = context.interaction
    manager = asked.guild_id is not None and asked.permissions.manage_guild
    return Editor(asked.user.id, asked.guild_id, asked.channel_id or 0, manager)


def progress_of(context: Context, draft: ScenarioDraft) -> Progress:
    async def progress(doing: str, done: int, steps: int) -> None:
        with suppress(*FAILURES):
            await answer_with(context, draft_panels.progress(draft, doing, done, steps))

    return progress


async def write_scenario(
    context: Context, answers: dict[str, str], settings: Settings, then: Then, *, until_playable: bool = False
) -> None:
    """`then` is given the draft once it is whole, or has enough to begin."""
    generation = context.bot.generation
    if not context.interaction.response.is_done():
        await context.defer()
    draft = await generation.begin(editor(context), answers, settings)
    draft = await generation.write(draft, progress_of(context, draft), until_playable=until_playable)

    async def finish(draft: ScenarioDraft) -> None:
        if not draft.error:
            await then(draft)
        elif draft.written or draft.answers.keys() & {NOTES, MODULE}:
            await show_stopped(context, draft)
        else:
            # A premise alone is not worth a place among their drafts.
            await answer_with(context, panel(text(plain(draft.error) + handed_back(answers[PREMISE]))))
            with suppress(Refused):
                await generation.delete(editor(context), str(draft.id))

    await deliver(context, draft, finish)


async def show_stopped(context: Context, draft: ScenarioDraft) -> None:
    """Shows a stopped draft with its notes as a file, in case the model never gets through them."""
    files = [OutgoingFile("notes", ".txt", notes.encode())] if (notes := draft.answers.get(NOTES)) else []
    await answer_with(context, draft_panels.stopped(draft, *(file.item for file in files)), *files)


async def deliver(context: Context, draft: ScenarioDraft, show: Then) -> None:
    """In private while the token lasts, and after that by a notice in the channel."""
    try:
        await show(draft)
    except discord.HTTPException as error:
        if error.code not in _TOKEN_GONE:
            raise
        await announce(context.bot, draft, context.interaction.channel_id)


async def announce(bot: Client, draft: ScenarioDraft, channel_id: int | None = None) -> None:
    # If this fails too, `/scenario create` still lists the draft.
    with suppress(*FAILURES):
        channel = bot.get_partial_messageable(channel_id or draft.channel)
        await channel.send(view=draft_panels.notice(draft), allowed_mentions=NO_MENTIONS)
