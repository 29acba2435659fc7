"""From `/adventure start` to an open lobby."""

import json
from contextlib import suppress
from typing import NamedTuple

import discord

from bot.game.errors import Refused
from bot.game.scenario import Rating, Scenario
from bot.game.settings import Difficulty, Settings
from bot.library.check import dump
from bot.library.generate import MAX_PREMISE
from cogs import hosting
from cogs.files import Parcel, answer_with
from cogs.markup import plain
from cogs.router import clicked
from cogs.visit import Visit
from cogs.widgets import MOST_CHOICES, Route, button, field, form, menu, options, panel, row, small, text

_LONGEST_VALUE = 100
PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    create_public_threads=True,
    embed_links=True,
    attach_files=True,
    read_message_history=True,
)


class Wishes(NamedTuple):
    """What was asked for with the command. It rides in the ids of the menu and form that follow."""

    difficulty: Difficulty
    rating: Rating | None
    thread: bool


def _wishes(visit: Visit) -> Wishes:
    return Wishes(*json.loads(visit.route.detail))


def _for_a_new_story(wishes: Wishes) -> Settings:
    return Settings(difficulty=wishes.difficulty, rating=wishes.rating or "teen")


def _require_room(visit: Visit, wishes: Wishes) -> None:
    """Whatever would stop the game is found out before anyone browses or waits."""
    require_a_place(visit, _for_a_new_story(wishes), None, thread=wishes.thread)
    if not wishes.thread:
        visit.bot.tavern.require_free(visit.interaction.channel_id)


async def offer_stories(visit: Visit, wishes: Wishes) -> None:
    _require_room(visit, wishes)
    listings = await visit.bot.shelf.listings(visit.interaction.guild_id)
    # The exercises come after the adventures.
    listings = dict(sorted(listings.items(), key=lambda item: isinstance(item[1], Scenario) and not item[1].dice))
    titles = {name: each.title for name, each in listings.items() if len(name) <= _LONGEST_VALUE}
    pitches = {name: each.description or "" for name, each in listings.items()}
    route = Route("story_chosen", detail=json.dumps(wishes))
    unlisted = len(listings) > MOST_CHOICES
    await visit.show(
        panel(
            text("**What shall we play?**", small("Type a name after the command for the rest." if unlisted else None)),
            menu("Choose a story…", route, options(titles, notes=pitches)),
            row(button("Make one from my idea…", route._replace(verb="premise_form"))),
        )
    )


@clicked
async def story_chosen(visit: Visit) -> None:
    await from_the_shelf(visit, visit.choice, _wishes(visit))


@clicked
async def premise_form(visit: Visit) -> None:
    idea = field("premise", "What is it about?", MAX_PREMISE, hint="A heist on a train that never stops")
    await visit.ask(form("A new story", visit.route._replace(verb="premise_given"), idea))


@clicked
async def premise_given(visit: Visit) -> None:
    await from_a_premise(visit, visit.answers["premise"], _wishes(visit))


async def from_the_shelf(visit: Visit, name: str, wishes: Wishes) -> None:
    chosen = await visit.bot.shelf.open(visit.interaction.guild_id, name)
    settings = Settings(difficulty=wishes.difficulty, length=chosen.length, rating=wishes.rating or chosen.rating)
    await open_lobby(visit, chosen, settings, thread=wishes.thread)


async def from_a_premise(visit: Visit, premise: str, wishes: Wishes) -> None:
    settings, thread = _for_a_new_story(wishes), wishes.thread
    _require_room(visit, wishes)

    async def play(scenario: Scenario) -> None:
        parcel = Parcel(scenario.title, ".json", dump(scenario).encode())
        try:
            where = f"is waiting in <#{await _open(visit, scenario, settings, thread=thread)}>."
        except Refused as refusal:
            where = f"is written. {plain(str(refusal))}"
        news = text(f"**{plain(scenario.title)}** {where}", small("`/scenario add` keeps the file. It has spoilers."))
        # Once the token is gone, the lobby is answer enough.
        with suppress(discord.HTTPException):
            await answer_with(visit, panel(news, parcel.item), parcel)

    await visit.bot.workshop.write(visit, premise, settings, play)


def require_a_place(visit: Visit, settings: Settings, scenario: Scenario | None, *, thread: bool = False) -> None:
    interaction = visit.interaction
    visit.bot.door.require(visit, "start")
    if "mature" in (settings.rating, scenario and scenario.rating) and not visit.age_restricted:
        raise Refused(hosting.MATURE_ELSEWHERE)
    if thread and not isinstance(interaction.channel, discord.TextChannel):
        raise Refused("A thread can be opened only from a server's text channel.")
    if interaction.guild_id is None:
        return
    in_thread = thread or isinstance(interaction.channel, discord.Thread)
    needed = {
        "view_channel": "View Channel",
        "read_message_history": "Read Message History",
        **(
            {"send_messages_in_threads": "Send Messages in Threads"}
            if in_thread
            else {"send_messages": "Send Messages"}
        ),
        **({"create_public_threads": "Create Public Threads"} if thread else {}),
    }
    if missing := [label for name, label in needed.items() if not getattr(interaction.app_permissions, name)]:
        raise Refused(f"I need permission to do this here: {', '.join(missing)}. A server admin can grant it.")


async def _open(visit: Visit, scenario: Scenario, settings: Settings, *, thread: bool) -> int | None:
    """Returns the channel that the lobby is in."""
    interaction, channel = visit.interaction, visit.interaction.channel_id
    require_a_place(visit, settings, scenario, thread=thread)
    if thread:
        assert isinstance(interaction.channel, discord.TextChannel)
        if not interaction.response.is_done():
            await visit.think()
        channel = (
            await interaction.channel.create_thread(name=scenario.title, type=discord.ChannelType.public_thread)
        ).id
    await visit.bot.tavern.open(scenario, visit.actor.person, settings, guild=interaction.guild_id, channel=channel)
    return channel


async def open_lobby(visit: Visit, scenario: Scenario, settings: Settings, *, thread: bool = False) -> None:
    channel = await _open(visit, scenario, settings, thread=thread)
    if thread:
        await visit.whisper(f"{plain(scenario.title)} is waiting in <#{channel}>.")
    else:
        await visit.done("The lobby is open. Press Begin when your friends have joined.")
