"""The host's forms for correcting the game and overruling an action."""

from bot.game.asides.corrections import KINDS, Detail
from bot.game.errors import Refused
from bot.view.views import VoteView
from cogs.context import Context
from cogs.router import on_click
from cogs.ui import markup
from cogs.ui.widgets import Item, Route, choice, field, form, menu, options, text

_RISKS = {
    "sure": "Sure: no roll",
    "safe": "Safe: a sound idea",
    "risky": "Risky: could go either way",
    "bold": "Bold: a long shot",
    "impossible": "Impossible",
}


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
    await context.acknowledge("Done. Undo, in the host's tools, takes it back.")


@on_click("unfix", cost="click")
async def unfix(context: Context) -> None:
    await context.free_moves.undo_correction()
    await context.acknowledge("The correction is undone.")


@on_click("overrule_form", cost="click")
async def overrule_form(context: Context) -> None:
    context.moves.check_host()
    context.moves.check_correct()
    view = context.views.latest_turn()
    assert isinstance(view, VoteView)
    if (option := next((each for each in view.options if each.id == context.choice), None)) is None:
        raise Refused("That action is no longer on the ballot.")
    aim, risk = (option.ruling.goal, option.ruling.risk) if option.ruling else (None, "risky")
    goals = {str(goal.number): goal.text for goal in view.goals} | {"0": "No goal"}
    risks = _RISKS if context.table.scenario.dice else {"sure": "It can be done", "impossible": "Impossible"}
    # An impossible action has no goal or risk yet, so the host has to choose both.
    chosen = None if option.is_impossible else next((number for number, name in goals.items() if name == aim), "0")
    fields = (
        text(f"**{markup.plain(option.text)}**"),
        choice("goal", "What is it for?", goals, chosen),
        choice("risk", "How risky is it?", risks, None if option.is_impossible else risk),
    )
    route = context.route.to("overruled", f"{option.id} {option.fingerprint}")
    await context.open_form(form("Overrule", route, *fields))


@on_click("overruled", cost="click")
async def overruled(context: Context) -> None:
    option, _, fingerprint = context.route.detail.partition(" ")
    await context.moves.overrule(option, context.answers["risk"], int(context.answers["goal"]) or None, fingerprint)
    await context.acknowledge("The card shows your ruling.")
