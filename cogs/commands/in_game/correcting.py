"""The host's forms for correcting the game."""

from bot.game.asides.corrections import KINDS, Detail
from bot.game.errors import Refused
from cogs.context import Context
from cogs.router import on_click
from cogs.ui.widgets import Item, Route, choice, field, form, menu, options


def _possible(context: Context) -> dict[str, tuple[Detail, ...]]:
    return {
        kind: details for kind, details in context.views.correctable(context.actor).items() if details[0].choices != {}
    }


def corrections_menu(context: Context, route: Route) -> Item:
    return menu(
        "Correct the game…", route.to("fix_form"), options({kind: KINDS[kind].title for kind in _possible(context)})
    )


def _input(name: str, detail: Detail) -> Item:
    if detail.choices:
        return choice(name, detail.question, detail.choices, detail.usual or None)
    return field(name, detail.question, detail.longest, value=detail.usual, hint=detail.hint, required=detail.required)


@on_click("fix_form", cost="click")
async def fix_form(context: Context) -> None:
    context.moves.check_host()
    context.moves.check_correct()
    kind, picked = (context.route.detail, context.choice) if context.route.detail else (context.choice, "")
    if kind not in (possible := _possible(context)):
        raise Refused("There is nothing of that kind to correct now.")
    (subject, *value), again = possible[kind], context.route.to("fix_form", kind)
    if (choices := await context.narrow(subject.question, subject.choices or {}, picked, again)) is not None:
        fields = map(_input, ("subject", "value"), (subject._replace(choices=choices), *value))
        await context.open_form(form(KINDS[kind].title, context.route.to("fixed", kind), *fields))


@on_click("fixed", cost=lambda context: "reply" if context.route.detail in ("goal", "scene") else "click")
async def fixed(context: Context) -> None:
    await context.free_moves.correct(context.route.detail, context.answers["subject"], context.answers.get("value", ""))
    await context.acknowledge("Done. Undo, under More, takes it back.")


@on_click("unfix", cost="click")
async def unfix(context: Context) -> None:
    await context.free_moves.undo_correction()
    await context.acknowledge("The correction is undone.")
