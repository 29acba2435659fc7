"""The More panel, the settings, and the host's tools."""

from discord import ButtonStyle, app_commands, ui
from discord.ext import commands

from bot.game import voting
from bot.game.access.ratings import MATURE_ELSEWHERE
from bot.game.errors import Refused
from bot.game.game import Game
from bot.game.settings import MAX_NOTE, MAX_SEATS
from bot.table.moves import Moves
from cogs.context import Context, Interaction
from cogs.router import clicked
from cogs.ui import labels, markup
from cogs.ui.markup import plain
from cogs.ui.widgets import Item, Route, button, field, form, menu, options, panel, row, small, text


class Hosting(commands.Cog):
    @app_commands.command(description="Host: take back the last turn")
    async def undo(self, interaction: Interaction) -> None:
        await undo(Context(interaction))

    @app_commands.command(description="Host: have the last scene told again. The roll stays")
    async def retry(self, interaction: Interaction) -> None:
        await retry(Context(interaction))


@clicked
async def begin(context: Context) -> None:
    await context.moves.begin()
    await context.acknowledge("The story begins.")


@clicked
async def more(context: Context) -> None:
    game, route = context.table.game, context.here
    playing, seat = game.status == "playing", game.seat_of(context.actor.person.id)
    voting_open = playing and not game.telling
    aids = [button("Speak…", route.to("say_form"))] if seat and voting_open and not game.paused else []
    aids += [button("Hint", route.to("hint"))] if voting_open else []
    aids.append(button("How to play", route.to("how_to_play")))
    if seat:
        own = [button("Stop pinging me" if seat.ping else "Ping me each turn", route.to("ping"))]
        own += [button("Strike this scene", route.to("strike"))] if playing and context.table.turn.number else []
        own.append(button("Leave", route.to("leave")))
    else:
        own = [button("Take a seat", route.to("join"), ButtonStyle.primary)]
    items = [text("**You**"), row(*aids), row(*own), ui.Separator()]
    if game.hosted_by(context.actor):
        items += [text("**The table**"), *_host_tools(game, route)]
    else:
        items.append(text(small(f"{plain(game.host.name)} is the host.")))
        items.append(row(button("Topics to keep out…", route.to("avoid_form"))))
    await context.show(panel(*items))


@clicked
async def finale(context: Context) -> None:
    """More, on the last card. Each button is checked when it is pressed, since the table has been cleared away."""
    route = context.route
    await context.show(
        panel(
            text("**You**"),
            row(button("Strike this scene", route.to("strike"))),
            ui.Separator(),
            text("**The host**"),
            row(button("Retell", route.to("retry")), button("Undo", route.to("undo"))),
        )
    )


def _host_tools(game: Game, route: Route) -> list[Item]:
    table = [button("Settings", route.to("settings"))]
    tools = []
    if game.status == "playing":
        story = [("Retell", "retry"), ("Undo", "undo"), ("Correct the text…", "correct_form")]
        tools.append(row(*(button(label, route.to(verb)) for label, verb in story)))
        table.append(button("Resume" if game.paused else "Pause", route.to("pause", int(not game.paused))))
    tools.append(row(*table, button("End the game…", route.to("end"), ButtonStyle.danger)))
    removable = {f"p{seat.player.id}": f"Remove {seat.player.name}" for seat in game.seats if seat.player != game.host}
    for option in game.ballot.options if game.ballot and not game.telling else ():
        if option.kind == "written":
            removable[option.place] = f"Remove “{option.text}”"
    if removable:
        tools.append(menu("Remove a player or an action…", route.to("remove"), options(removable)))
    return tools


@clicked
async def remove(context: Context) -> None:
    if context.choice.startswith("p"):
        await context.moves.remove_player(int(context.choice[1:]))
    else:
        await context.moves.remove_action(context.choice)
    await context.acknowledge("Removed.")


@clicked
async def undo(context: Context) -> None:
    await context.rewind(Moves.undo)
    await context.acknowledge("Undone.")


