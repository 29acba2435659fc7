"""What a bare `/adventure start` offers: the game already here, or the stories and the player's shelved games."""

import json

import discord
from discord import ButtonStyle

from bot.game.scenario import Scenario
from bot.library.generate import MAX_PREMISE
from bot.table.table import Table
from cogs import starting
from cogs.markup import plain
from cogs.router import clicked
from cogs.starting import Wishes
from cogs.visit import Visit
from cogs.widgets import MOST_CHOICES, Route, button, field, form, menu, options, panel, row, small, text


def _wishes(visit: Visit) -> Wishes:
    return Wishes(*json.loads(visit.route.detail))


async def offer(visit: Visit, wishes: Wishes) -> None:
    if not wishes.thread and (table := visit.bot.tavern.occupant(visit.interaction.channel_id)):
        await _offer_a_way_in(visit, table, wishes)
    else:
        await _offer_stories(visit, wishes)


async def _offer_a_way_in(visit: Visit, table: Table, wishes: Wishes) -> None:
    game, route = table.game, visit.here
    this = [] if game.seat_of(visit.actor.person.id) else [button("Take a seat", route.to("join"), ButtonStyle.primary)]
    this.append(button("Show the game", route.to("show")))
    another = [button("End this game…", route.to("end"))] if game.hosted_by(visit.actor) else []
    if isinstance(visit.interaction.channel, discord.TextChannel):
        in_a_thread = Route("stories", detail=json.dumps(wishes._replace(thread=True)))
        another.append(button("Start another in a thread", in_a_thread))
    news = f"**{plain(table.scenario.title)}** is already running here, with {plain(game.host.name)} as its host."
    await visit.whisper(news, *(row(*buttons) for buttons in (this, another) if buttons))


async def _offer_stories(visit: Visit, wishes: Wishes) -> None:
    await starting.require_room(visit, wishes)
    listings = await visit.bot.shelf.listings(visit.interaction.guild_id)
    # The exercises come after the adventures.
    listings = dict(sorted(listings.items(), key=lambda item: isinstance(item[1], Scenario) and not item[1].dice))
    titles = {name: each.title for name, each in listings.items()}
    pitches = {name: each.description or "" for name, each in listings.items()}
    route = Route("story_chosen", detail=json.dumps(wishes))
    unlisted = len(listings) > MOST_CHOICES
    items = [
        text("**What shall we play?**", small("Type a name after the command for the rest." if unlisted else None)),
        menu("Choose a story…", route, options(titles, notes=pitches)),
    ]
    if not wishes.thread and (shelved := await starting.shelved(visit)):
        items.append(menu("Pick up a shelved game…", Route("pick_up"), options(shelved)))
        if len(shelved) > MOST_CHOICES:
            items.append(text(small("`/adventure resume` searches the older ones.")))
    await visit.show(panel(*items, row(button("Make one from my idea…", route._replace(verb="premise_form")))))


@clicked
async def show(visit: Visit) -> None:
    await visit.table.change(lambda game: game)
    visit.bot.writer(visit.table).refresh(repost=True)
    await visit.done("Here it comes.")


@clicked
async def stories(visit: Visit) -> None:
    await _offer_stories(visit, _wishes(visit))


@clicked
async def story_chosen(visit: Visit) -> None:
    await starting.from_the_shelf(visit, visit.choice, _wishes(visit))


@clicked
async def premise_form(visit: Visit) -> None:
    idea = field("premise", "What is it about?", MAX_PREMISE, hint="A heist on a train that never stops")
    await visit.ask(form("A new story", visit.route._replace(verb="premise_given"), idea))


@clicked
async def premise_given(visit: Visit) -> None:
    await starting.from_a_premise(visit, visit.answers["premise"], _wishes(visit))
