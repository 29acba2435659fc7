"""Having the model write a scenario while someone waits, which on a busy server can outlast their command's token."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

import discord
from discord import ui

from bot.game.errors import Refused
from bot.game.scenario import Scenario
from bot.game.settings import Settings
from bot.library import generate
from bot.llm.recent import Recent
from cogs.files import Parcel, answer_with
from cogs.markup import plain
from cogs.visit import Visit, handed_back
from cogs.widgets import NOBODY, panel, small, text

_MOST_DRAFTS = 200
_TOKEN_GONE = (10015, 10062, 50027)


class Workshop:
    def __init__(self) -> None:
        self.drafts: Recent[str, Scenario] = Recent(_MOST_DRAFTS)
        """Those awaiting approval. Nothing is stored until someone approves, and they have the file meanwhile."""
        self._busy: set[int] = set()

    async def write(
        self, visit: Visit, premise: str, settings: Settings, then: Callable[[Scenario], Awaitable[None]]
    ) -> None:
        """One at a time in a guild, so that its tables keep their share of the model."""
        interaction, premise = visit.interaction, generate.tidy(premise)
        place = interaction.guild_id or interaction.channel_id or 0

        async def progress(doing: str, done: int, parts: int) -> None:
            bar = "🟧" * done + "⬛" * (parts - done)
            with suppress(discord.HTTPException):
                await answer_with(visit, panel(text(f"**{plain(premise)}**", bar, small(f"{doing}…"))))

        if place in self._busy:
            raise Refused("Another scenario is being written here. Try again when it is done.")
        self._busy.add(place)
        try:
            await visit.think()
            await then(await generate.generate(visit.bot.tavern.house.queue, premise, settings, progress, place))
        except Refused as refusal:
            await deliver(visit, panel(text(plain(str(refusal)) + handed_back(premise))))
        finally:
            self._busy.remove(place)


async def deliver(visit: Visit, view: ui.LayoutView, *parcels: Parcel) -> None:
    """In private while the token lasts, and after that in the channel."""
    try:
        await answer_with(visit, view, *parcels)
    except discord.HTTPException as error:
        if error.code not in _TOKEN_GONE:
            raise
        channel = visit.bot.get_partial_messageable(visit.interaction.channel_id or 0)
        files = [parcel.file for parcel in parcels]
        await channel.send(view=view, files=files, allowed_mentions=NOBODY)
