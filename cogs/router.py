"""From a component's id to the function that answers it."""

from collections.abc import Awaitable, Callable

import discord

from bot.game.errors import Refused
from cogs.context import Context, Interaction
from cogs.ui.widgets import Route

Handler = Callable[[Context], Awaitable[None]]
_HANDLERS: dict[str, Handler] = {}


def clicked(handler: Handler) -> Handler:
    """Answers components and forms whose verb is this function's name."""
    assert handler.__name__ not in _HANDLERS
    _HANDLERS[handler.__name__] = handler
    return handler


async def dispatch(interaction: Interaction) -> None:
    if interaction.type not in (discord.InteractionType.component, discord.InteractionType.modal_submit):
        return
    context = Context(interaction, Route.parse(interaction.custom_id or ""))
    try:
        if (handler := _HANDLERS.get(context.route.verb)) is None:
            raise Refused("That button no longer works. /adventure show brings up the game.")
        await context.bot.admit(context)
        await handler(context)
    except Exception as error:
        await context.fail(error)
