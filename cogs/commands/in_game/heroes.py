"""Taking a seat, choosing a hero, and leaving."""

from contextlib import suppress

from bot.game.errors import Refused
from bot.game.person import MAX_ACTION
from bot.game.play import seating
from bot.game.story.heroes import Hero
from bot.table.facades.views import Views
from cogs.context import Context, written_out
from cogs.router import on_click
from cogs.ui import markup
from cogs.ui.widgets import Route, button, field, form, menu, options, row


@on_click("join", cost="click")
async def join(context: Context) -> None:
    context.moves.check_join()
    await _sit_down(context, None)


def require_permission(context: Context) -> None:
    if context.table.game.seat_of(context.actor.person.id) is None:
        context.bot.checks.require(context.interaction, "join")


async def _sit_down(context: Context, hero: Hero | None) -> None:
    table = context.table
    require_permission(context)
    await context.moves.join(hero)
    seat = table.game.seat_of(context.actor.person.id)
    welcome = f"You play {seat.hero.name}, {seat.hero.role}." if seat and seat.hero else "You are in."
    has_hero = seat is not None and seat.hero is not None
    may_swap = has_hero and context.views.allowed(context.actor).swap
    swap = [row(button("Choose another hero", Route("heroes", table.game.id)))] if may_swap else []
    if table.head is None:
        if hero and swap:
            async with context.confirming():
                await context.reply_privately(written_out({welcome: context.views.hero(hero)}), *swap)
        else:
            await context.acknowledge(welcome)
        return
    sheet = context.views.sheet(context.actor).page if has_hero else {}
    # On the first turn, the card is the whole story.
    recap = await Views(table).recap() if table.turn.number else ""
    if context.route.verb == "join" and context.route.detail:
        # The vote that brought them here counts, unless it has closed meanwhile.
        with suppress(Refused):
            await context.moves.vote(context.route.detail)
    parts = recap and f"The story so far:\n\n{markup.prose(recap)}", written_out(sheet)
    await context.reply_privately("\n\n".join(filter(None, parts)), *swap, heading=f"**{markup.plain(welcome)}**")


@on_click("heroes", cost="click")
async def heroes(context: Context) -> None:
    seating.require_choice(context.table.game, context.actor.person)
    scenario, route = context.table.scenario, context.route
    free = {hero.name: hero for hero in seating.free_heroes(context.table.game, scenario)}
    skills = {name: f" (good at {hero.skill})" if scenario.dice else "" for name, hero in free.items()}
    names = {name: f"{name}, {hero.role}{skills[name]}" for name, hero in free.items()}
    choices = options(names, notes={name: hero.about or "" for name, hero in free.items()})
    ready_made = [menu("Ready-made heroes…", route.to("hero_chosen"), choices)] if free else []
    await context.reply_privately(
        "**Who will you be?**", *ready_made, row(button("Make my own…", route.to("hero_form")))
    )


@on_click("hero_chosen", cost="click")
async def hero_chosen(context: Context) -> None:
    await _sit_down(context, next(hero for hero in context.table.scenario.heroes if hero.name == context.choice))


@on_click("hero_form", cost="click")
async def hero_form(context: Context) -> None:
    hint = "A retired pirate who talks her way out of anything"
    fields = field("name", "Name", 32), field("about", "Who are they, in a sentence?", MAX_ACTION, hint=hint)
    await context.open_form(form("Your hero", context.route.to("hero_made"), *fields))


@on_click("hero_made", cost="reply")
async def hero_made(context: Context) -> None:
    moves = context.moves
    require_permission(context)
    await context.defer()
    hero = await moves.make_hero(context.answers["name"], context.answers["about"])
    await _sit_down(context, hero)


@on_click("leave", cost="click")
async def leave(context: Context) -> None:
    await context.moves.leave()
    await context.acknowledge("You have left the table. Click any option to come back.")
