"""From a component's id to the function that answers it."""

from collections.abc import Awaitable, Callable

import discord

from bot.game.errors import Refused
from cogs.visit import Interaction, Visit
from cogs.widgets import Route

Handler = Callable[[Visit], Awaitable[None]]
_HANDLERS: dict[str, Handler] = {}


def clicked(handler: Handler) -> Handler:
    """Answers components and forms whose verb is this function's name."""
    assert handler.__name__ not in _HANDLERS
    _HANDLERS[handler.__name__] = handler
    return handler


async def dispatch(interaction: Interaction) -> None:
    if interaction.type not in (discord.InteractionType.component, discord.InteractionType.modal_submit):
        return
    visit = Visit(interaction, Route.parse(interaction.custom_id or ""))
    try:
        if (handler := _HANDLERS.get(visit.route.verb)) is None:
            raise Refused("That button no longer works. /adventure show brings up the game.")
        await visit.bot.admit(visit)
        await handler(visit)
    except Exception as error:
        await visit.fail(error)
