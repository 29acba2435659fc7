"""The host's forms for correcting the game."""

from typing import NamedTuple

from bot.game.errors import Refused
from bot.game.play.asides.corrections import MAX_NOTE, Correction
from bot.game.story.people import REGARD
from cogs.context import Context
from cogs.router import on_click
from cogs.ui.widgets import Item, Route, choice, field, form, menu, options


class _Form(NamedTuple):
    title: str
    subject: str
    longest: int = 32
    value: str = ""
    hint: str | None = None
    usual: str = ""
    """What the form's text box holds at first."""


_FORMS = {
    "add": _Form("Add an item", "What is it?", 80),
    "remove": _Form("Remove an item", "Which?"),
    "health": _Form("Set a hero's health", "Whose?", value="Health, from 0 to 100"),
    "condition": _Form("Set or end a condition", "Whose?", value="The condition, or “none”", hint="soaked"),
    "person": _Form("Add or describe a person", "Their name", value="Who are they?"),
    "gone": _Form("Take a person out of the scene", "Who?"),
    "regard": _Form("Set how someone regards the party", "Who?"),
    "goal": _Form("Set or complete a goal", "Which?", value="How many steps are done, or “done”", usual="done"),
    "place": _Form("Rename the place", "Where is the party?", 80),
    "scene": _Form("Go to another scene", "Its number, or “next”", 4, usual="next"),
    "note": _Form("Send the narrator a private note", "What should the next turn do?", MAX_NOTE, hint="Make it rain"),
}
_PACK = "the party's pack"


def corrections_menu(context: Context, route: Route) -> Item:
    possible = context.views.correctable()
    kinds = {kind: each.title for kind, each in _FORMS.items() if kind in possible}
    return menu("Correct the game…", route.to("fix_form"), options(kinds))


@on_click("fix_form", cost="click")
async def fix_form(context: Context) -> None:
    context.moves.check_host()
    context.moves.check_correct()
    kind, picked = (context.route.detail, context.choice) if context.route.detail else (context.choice, "")
    if (subjects := context.views.correctable().get(kind)) is None:
        raise Refused("There is nothing of that kind to correct now.")
    asked = _FORMS[kind]
    if (subjects := await context.narrow(asked.subject, subjects, picked, context.route.to("fix_form", kind))) is None:
        return
    if subjects:
        fields = [choice("subject", asked.subject, subjects)]
    else:
        fields = [field("subject", asked.subject, asked.longest, value=asked.usual, hint=asked.hint)]
    if kind == "regard":
        fields.append(choice("value", "They are", {word: word.capitalize() for word in REGARD.values()}))
    elif kind == "add" and (heroes := {hero.name: hero.name for hero in context.table.game.party}):
        fields.append(choice("value", "Who has it?", {_PACK: _PACK.capitalize()} | heroes, _PACK))
    elif asked.value:
        fields.append(field("value", asked.value, 100, value=asked.usual, hint=asked.hint, required=kind != "person"))
    await context.open_form(form(asked.title, context.route.to("fixed", kind), *fields))


@on_click("fixed", cost=lambda context: "reply" if context.route.detail in ("goal", "scene") else "click")
async def fixed(context: Context) -> None:
    subject, value = context.answers["subject"], context.answers.get("value", "")
    await context.free_moves.correct(Correction(context.route.detail, subject, "" if value == _PACK else value))
    await context.acknowledge("Done. Undo, under More, takes it back.")


@on_click("unfix", cost="click")
async def unfix(context: Context) -> None:
    await context.free_moves.undo_correction()
    await context.acknowledge("The correction is undone.")
