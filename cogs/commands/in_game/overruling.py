"""The host's say on what an action is for, and how risky it is."""

from bot.game.errors import Refused
from bot.view.views import VoteView
from cogs.context import Context
from cogs.router import on_click
from cogs.ui import markup
from cogs.ui.widgets import choice, form, text

_RISKS = {
    "sure": "Sure: no roll",
    "safe": "Safe: a sound idea",
    "risky": "Risky: could go either way",
    "bold": "Bold: a long shot",
    "impossible": "Impossible",
}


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
