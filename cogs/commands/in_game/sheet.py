"""A player's sheet, and the free moves that are made from it."""

from discord import ButtonStyle

from bot.game.asides.free_moves import DropItem, GiveItem, Help, SpendItem, TakeItem, UseItem, UseSignature
from bot.game.errors import Refused
from bot.game.person import MAX_ACTION
from bot.game.play import seating
from bot.view.views import AsideView, ItemView
from cogs.context import Context, written_out
from cogs.router import on_click
from cogs.ui.markup import plain
from cogs.ui.widgets import Item, Route, button, choice, field, form, menu, options, row, small, text

_NO_EFFECT = "Using it here only goes into the story. For better odds, write an action with it under My idea…"


@on_click("sheet", cost="click")
async def sheet(context: Context) -> None:
    await _sheet(context)


async def _sheet(context: Context, news: str = "") -> None:
    # Its buttons name no turn, so that a sheet left open goes on working.
    view, now = context.views.sheet(context.actor), Route("", context.table.game.id)
    moves = [button(f"Use “{view.signature}”", now.to("signature"), ButtonStyle.primary)] if view.signature else []
    moves += [button("Help with the next roll", now.to("help"))] if view.may_help and not view.everyone_acts else []
    moves += [button("Level up", Route("advances", now.game))] if context.views.advance(context.actor) else []
    moves += [button("Pronouns and look…", now.to("describe_form"))] if view.party else []
    tail = [row(*moves)] if moves else []
    if view.may_help and view.everyone_acts:
        tail.append(menu("Help with the next roll of…", now.to("help"), options({name: name for name in view.friends})))
    if things := {item.key: f"{item.label}{' (in the pack)' * item.in_the_pack}" for item in view.items}:
        tail.append(menu("Give, use or spend…", now.to("item"), options(things)))
    note = "These take no vote." + " Helping raises a friend's chance, and you share the risk." * view.may_help
    await context.reply_privately(written_out(view.page), *[text(small(note)), *tail] if tail else [], heading=news)


@on_click("describe_form", cost="click")
async def describe_form(context: Context) -> None:
    if (hero := seating.seat_for(context.table.game, context.actor.person).hero) is None:
        raise Refused("This story has no heroes to describe.")
    pronouns = field("pronouns", "Pronouns", 32, value=hero.pronouns or "", hint="she/her", required=False)
    look = field("look", "Look", MAX_ACTION, value=hero.look or "", hint="Tall, with a broken nose", required=False)
    await context.open_form(form(hero.name, context.route.to("described"), pronouns, look))


@on_click("described", cost="click")
async def described(context: Context) -> None:
    await context.moves.describe(context.answers["pronouns"], context.answers["look"])
    async with context.confirming():
        await _sheet(context)


@on_click("standing", cost="click")
async def standing(context: Context) -> None:
    await context.reply_privately(written_out(context.views.standing()))


@on_click("look", cost="click")
async def look(context: Context) -> None:
    await _look(context)


async def _look(context: Context, news: str = "") -> None:
    turn, now, tail = context.views.latest_turn().turn, Route("", context.table.game.id), []
    if context.views.allowed(context.actor).speak:
        tail += (
            [menu("Take…", now.to("take"), options({label[:100]: label for label in turn.things}))]
            if turn.things
            else []
        )
        tail += (
            [menu("Vote to go to…", now.to("go"), options({name: name for name in turn.exits}))] if turn.exits else []
        )
    await context.reply_privately(written_out(context.views.look()), *tail, heading=news)


@on_click("take", cost="click")
async def take(context: Context) -> None:
    done = await context.free_moves.make(TakeItem.checked, context.choice)
    async with context.confirming():
        await _look(context, f"✅ {plain(done.caption)}")


@on_click("go", cost="click")
async def go(context: Context) -> None:
    await context.moves.go(context.choice)
    await context.acknowledge("It is on the ballot, with your vote.")


@on_click("drop", cost="click")
async def drop(context: Context) -> None:
    await _show(context, await context.free_moves.make(DropItem.checked, _item(context, context.route.detail).held))


async def _show(context: Context, done: AsideView) -> None:
    async with context.confirming():
        await _sheet(context, "\n".join(f"✅ {plain(line)}" for line in done.lines))


@on_click("signature", cost="click")
async def signature(context: Context) -> None:
    await _show(context, await context.free_moves.make(UseSignature.checked))


@on_click("help", cost="click")
async def help_(context: Context) -> None:
    await _show(context, await context.free_moves.make(Help.checked, context.choice))


def _item(context: Context, key: str) -> ItemView:
    if found := next((item for item in context.views.sheet(context.actor).items if item.key == key), None):
        return found
    raise Refused("That has changed since. Open your sheet again.")


def _takers(context: Context, item: ItemView) -> dict[str, str]:
    view = context.views.sheet(context.actor)
    return {name: name for name in (view.party if item.in_the_pack else view.friends)}


@on_click("item", cost="click")
async def item(context: Context) -> None:
    chosen, route = _item(context, context.choice), context.route
    buttons = [button("Use it", route.to("use", chosen.key)), button("Drop it", route.to("drop", chosen.key))]
    buttons += [button("Give…", route.to("give_form", chosen.key))] if _takers(context, chosen) else []
    tail = [row(*buttons, button("Spend…", route.to("spend_form", chosen.key)), button("Back", route.to("sheet")))]
    if chosen.has_an_effect and (friends := context.views.sheet(context.actor).friends):
        tail.append(menu("Use it on…", route.to("use_on", chosen.key), options({name: name for name in friends})))
    note = "It takes effect at once." if chosen.has_an_effect else _NO_EFFECT
    await context.reply_privately(f"-# {note}", *tail, heading=f"**{plain(chosen.label)}**")


@on_click("use", cost="click")
async def use(context: Context) -> None:
    await _show(context, await context.free_moves.make(UseItem.checked, _item(context, context.route.detail).held))


@on_click("use_on", cost="click")
async def use_on(context: Context) -> None:
    await _show(
        context,
        await context.free_moves.make(UseItem.checked, _item(context, context.route.detail).held, context.choice),
    )


def _how_many(item: ItemView) -> list[Item]:
    return [field("count", f"How many, of {item.number}?", 9, value="1")] if item.number > 1 else []


def _count(context: Context) -> int:
    if not (typed := context.answers.get("count", "1").strip()).isdecimal() or not int(typed):
        raise Refused("Give how many as a number, such as 2.")
    return int(typed)


@on_click("give_form", cost="click")
async def give_form(context: Context) -> None:
    chosen = _item(context, context.route.detail)
    fields = choice("hero", "To whom?", _takers(context, chosen)), *_how_many(chosen)
    await context.open_form(form(f"Give: {chosen.label}", context.route.to("given", chosen.key), *fields))


@on_click("given", cost="click")
async def given(context: Context) -> None:
    held = _item(context, context.route.detail).held
    await _show(
        context, await context.free_moves.make(GiveItem.checked, held, _count(context), context.answers["hero"])
    )


@on_click("spend_form", cost="click")
async def spend_form(context: Context) -> None:
    chosen = _item(context, context.route.detail)
    fields = *_how_many(chosen), field("purpose", "On what?", MAX_ACTION, hint="A hot pie", required=False)
    await context.open_form(form(f"Spend: {chosen.label}", context.route.to("spent", chosen.key), *fields))


@on_click("spent", cost="click")
async def spent(context: Context) -> None:
    held = _item(context, context.route.detail).held
    await _show(
        context,
        await context.free_moves.make(SpendItem.checked, held, _count(context), context.answers.get("purpose", "")),
    )