@clicked
async def retry(context: Context) -> None:
    await context.rewind(Moves.retry)
    await context.acknowledge("The scene will be told again.")


@clicked
async def pause(context: Context) -> None:
    await context.moves.pause(paused := context.route.detail == "1")
    await context.acknowledge("Paused." if paused else "Resumed.")


@clicked
async def correct_form(context: Context) -> None:
    voting.open_to_votes(context.table.game.but(paused=False), context.route.turn)
    if markup.length(narration := context.table.turn.narration) > markup.MESSAGE_LIMIT:
        raise Refused("That scene is too long for Discord's editor.")
    box = field("narration", "The last scene", markup.MESSAGE_LIMIT, value=narration)
    await context.open_form(form("Correct the text", context.route.to("corrected"), box))


@clicked
async def corrected(context: Context) -> None:
    await context.moves.correct(context.answers["narration"])
    await context.acknowledge("Corrected.")


@clicked
async def end(context: Context) -> None:
    if context.route.detail or context.table.game.status == "lobby":
        await context.moves.stop(shelve=(shelve := context.route.detail == "shelve"))
        await context.acknowledge("Shelved. /adventure resume picks it up again." if shelve else "The game has ended.")
        return
    route = context.here
    choices = (
        button("Shelve it for later", route.to("end", "shelve")),
        button("End it for good", route.to("end", "end"), ButtonStyle.danger),
    )
    await context.reply_privately("Stop here? A shelved game can be picked up another day.", row(*choices))


@clicked
async def settings(context: Context) -> None:
    game, route = context.table.game, Route("", context.table.game.id)
    game.require_host(context.actor)
    chosen = game.settings
    menus = [
        menu(name.capitalize(), route.to("setting", name), options(labels.SETTINGS[name], getattr(chosen, name)))
        for name in labels.applicable(context.table.scenario)
    ]
    seats = {"locked": "Locked: nobody else may join"} | {
        str(n): f"Up to {n} player{'s' * (n > 1)}" for n in range(1, MAX_SEATS + 1)
    }
    menus.append(
        menu("Seats", route.to("setting", "seats"), options(seats, "locked" if chosen.locked else str(chosen.seats)))
    )
    notes = (
        small(chosen.style and f"Style: {plain(chosen.style)}"),
        small(chosen.avoid and f"Kept out: {plain(chosen.avoid)}"),
    )
    await context.show(
        panel(text("**Settings**", *notes), *menus, row(button("Style and topics…", route.to("notes_form"))))
    )


@clicked
async def setting(context: Context) -> None:
    name, value = context.route.detail, context.choice
    if value == "mature" and not context.age_restricted:
        raise Refused(MATURE_ELSEWHERE)
    if name == "seats":
        await context.moves.configure(
            **({"locked": True} if value == "locked" else {"locked": False, "seats": int(value)})
        )
    else:
        await context.moves.configure(**{name: value})
    await settings(context)


@clicked
async def notes_form(context: Context) -> None:
    chosen = context.table.game.settings
    style = field("style", "A note on style", MAX_NOTE, value=chosen.style, hint="Dry and funny", required=False)
    avoid = field(
        "avoid", "Topics to keep out", MAX_NOTE, value=chosen.avoid, hint="Spiders, harm to animals", required=False
    )
    await context.open_form(form("Style and topics", context.route.to("notes"), style, avoid))


@clicked
async def notes(context: Context) -> None:
    await context.moves.configure(**{name: " ".join(value.split()) for name, value in context.answers.items()})
    await settings(context)


@clicked
async def avoid_form(context: Context) -> None:
    topic = field("topic", "Which topic? Nobody learns who asked", 60, hint="Spiders")
    await context.open_form(form("Keep a topic out", context.route.to("avoid"), topic))


@clicked
async def avoid(context: Context) -> None:
    await context.moves.avoid(context.answers["topic"])
    await context.acknowledge("The narrator will keep that out.")
