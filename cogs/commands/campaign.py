"""Going on to the next adventure: opening its lobby, the vote on a hook, and each hero's advance."""

from bot.game.errors import Refused
from bot.library.generator.generate import MAX_PREMISE
from bot.table import campaigns
from bot.table.campaigns import CampaignMoves
from cogs.commands.in_game.heroes import require_permission
from cogs.commands.starting import require_fit_channel
from cogs.context import Context
from cogs.router import on_click
from cogs.ui.markup import plain
from cogs.ui.widgets import Route, field, form, menu, options


@on_click("next", cost="world")
async def next_adventure(context: Context) -> None:
    """Opens a sequel from a last card, or from the menu of campaigns."""
    tables, stored = context.bot.tables, context.stored_games
    game, scenario = await stored.to_carry_on(context.route.game or int(context.choice))
    await require_fit_channel(context, campaigns.settings_for_a_sequel(await tables.with_history(game), scenario), None)
    # Reading a long story can take longer than Discord waits.
    await context.defer()
    await campaigns.open_sequel(tables, game, scenario, await context.standing(game), context.interaction.channel_id)
    await context.acknowledge("The next adventure's lobby is open. Vote on what it is about.")


@on_click("hook", cost="click")
async def hook(context: Context) -> None:
    require_permission(context)
    await CampaignMoves(context.moves).vote(context.route.detail)
    await context.acknowledge("Your vote is in.")


@on_click("hook_form", cost="click")
async def hook_form(context: Context) -> None:
    require_permission(context)
    idea = field("premise", "What is the next adventure about?", MAX_PREMISE, hint="We go after the one who got away")
    await context.open_form(form("What happens next", context.route.to("hook_given"), idea))


@on_click("hook_given", cost="click")
async def hook_given(context: Context) -> None:
    require_permission(context)
    await CampaignMoves(context.moves).suggest(context.answers["premise"])
    await context.acknowledge("Your idea is on the ballot.")


@on_click("close_hooks", cost="click")
async def close_hooks(context: Context) -> None:
    await CampaignMoves(context.moves).close_the_vote()
    await context.acknowledge("The vote is closed.")


@on_click("hooks_again", cost="world")
async def hooks_again(context: Context) -> None:
    await CampaignMoves(context.moves).vote_again()
    await context.acknowledge("The vote is open again.")


@on_click("write_on", cost="reply")
async def write_on(context: Context) -> None:
    await CampaignMoves(context.moves).try_again()
    await context.acknowledge("The narrator carries on writing.")


@on_click("advances", cost="click")
async def advances(context: Context) -> None:
    if (view := context.views.advance(context.actor)) is None:
        raise Refused("You have no advance to choose. A hero earns one by an adventure, and takes it before the next.")
    choices = options(view.choices, view.chosen)
    note = "Each adventure earns one advance. You can swap it until your hero has been through a turn."
    await context.reply_privately(
        f"{view.choices[view.chosen]}.\n-# {note}",
        menu("Choose an advance…", Route("advance", context.route.game), choices),
        heading=f"**{plain(view.hero)} levels up**",
    )


@on_click("advance", cost="click")
async def advance(context: Context) -> None:
    await CampaignMoves(context.moves).advance(context.choice)
    await advances(context)
