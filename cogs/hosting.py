"""The More panel, the settings, and the host's tools."""

from discord import ButtonStyle, app_commands, ui
from discord.ext import commands

from bot.game import voting
from bot.game.errors import Refused
from bot.game.game import Game
from bot.game.ratings import MATURE_ELSEWHERE
from bot.game.settings import MAX_NOTE, MAX_SEATS
from bot.table.moves import Moves
from cogs import labels, markup
from cogs.markup import plain
from cogs.router import clicked
from cogs.visit import Interaction, Visit
from cogs.widgets import Item, Route, button, field, form, menu, options, panel, row, small, text


class Hosting(commands.Cog):
    @app_commands.command(description="Host: take back the last turn")
    async def undo(self, interaction: Interaction) -> None:
        await undo(Visit(interaction))

    @app_commands.command(description="Host: have the last scene told again. The roll stays")
    async def retry(self, interaction: Interaction) -> None:
        await retry(Visit(interaction))


@clicked
async def begin(visit: Visit) -> None:
    await visit.moves.begin()
    await visit.done("The story begins.")


@clicked
async def more(visit: Visit) -> None:
    game, route = visit.table.game, visit.here
    playing, seat = game.status == "playing", game.seat_of(visit.actor.person.id)
    voting_open = playing and not game.telling
    aids = [button("Speak…", route.to("say_form"))] if seat and voting_open and not game.paused else []
    aids += [button("Hint", route.to("hint"))] if voting_open else []
    aids.append(button("How to play", route.to("how_to_play")))
    if seat:
        own = [button("Stop pinging me" if seat.ping else "Ping me each turn", route.to("ping"))]
        own += [button("Strike this scene", route.to("strike"))] if playing and visit.table.turn.number else []
        own.append(button("Leave", route.to("leave")))
    else:
        own = [button("Take a seat", route.to("join"), ButtonStyle.primary)]
    items = [text("**You**"), row(*aids), row(*own), ui.Separator()]
    if game.hosted_by(visit.actor):
        items += [text("**The table**"), *_host_tools(game, route)]
    else:
        items.append(text(small(f"{plain(game.host.name)} is the host.")))
        items.append(row(button("Topics to keep out…", route.to("avoid_form"))))
    await visit.show(panel(*items))


@clicked
async def finale(visit: Visit) -> None:
    """More, on the last card. Each button is checked when it is pressed, since the table has been cleared away."""
    route = visit.route
    await visit.show(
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
async def remove(visit: Visit) -> None:
    if visit.choice.startswith("p"):
        await visit.moves.remove_player(int(visit.choice[1:]))
    else:
        await visit.moves.remove_action(visit.choice)
    await visit.done("Removed.")


@clicked
async def undo(visit: Visit) -> None:
    await visit.rewind(Moves.undo)
    await visit.done("Undone.")


@clicked
async def retry(visit: Visit) -> None:
    await visit.rewind(Moves.retry)
    await visit.done("The scene will be told again.")


@clicked
async def pause(visit: Visit) -> None:
    await visit.moves.pause(paused := visit.route.detail == "1")
    await visit.done("Paused." if paused else "Resumed.")


@clicked
async def correct_form(visit: Visit) -> None:
    voting.open_to_votes(visit.table.game.but(paused=False), visit.route.turn)
    if markup.length(narration := visit.table.turn.narration) > markup.MESSAGE_LIMIT:
        raise Refused("That scene is too long for Discord's editor.")
    box = field("narration", "The last scene", markup.MESSAGE_LIMIT, value=narration)
    await visit.ask(form("Correct the text", visit.route.to("corrected"), box))


@clicked
async def corrected(visit: Visit) -> None:
    await visit.moves.correct(visit.answers["narration"])
    await visit.done("Corrected.")


@clicked
async def end(visit: Visit) -> None:
    if visit.route.detail or visit.table.game.status == "lobby":
        await visit.moves.stop(shelve=(shelve := visit.route.detail == "shelve"))
        await visit.done("Shelved. /adventure resume picks it up again." if shelve else "The game has ended.")
        return
    route = visit.here
    choices = (
        button("Shelve it for later", route.to("end", "shelve")),
        button("End it for good", route.to("end", "end"), ButtonStyle.danger),
    )
    await visit.whisper("Stop here? A shelved game can be picked up another day.", row(*choices))


@clicked
async def settings(visit: Visit) -> None:
    game, route = visit.table.game, Route("", visit.table.game.id)
    game.require_host(visit.actor)
    chosen = game.settings
    menus = [
        menu(name.capitalize(), route.to("setting", name), options(labels.SETTINGS[name], getattr(chosen, name)))
        for name in labels.applicable(visit.table.scenario)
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
    await visit.show(
        panel(text("**Settings**", *notes), *menus, row(button("Style and topics…", route.to("notes_form"))))
    )


@clicked
async def setting(visit: Visit) -> None:
    name, value = visit.route.detail, visit.choice
    if value == "mature" and not visit.age_restricted:
        raise Refused(MATURE_ELSEWHERE)
    if name == "seats":
        await visit.moves.configure(
            **({"locked": True} if value == "locked" else {"locked": False, "seats": int(value)})
        )
    else:
        await visit.moves.configure(**{name: value})
    await settings(visit)


@clicked
async def notes_form(visit: Visit) -> None:
    chosen = visit.table.game.settings
    style = field("style", "A note on style", MAX_NOTE, value=chosen.style, hint="Dry and funny", required=False)
    avoid = field(
        "avoid", "Topics to keep out", MAX_NOTE, value=chosen.avoid, hint="Spiders, harm to animals", required=False
    )
    await visit.ask(form("Style and topics", visit.route.to("notes"), style, avoid))


@clicked
async def notes(visit: Visit) -> None:
    await visit.moves.configure(**{name: " ".join(value.split()) for name, value in visit.answers.items()})
    await settings(visit)


@clicked
async def avoid_form(visit: Visit) -> None:
    topic = field("topic", "Which topic? Nobody learns who asked", 60, hint="Spiders")
    await visit.ask(form("Keep a topic out", visit.route.to("avoid"), topic))


@clicked
async def avoid(visit: Visit) -> None:
    await visit.moves.avoid(visit.answers["topic"])
    await visit.done("The narrator will keep that out.")
