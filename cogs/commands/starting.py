"""Getting a game into a channel: a new lobby, or one from the shelf."""

from contextlib import suppress
from typing import NamedTuple

import discord

from bot.game.access import ratings
from bot.game.errors import Refused
from bot.game.game import Game
from bot.game.scenario import Rating, Scenario
from bot.game.scenario_draft import ScenarioDraft
from bot.game.settings import Difficulty, Settings, for_new_game
from bot.library.generator.generate import starting_from
from bot.table.campaigns import play_again, settings_for_a_replay
from bot.table.facades.generation import scenario_of
from cogs.checks.channel_rights import moderates
from cogs.commands.attachments import answer_with
from cogs.commands.generation import progress_of, write_scenario
from cogs.context import Context
from cogs.router import on_click
from cogs.ui.markup import plain
from cogs.ui.widgets import panel, text

PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    create_public_threads=True,
    embed_links=True,
    attach_files=True,
    read_message_history=True,
    add_reactions=True,
)
_LOBBY_IS_OPEN = "The lobby is open. Press Begin when your friends have joined."


class StartOptions(NamedTuple):
    """What was asked for with the command. It rides in the ids of the menu and form that follow."""

    difficulty: Difficulty = "normal"
    rating: Rating | None = None
    thread: bool = False

    def settings(self, scenario: Scenario | None = None) -> Settings:
        return for_new_game(scenario, difficulty=self.difficulty, rating=self.rating)


async def require_room(context: Context, start_options: StartOptions) -> None:
    """Whatever would stop the game is found out before anyone browses or waits."""
    await require_fit_channel(context, start_options.settings(), None, thread=start_options.thread)
    if not start_options.thread:
        context.bot.tables.require_free(context.interaction.channel_id)


async def from_the_library(context: Context, name: str, start_options: StartOptions) -> None:
    chosen = await context.bot.library.open(context.interaction.guild_id, name, age_restricted=context.age_restricted)
    await open_lobby(context, chosen, start_options.settings(chosen), thread=start_options.thread)


async def from_a_premise(context: Context, premise: str, start_options: StartOptions) -> None:
    settings, thread = start_options.settings(), start_options.thread
    await require_room(context, start_options)

    async def play(draft: ScenarioDraft) -> None:
        scenario, generation = scenario_of(draft), context.bot.generation
        try:
            game = await _open(context, scenario, settings, thread=thread)
            await generation.finish_for(draft, game.id)
            where = f"is waiting in <#{game.channel}>. Its later scenes are written while you play."
        except Refused as refusal:
            await generation.write(draft, progress_of(context, draft))
            where = f"is written. {plain(str(refusal))} `/scenario create` lists it among your drafts."
        # Once the token is gone, the lobby is answer enough.
        with suppress(discord.HTTPException):
            await answer_with(context, panel(text(f"**{plain(scenario.title)}** {where}")))

    await write_scenario(context, starting_from(premise), settings, play, until_playable=True)


async def require_fit_channel(
    context: Context, settings: Settings, scenario: Scenario | None, *, thread: bool = False
) -> None:
    interaction = context.interaction
    context.bot.checks.require(interaction, "start")
    ratings.require_fit(settings, scenario, age_restricted=context.age_restricted)
    if thread and not isinstance(interaction.channel, discord.TextChannel):
        raise Refused("A thread can be opened only from a server's text channel.")
    if interaction.guild_id is None:
        return
    in_thread = thread or isinstance(interaction.channel, discord.Thread)
    needed = ["view_channel", "read_message_history", "send_messages_in_threads" if in_thread else "send_messages"]
    needed += ["create_public_threads"] if thread else []
    needed += ["connect"] if isinstance(interaction.channel, discord.VoiceChannel | discord.StageChannel) else []
    if missing := [name for name in needed if not getattr(interaction.app_permissions, name)]:
        names = ", ".join(name.replace("_", " ").title() for name in missing)
        raise Refused(f"I lack these permissions here: {names}. A server admin can grant them.")
    if isinstance(interaction.channel, discord.Thread) and not interaction.app_permissions.manage_threads:
        assert context.bot.user
        await _require_entry(interaction.channel, context.bot.user)


async def _require_entry(thread: discord.Thread, me: discord.ClientUser) -> None:
    """Commands reach the bot even from threads that it cannot post in."""
    if thread.locked:
        raise Refused("This thread is locked, so I cannot post in it.")
    if thread.is_private():
        try:
            await thread.fetch_member(me.id)
        except (discord.NotFound, discord.Forbidden):
            raise Refused("I am not in this private thread. Mention me here to add me, and try again.") from None


async def _open(context: Context, scenario: Scenario, settings: Settings, *, thread: bool) -> Game:
    interaction, channel = context.interaction, context.interaction.channel_id
    await require_fit_channel(context, settings, scenario, thread=thread)
    if thread:
        assert isinstance(interaction.channel, discord.TextChannel)
        if not interaction.response.is_done():
            await context.defer()
        channel = (
            await interaction.channel.create_thread(name=scenario.title, type=discord.ChannelType.public_thread)
        ).id
    table = await context.bot.tables.open(
        scenario, context.actor.person, settings, guild=interaction.guild_id, channel=channel
    )
    return table.game


async def open_lobby(context: Context, scenario: Scenario, settings: Settings, *, thread: bool = False) -> None:
    game = await _open(context, scenario, settings, thread=thread)
    if thread:
        await context.reply_privately(f"{plain(scenario.title)} is waiting in <#{game.channel}>.")
    else:
        await context.acknowledge(_LOBBY_IS_OPEN)


async def shelved(context: Context) -> dict[str, str]:
    """The games that this person could pick up here, newest first, by id."""
    moderator = context.actor.moderator or _moderates_anywhere(context.interaction.user)
    return await context.stored_games.shelved(moderates_anywhere=moderator)


async def campaigns(context: Context) -> dict[str, str]:
    """The finished games that this person could give a sequel here, newest first, by id."""
    moderator = context.actor.moderator or _moderates_anywhere(context.interaction.user)
    return await context.stored_games.campaigns(moderates_anywhere=moderator)


def _moderates_anywhere(user: discord.User | discord.Member) -> bool:
    return isinstance(user, discord.Member) and any(
        moderates(each.permissions_for(user)) for each in user.guild.channels
    )


@on_click("again", cost="game")
async def again(context: Context) -> None:
    game, scenario = await context.stored_games.to_play(context.route.game)
    await require_fit_channel(context, settings_for_a_replay(game), scenario)
    actor = await context.standing(game)
    await play_again(context.bot.tables, game, scenario, actor, context.interaction.channel_id)
    await context.acknowledge(_LOBBY_IS_OPEN)


@on_click("pick_up", cost="game")
async def pick_up(context: Context) -> None:
    await resume(context, context.route.game or int(context.choice))


async def resume(context: Context, game_id: int) -> None:
    tables, (game, scenario) = context.bot.tables, await context.stored_games.to_play(game_id)
    await require_fit_channel(context, (await tables.with_history(game)).settings, scenario)
    await tables.pick_up(game_id, await context.standing(game), context.interaction.channel_id)
    await context.acknowledge("Welcome back.")
