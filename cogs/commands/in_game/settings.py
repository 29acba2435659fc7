"""A table's settings, and the topics that it keeps out."""

from bot.game.settings import MAX_NOTE, MAX_SEATS
from cogs.commands.in_game.pictures import require_attach_files
from cogs.context import Context
from cogs.router import on_click
from cogs.ui import labels
from cogs.ui.markup import plain
from cogs.ui.widgets import Route, button, field, form, menu, options, panel, row, small, text

# These are on a second page, so that each fits a phone's screen.
_RARER = ("reply", "heroes", "pictures", "voice", "seats")


@on_click("settings", cost="click")
async def show_settings(context: Context) -> None:
    game, route = context.table.game, Route("", context.table.game.id)
    context.moves.check_host()
    chosen, rarer = game.settings, context.route.detail in ("rarer", *_RARER)
    menus = [
        menu(name.capitalize(), route.to("setting", name), options(labels.SETTINGS[name], value))
        for name, value in context.views.settings().items()
        if (name in _RARER) == rarer
    ]
    seats = {"locked": "Locked: nobody else may join"} | {
        str(n): f"Up to {n} player{'s' * (n > 1)}" for n in range(1, MAX_SEATS + 1)
    }
    taken = options(seats, "locked" if chosen.locked else str(chosen.seats))
    menus += [menu("Seats", route.to("setting", "seats"), taken)] if rarer else []
    other = button("Back", route.to("settings")) if rarer else button("More settings", route.to("settings", "rarer"))
    notes = (
        small(chosen.style and f"Style: {plain(chosen.style)}"),
        small(chosen.avoid and f"Kept out: {plain(chosen.avoid)}"),
    )
    await context.show(
        panel(text("**Settings**", *notes), *menus, row(button("Style and topics…", route.to("notes_form")), other))
    )


@on_click("setting", cost="click")
async def setting(context: Context) -> None:
    name, value = context.route.detail, context.choice
    if name in ("pictures", "voice") and value == "on":
        require_attach_files(context)
    if name == "seats":
        await context.moves.configure(
            **({"locked": True} if value == "locked" else {"locked": False, "seats": int(value)})
        )
    else:
        await context.moves.configure(**{name: value})
    await show_settings(context)


@on_click("notes_form", cost="click")
async def notes_form(context: Context) -> None:
    chosen = context.table.game.settings
    style = field("style", "A note on style", MAX_NOTE, value=chosen.style, hint="Dry and funny", required=False)
    avoid = field(
        "avoid", "Topics to keep out", MAX_NOTE, value=chosen.avoid, hint="Spiders, harm to animals", required=False
    )
    await context.open_form(form("Style and topics", context.route.to("notes"), style, avoid))


@on_click("notes", cost="click")
async def notes(context: Context) -> None:
    await context.moves.configure(**{name: " ".join(value.split()) for name, value in context.answers.items()})
    await show_settings(context)


@on_click("avoid_form", cost="click")
async def avoid_form(context: Context) -> None:
    topic = field("topic", "Which topic? Nobody learns who asked", 60, hint="Spiders")
    await context.open_form(form("Keep a topic out", context.route.to("avoid"), topic))


@on_click("avoid", cost="click")
async def avoid(context: Context) -> None:
    await context.moves.avoid(context.answers["topic"])
    await context.acknowledge("The narrator will keep that out.")
