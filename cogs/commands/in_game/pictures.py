"""Asking for a picture."""

from contextlib import suppress

from bot.game.errors import Refused
from cogs.context import Context
from cogs.failures import FAILURES
from cogs.router import on_click
from cogs.ui.markup import plain


def require_attach_files(context: Context) -> None:
    if context.interaction.guild_id and not context.interaction.app_permissions.attach_files:
        raise Refused("I need the Attach Files permission in this channel for that.")


@on_click("picture", cost="reply")
async def picture(context: Context) -> None:
    require_attach_files(context)
    asked = context.moves.ask_for_a_picture()

    async def report_failure() -> None:
        if isinstance(outcome := await asked, str):
            with suppress(*FAILURES):
                await context.reply_privately(plain(outcome))

    await context.acknowledge("A picture will join the card as soon as it can be painted without holding anyone up.")
    context.bot.tables.spawn(report_failure())
