"""The host's tools: beginning, pausing and ending a game, and revising its last turn."""

from discord import ButtonStyle, app_commands
from discord.ext import commands

from bot.game.errors import Refused
from bot.table.moves import Moves
from cogs.context import Context, Interaction
from cogs.router import costs, on_click
from cogs.ui import markup
from cogs.ui.widgets import button, field, form, row


class HostTools(commands.Cog):
    @app_commands.command(description="Host: take back the last correction or turn", extras=costs("click"))
    async def undo(self, interaction: Interaction) -> None:
        await undo(Context(interaction))

    @app_commands.command(description="Host: have the last scene told again. The roll stays", extras=costs("reply"))
    async def retry(self, interaction: Interaction) -> None:
        await retry(Context(interaction))


@on_click("begin", cost="click")
async def begin(context: Context) -> None:
    if context.moves.check_begin():
        # The model may take longer than Discord waits.
        await context.acknowledge("The story is about to begin.")
        await context.moves.begin()
    else:
        await context.moves.begin()
        await context.acknowledge("The story begins.")


@on_click("remove", cost="click")
async def remove(context: Context) -> None:
    if context.choice.startswith("p"):
        await context.moves.remove_player(int(context.choice[1:]))
    else:
        await context.moves.remove_action(context.choice)
    await context.acknowledge("Removed.")


@on_click("undo", cost="click")
async def undo(context: Context) -> None:
    await context.rewind(Moves.undo)
    await context.acknowledge("Undone.")


@on_click("retry", cost="reply")
async def retry(context: Context) -> None:
    await context.rewind(Moves.retry)
    await context.acknowledge("The scene will be told again.")


@on_click("pause", cost="click")
async def pause(context: Context) -> None:
    await context.moves.pause(paused := context.route.detail == "1")
    await context.acknowledge("Paused." if paused else "Resumed.")


@on_click("correct_form", cost="click")
async def correct_form(context: Context) -> None:
    context.moves.check_correct()
    if markup.length(narration := context.table.turn.narration) > markup.MESSAGE_LIMIT:
        raise Refused("That scene is too long for Discord's editor.")
    box = field("narration", "The last scene", markup.MESSAGE_LIMIT, value=narration)
    await context.open_form(form("Correct the text", context.route.to("corrected"), box))


@on_click("corrected", cost="click")
async def corrected(context: Context) -> None:
    await context.moves.correct(context.answers["narration"])
    await context.acknowledge("Corrected.")


@on_click("end", cost="click")
async def end(context: Context) -> None:
    if context.route.detail or context.table.game.status == "lobby":
        # A lobby closes either way, and anyone may shelve one that is abandoned.
        await context.moves.stop(shelve=context.route.detail != "end")
        shelve = context.route.detail == "shelve"
        await context.acknowledge("Shelved. /adventure resume picks it up again." if shelve else "The game has ended.")
        return
    route = context.here
    if not context.moves.may_stop(shelve=True):
        context.moves.check_host()
    choices = [button("Shelve it for later", route.to("end", "shelve"))]
    if context.moves.may_stop(shelve=False):
        choices.append(button("End it for good", route.to("end", "end"), ButtonStyle.danger))
    await context.reply_privately("Stop here? A shelved game can be picked up another day.", row(*choices))
