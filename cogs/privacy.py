"""`/forget-me`, and letting go of the guilds that the bot has left."""

import asyncio
import logging
from typing import TYPE_CHECKING

import discord
from discord import ButtonStyle, app_commands
from discord.ext import commands

from bot.store.database import StoreError
from bot.table import erasing
from cogs.router import clicked
from cogs.visit import Interaction, Visit
from cogs.widgets import Route, button, row

if TYPE_CHECKING:
    from cogs.bot import Hearthtale

log = logging.getLogger(__name__)

_CHECK_SECONDS = 3600
_WHAT_GOES = """\
In every server, this takes you out of your games and erases your name, your Discord id, and the actions, speech and \
facts that you wrote. Your games in direct messages are deleted whole. It cannot be undone."""
_WHAT_REMAINS = """\
**What remains** belongs to stories that you shared: the narration and its summaries, which may retell what you wrote, \
your heroes, and any scenario that you added. Messages already posted stay in Discord, the bot owner's backups are not \
changed, and an unfinished game that you were removed from keeps your id to keep you out."""


class Privacy(commands.Cog):
    def __init__(self, bot: "Hearthtale") -> None:
        self._bot = bot
        self._following = asyncio.Lock()
        self._timer: asyncio.Task[None] | None = None

    @app_commands.command(name="forget-me", description="Erase your name and everything you wrote, in every game")
    async def forget_me(self, interaction: Interaction) -> None:
        confirm = button("Forget me", Route("forget_me"), ButtonStyle.danger)
        await Visit(interaction).whisper(f"{_WHAT_GOES}\n\n{_WHAT_REMAINS}", row(confirm))

    @commands.Cog.listener()
    async def on_ready(self) -> None:
        await self._follow_guilds()
        self._timer = self._timer or self._bot.tavern.house.spawn(self._keep_following())

    @commands.Cog.listener("on_guild_join")
    @commands.Cog.listener("on_guild_remove")
    async def on_guilds_changed(self, _: discord.Guild) -> None:
        await self._follow_guilds()

    async def _keep_following(self) -> None:
        while True:
            await asyncio.sleep(_CHECK_SECONDS)
            await self._follow_guilds()

    async def _follow_guilds(self) -> None:
        bot = self._bot
        # The list is whole once every shard is ready, and it includes the guilds that are only unavailable.
        if not bot.is_ready():
            return
        try:
            async with self._following:
                await erasing.follow_guilds(bot.tavern, lambda guild: bot.get_guild(guild) is not None, bot.abandon)
                await bot.door.read_rules()
        except StoreError as error:
            log.warning("Could not check for servers that the bot has left. %s", error)


@clicked
async def forget_me(visit: Visit) -> None:
    await visit.think()
    await erasing.forget(visit.bot.tavern, visit.actor.person, visit.interaction.guild_id, visit.bot.abandon)
    await visit.whisper(_WHAT_REMAINS, heading="**You are forgotten.**")
