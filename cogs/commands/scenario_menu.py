"""What a bare `/adventure start` offers: the game already here, or the stories and the player's shelved games."""

import json

import discord
from discord import ButtonStyle

from bot.game.scenario import Scenario
from bot.library.generator.generate import MAX_PREMISE
from bot.table.table import Table
from cogs.commands import starting
from cogs.commands.starting import StartOptions
from cogs.commands.suggestions import listed
from cogs.context import Context
from cogs.router import cost_of_a_post, on_click
from cogs.ui.markup import plain
from cogs.ui.widgets import MOST_CHOICES, Route, button, field, form, menu, options, panel, row, small, text

_OR_WRITE_ONE = "Or the narrator writes one, from a line or from pages of your own notes."


def _start_options(context: Context) -> StartOptions:
    return StartOptions(*json.loads(context.route.detail))


async def offer(context: Context, start_options: StartOptions) -> None:
    if not start_options.thread and (table := context.bot.tables.occupant(context.interaction.channel_id)):
        await _offer_a_way_in(context, table, start_options)
    else:
        await _offer_stories(context, start_options)


async def _offer_a_way_in(context: Context, table: Table, start_options: StartOptions) -> None:
    game, route, allowed = table.game, context.here, context.views.allowed(context.actor)
    this = [] if allowed.seated else [button("Take a seat", route.to("join"), ButtonStyle.primary)]
    this.append(button("Show the game", route.to("show")))
    another = [button("End this game…", route.to("end"))] if allowed.host else []
    if isinstance(context.interaction.channel, discord.TextChannel):
        in_a_thread = Route("stories", detail=json.dumps(start_options._replace(thread=True)))
        another.append(button("Start another in a thread", in_a_thread))
    news = f"**{plain(table.scenario.title)}** is already running here, with {plain(game.host.name)} as its host."
    await context.reply_privately(news, *(row(*buttons) for buttons in (this, another) if buttons))


async def _offer_stories(context: Context, start_options: StartOptions) -> None:
    await starting.require_room(context, start_options)
    listings = await listed(context.interaction)
    # The exercises come after the adventures.
    listings = dict(sorted(listings.items(), key=lambda item: isinstance(item[1], Scenario) and not item[1].dice))
    titles = {name: each.title for name, each in listings.items()}
    pitches = {name: each.description or "" for name, each in listings.items()}
    route = Route("story_chosen", detail=json.dumps(start_options))
    unlisted = len(listings) > MOST_CHOICES
    items = [
        text("**What shall we play?**", small("Type a name after the command for the rest." if unlisted else None)),
        menu("Choose a story…", route, options(titles, notes=pitches)[:MOST_CHOICES]),
    ]
    if not start_options.thread and (shelved := await starting.shelved(context)):
        items.append(menu("Pick up a shelved game…", Route("pick_up"), options(shelved)[:MOST_CHOICES]))
        if len(shelved) > MOST_CHOICES:
            items.append(text(small("`/adventure resume` searches the older ones.")))
    if not start_options.thread and (campaigns := await starting.campaigns(context)):
        items.append(menu("Carry on a campaign…", Route("next"), options(campaigns)))
    # A campaign that has waited here for weeks no longer keeps others from starting, but is what most will want.
    if (table := context.bot.tables.at(context.interaction.channel_id)) and (campaign := table.game.campaign):
        back = f"Back to {campaign.title}, adventure {campaign.number}"
        items.append(row(button(back, context.here.to("show"), ButtonStyle.primary)))
    idea = button("Make one from my idea…", route._replace(verb="premise_form"))
    own = button("Build my own world…", Route("drafts", detail=start_options.rating or ""))
    await context.show(panel(*items, text(small(_OR_WRITE_ONE)), row(idea, own)))


@on_click("show", cost=cost_of_a_post)
async def show(context: Context) -> None:
    await context.table.tick()
    context.bot.updater(context.table).refresh(repost=True)
    await context.acknowledge("Here it comes.")


@on_click("stories", cost="click")
async def stories(context: Context) -> None:
    await _offer_stories(context, _start_options(context))


@on_click("story_chosen", cost="game")
async def story_chosen(context: Context) -> None:
    await starting.from_the_library(context, context.choice, _start_options(context))


@on_click("premise_form", cost="click")
async def premise_form(context: Context) -> None:
    idea = field("premise", "What is it about?", MAX_PREMISE, hint="A heist on a train that never stops")
    await context.open_form(form("A new story", context.route._replace(verb="premise_given"), idea))


@on_click("premise_given", cost="world")
async def premise_given(context: Context) -> None:
    await starting.from_a_premise(context, context.answers["premise"], _start_options(context))
