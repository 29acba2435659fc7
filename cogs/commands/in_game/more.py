"""The More panel: whatever one person may do that the card has no room for."""

from discord import ButtonStyle, ui

from bot.view.views import Allowed
from cogs.commands.in_game.correcting import corrections_menu
from cogs.context import Context
from cogs.router import on_click
from cogs.ui.markup import plain
from cogs.ui.widgets import Item, Route, button, menu, options, panel, row, small, text

_COMFORT = "If the story goes somewhere you would rather it didn't. Nobody learns who asked."


@on_click("more", cost="click")
async def more(context: Context) -> None:
    game, route, may = context.table.game, context.here, context.views.allowed(context.actor)
    aids = [button("Speak to the party…", route.to("say_form"))] if may.speak else []
    aids += [button("Hint", route.to("hint"))] if may.hint else []
    aids += [button("Picture", route.to("picture"))] if may.picture else []
    aids.append(button("How to play", route.to("how_to_play")))
    if may.seated:
        ping = button("Stop pinging me" if may.pinged else "Ping me each turn", route.to("ping"))
        own = [ping, button("Leave", route.to("leave"))]
    else:
        own = [button("Take a seat", route.to("join"), ButtonStyle.primary)]
    comfort = [button("Strike this scene", route.to("strike"))] if may.strike else []
    comfort += [button("Topics to keep out…", route.to("avoid_form"))] if may.seated and not may.host else []
    items = [text("**You**"), row(*aids), row(*own)]
    items += [text(small(_COMFORT)), row(*comfort)] if comfort else []
    items.append(ui.Separator())
    if may.host:
        items += [text("**The table**"), *_host_tools(may, route, paused=game.paused)]
        items += [corrections_menu(context, route)] if may.revise and not game.telling else []
    else:
        items.append(text(small(f"{plain(game.host.name)} is the host.")))
    await context.show(panel(*items))


def _host_tools(may: Allowed, route: Route, *, paused: bool) -> list[Item]:
    table = [button("Settings", route.to("settings"))]
    tools = []
    if may.revise:
        undo = ("Undo the correction", "unfix") if may.uncorrect else ("Undo", "undo")
        story = [("Retell", "retry"), undo, ("Correct the text…", "correct_form")]
        tools.append(row(*(button(label, route.to(verb)) for label, verb in story)))
        table.append(button("Resume" if paused else "Pause", route.to("pause", int(not paused))))
    tools.append(row(*table, button("End the game…", route.to("end"), ButtonStyle.danger)))
    if may.overrulable:
        tools.append(menu("Overrule an action…", route.to("overrule_form"), options(may.overrulable)))
    removable = {f"p{player}": f"Remove {name}" for player, name in may.removable_players.items()}
    removable |= {option: f"Remove “{words}”" for option, words in may.removable_actions.items()}
    if removable:
        tools.append(menu("Remove a player or an action…", route.to("remove"), options(removable)))
    return tools


@on_click("finale", cost="click")
async def finale(context: Context) -> None:
    """More, on the last card. Each button is checked when it is pressed, since the table has been cleared away."""
    route = context.route
    await context.show(
        panel(
            text("**You**", small(_COMFORT)),
            row(button("Strike this scene", route.to("strike"))),
            ui.Separator(),
            text("**The host**"),
            row(button("Retell", route.to("retry")), button("Undo", route.to("undo"))),
        )
    )
