"""More and the host's tools: whatever one person may do that the card has no room for."""

from discord import ButtonStyle

from bot.game.errors import Refused
from bot.table.facades.views import Views
from bot.view import captions
from bot.view.views import Allowed, VoteView
from cogs.commands.in_game.correcting import corrections_menu
from cogs.context import Context
from cogs.router import on_click
from cogs.ui.markup import plain
from cogs.ui.widgets import Item, Route, button, menu, options, panel, row, small, text

_COMFORT = "If the story goes too far for you. Nobody learns who asked."


@on_click("more", cost="click")
async def more(context: Context) -> None:
    game, route, may = context.table.game, context.here, context.views.allowed(context.actor)
    begun, view = game.status != "lobby", context.views.latest_turn() if may.speak else None
    # These name no turn, so that a panel left open goes on working.
    always = Route("", game.id)
    items = _row(
        always, (begun and may.seated, "Sheet", "sheet"), (begun, "Journal", "journal"), (begun, "Look", "look")
    )
    items += _row(
        route, (may.hint, "Hint", "hint"), (may.hint, "Details", "standing"), (may.picture, "Picture", "picture")
    )
    if isinstance(view, VoteView) and view.controls and not any(option.finale for option in view.options):
        controls = {str(index): label for index, label in view.controls.items()}
        items.append(menu("Steer the story…", route.to("direct"), options(controls)))
    if may.reread:
        kinds = {str(kind): words for kind, words in captions.KINDS.items()}
        items.append(menu("My action was misread. It is…", route.to("reread"), options(kinds)))
    items += _row(
        route,
        (True, "How to play", "how_to_play"),
        (may.seated, "Stop pings" if may.pinged else "Ping me", "ping"),
        (may.seated, "Leave", "leave"),
        (may.join and not may.seated, "Take a seat", "join"),
    )
    # The host has the whole list, in the settings.
    items += _comfort(may._replace(avoid=may.avoid and not may.host), route)
    items += _row(route, (bool(_table_tools(context, may, route)), "Host's tools", "tools"))
    if not may.host:
        standing_in = f", and {game.stand_in.name} stands in" if game.stand_in else ""
        items.append(text(small(plain(f"{game.host.name} is the host{standing_in}."))))
    await context.show(panel(*items))


@on_click("tools", cost="click")
async def tools(context: Context) -> None:
    if not (items := _table_tools(context, context.views.allowed(context.actor), context.here)):
        context.moves.check_host()
    await context.show(panel(text("**Host's tools**"), *items))


def _row(route: Route, *buttons: tuple[bool, str, str]) -> list[Item]:
    """Each is whether to offer it, its label and its verb."""
    offered = [button(label, route.to(verb)) for wanted, label, verb in buttons if wanted]
    return [row(*offered)] if offered else []


def _comfort(may: Allowed, route: Route) -> list[Item]:
    buttons = _row(route, (may.strike, "Strike this scene", "strike"), (may.avoid, "Topics to keep out…", "avoid_form"))
    return [text(small(_COMFORT)), *buttons] if buttons else []


def _story_tools(may: Allowed, route: Route) -> list[Item]:
    undo = (may.undo, "Undo the correction", "unfix") if may.uncorrect else (may.undo, "Undo", "undo")
    return _row(route, (may.retell, "Retell", "retry"), undo, (may.correct, "Correct the text…", "correct_form"))


def _table_tools(context: Context, may: Allowed, route: Route) -> list[Item]:
    paused = context.table.game.paused
    table = [button("Settings", route.to("settings"))] if may.host else []
    if may.pause:
        table.append(button("Resume" if paused else "Pause", route.to("pause", int(not paused))))
    if context.moves.may_stop(shelve=True):
        table.append(button("End the game…" if may.host else "Shelve the game…", route.to("end"), ButtonStyle.danger))
    tools = [*_story_tools(may, route), *([row(*table)] if table else [])]
    if may.overrulable:
        tools.append(menu("Overrule an action…", route.to("overrule_form"), options(may.overrulable)))
    removable = {f"p{player}": f"Remove {name}" for player, name in may.removable_players.items()}
    removable |= {option: f"Remove “{words}”" for option, words in may.removable_actions.items()}
    if removable:
        tools.append(menu("Remove a player or an action…", route.to("remove"), options(removable)))
    return [*tools, corrections_menu(context, route)] if may.correct else tools


@on_click("finale", cost="click")
async def finale(context: Context) -> None:
    """More, on the last card."""
    route = context.route
    table = await context.bot.tables.finished(route.game, context.interaction.channel_id)
    may = Views(table).allowed(context.actor)._replace(avoid=False)
    if not (items := [*_comfort(may, route), *_story_tools(may, route)]):
        raise Refused("Only those who played can strike or take back this ending.")
    await context.show(panel(*items))
