"""`/adventure`: starting, finding and ending games."""

import discord
from discord import app_commands
from discord.ext import commands

from bot.game.errors import Refused
from bot.game.scenario import Scenario
from bot.game.settings import Difficulty, Settings
from bot.library.catalog import find
from cogs import hosting, markup
from cogs.markup import plain
from cogs.router import clicked
from cogs.visit import Interaction, Visit

_MOST_SUGGESTIONS = 25
PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    create_public_threads=True,
    embed_links=True,
    attach_files=True,
    read_message_history=True,
)


def suggestions(labels: dict[str, str], typed: str) -> list[app_commands.Choice[str]]:
    matching = [(value, label) for value, label in labels.items() if typed.casefold() in f"{value} {label}".casefold()]
    return [
        app_commands.Choice(name=markup.clip(label, 100), value=value[:100])
        for value, label in matching[:_MOST_SUGGESTIONS]
    ]


async def suggest_scenarios(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    scenarios = await interaction.client.scenarios(interaction.guild_id)
    return suggestions(
        {name: ": ".join(filter(None, [s.title, s.description])) for name, s in scenarios.items()}, typed
    )


async def _suggest_shelved(interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
    return suggestions(await _shelved(Visit(interaction)), typed)


async def _shelved(visit: Visit) -> dict[str, str]:
    games = await visit.bot.tavern.house.store.games.latest(
        ["shelved"], visit.interaction.guild_id, visit.interaction.channel_id
    )
    return {
        str(game.id): f"{scenario.title}, with {', '.join(seat.player.name for seat in game.seats) or game.host.name}"
        for game, scenario in games
        if game.hosted_by(visit.actor) or game.seat_of(visit.actor.person.id)
    }


class Adventure(commands.GroupCog, group_name="adventure", group_description="Start, find or end a game"):
    @app_commands.command(description="Open a lobby for a new game")
    @app_commands.describe(scenario="The story to play", thread="Play in a new thread")
    @app_commands.autocomplete(scenario=suggest_scenarios)
    async def start(
        self, interaction: Interaction, scenario: str, difficulty: Difficulty = "normal", thread: bool = False
    ) -> None:
        chosen = find(scenario, await interaction.client.scenarios(interaction.guild_id))
        settings = Settings(difficulty=difficulty, length=chosen.length, rating=chosen.rating)
        await open_lobby(Visit(interaction), chosen, settings, thread=thread)

    @app_commands.command(description="Bring the game's card back to the bottom of the channel")
    async def show(self, interaction: Interaction) -> None:
        visit = Visit(interaction)
        await visit.table.change(lambda game: game)
        visit.bot.writer(visit.table).refresh(repost=True)
        await visit.done("Here it comes.")

    @app_commands.command(description="Host: mode, pace, length, rating and more")
    async def settings(self, interaction: Interaction) -> None:
        await hosting.settings(Visit(interaction))

    @app_commands.command(description="Host: end this game, or shelve it for later")
    async def end(self, interaction: Interaction) -> None:
        await hosting.end(Visit(interaction))

    @app_commands.command(description="Pick up a shelved game")
    @app_commands.describe(game="Default: your latest")
    @app_commands.autocomplete(game=_suggest_shelved)
    async def resume(self, interaction: Interaction, game: str | None = None) -> None:
        visit = Visit(interaction)
        shelved = await _shelved(visit)
        if (game := game or next(iter(shelved), "")) not in shelved:
            raise Refused("You have no such game on the shelf.")
        await _pick_up(visit, int(game))


def require_a_place(visit: Visit, settings: Settings, scenario: Scenario, *, thread: bool = False) -> None:
    interaction = visit.interaction
    visit.bot.door.require(visit, "start")
    if "mature" in (settings.rating, scenario.rating) and not visit.age_restricted:
        raise Refused(hosting.MATURE_ELSEWHERE)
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


async def open_lobby(visit: Visit, scenario: Scenario, settings: Settings, *, thread: bool = False) -> None:
    interaction, channel = visit.interaction, visit.interaction.channel_id
    require_a_place(visit, settings, scenario, thread=thread)
    if thread:
        if not isinstance(interaction.channel, discord.TextChannel):
            raise Refused("A thread can be opened only from a server's text channel.")
        if not interaction.response.is_done():
            await visit.think()
        channel = (
            await interaction.channel.create_thread(name=scenario.title, type=discord.ChannelType.public_thread)
        ).id
    await visit.bot.tavern.open(scenario, visit.actor.person, settings, guild=interaction.guild_id, channel=channel)
    if thread:
        await visit.whisper(f"{plain(scenario.title)} is waiting in <#{channel}>.")
    else:
        await visit.done("The lobby is open. Press Begin when your friends have joined.")


async def _stored(visit: Visit, game_id: int) -> tuple[Settings, Scenario]:
    found = await visit.bot.tavern.house.store.games.load(game_id)
    if found is None or found[0].guild != visit.interaction.guild_id:
        raise Refused("That game is no longer stored.")
    return found[0].settings, found[1]


@clicked
async def again(visit: Visit) -> None:
    settings, scenario = await _stored(visit, visit.route.game)
    await open_lobby(visit, scenario, settings.but(locked=False))


@clicked
async def pick_up(visit: Visit) -> None:
    await _pick_up(visit, visit.route.game)


async def _pick_up(visit: Visit, game_id: int) -> None:
    require_a_place(visit, *await _stored(visit, game_id))
    await visit.bot.tavern.pick_up(game_id, visit.actor, visit.interaction.channel_id)
    await visit.done("Welcome back.")
