"""From a component's id to the function that answers it, and what each click and command costs."""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

import discord
from discord import app_commands

from bot.game.errors import Refused
from cogs.checks.gate import Cost
from cogs.context import Context, Interaction
from cogs.ui.widgets import Route

Handler = Callable[[Context], Awaitable[None]]


class Charge(NamedTuple):
    cost: Cost | Callable[[Context], Cost]
    open_to_all: bool = False
    """Even to people whom the bot does not serve."""


HANDLERS: dict[str, tuple[Handler, Charge]] = {}


def on_click(
    verb: str, *, cost: Cost | Callable[[Context], Cost], open_to_all: bool = False
) -> Callable[[Handler], Handler]:
    """Answers components and forms whose id begins with `verb`. Posted buttons hold it, so it must never change."""

    def register(handler: Handler) -> Handler:
        assert verb not in HANDLERS
        HANDLERS[verb] = handler, Charge(cost, open_to_all)
        return handler

    return register


def costs(cost: Cost | Callable[[Context], Cost], *, open_to_all: bool = False) -> dict[str, Charge]:
    """A command's `extras`."""
    return {"charge": Charge(cost, open_to_all)}


def cost_of_a_post(context: Context) -> Cost:
    """Anyone but the host could otherwise have the bot flood the channel."""
    return "click" if context.is_host else "post"


def charge_of(command: app_commands.Command[Any, ..., Any] | app_commands.ContextMenu | None) -> Charge:
    """Discord can still offer a command that the bot no longer has."""
    charge: Charge = command.extras["charge"] if command else Charge("click")
    return charge


async def admit(context: Context, charge: Charge) -> None:
    """Runs before every command, click and form."""
    cost = charge.cost(context) if callable(charge.cost) else charge.cost
    await context.bot.checks.admit(context.interaction, cost, open_to_all=charge.open_to_all)
    table = context.bot.tables.at(context.interaction.channel_id)
    # A thread takes its restriction from a parent that is unknown for a moment after connecting.
    unknown = isinstance(channel := context.interaction.channel, discord.Thread) and channel.parent is None
    if table and not (context.age_restricted or unknown):
        await table.lower_rating()


async def dispatch(interaction: Interaction) -> None:
    if interaction.type not in (discord.InteractionType.component, discord.InteractionType.modal_submit):
        return
    context = Context(interaction, Route.parse(interaction.custom_id or ""))
    try:
        if context.route.verb not in HANDLERS:
            raise Refused("That button no longer works. /adventure show brings up the game.")
        handler, charge = HANDLERS[context.route.verb]
        await admit(context, charge)
        await handler(context)
    except Exception as error:
        await context.fail(error)
