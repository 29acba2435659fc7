"""Taking a story home."""

import asyncio
from contextlib import nullcontext

from bot.export import render, save_load
from bot.export.render import SUFFIXES, Kind
from bot.game.access import ratings
from bot.game.access.rights import has_rights
from bot.game.errors import Refused
from bot.game.game import Game
from bot.game.scenario import Scenario
from bot.store import saves
from cogs.commands.spoilers import revealing
from cogs.context import Context
from cogs.router import clicked
from cogs.ui.attachments import OutgoingFile, answer_with
from cogs.ui.markup import plain
from cogs.ui.widgets import Route, button, panel, row, small, text

_KINDS: dict[Kind, tuple[str, str]] = {
    "book": ("Book", "Opens in any browser, and prints. It holds only what has been told."),
    "markdown": ("Markdown", "For a wiki or your notes. It holds only what has been told."),
    "save": ("Save file", "Attach it to `/adventure resume` in any channel, on this bot or another, to play on."),
}


async def export_latest(context: Context, kind: Kind) -> None:
    """The channel's running game, or else the last one that got under way there."""
    store, interaction = context.bot.tables.services.store, context.interaction
    table = context.bot.tables.at(interaction.channel_id)
    if table and table.head:
        await _send(context, table.game, table.scenario, kind)
    elif found := await saves.last_told(store, interaction.channel_id):
        await _send(context, *found, kind)
    else:
        raise Refused("No story has been told in this channel yet.")


@clicked
async def export(context: Context) -> None:
    if (found := await context.bot.tables.services.store.games.load(context.route.game)) is None:
        raise Refused("That game is no longer stored.")
    # The game may since have been picked up in a channel that this person cannot read.
    if found[0].channel != context.interaction.channel_id:
        raise Refused("That game has moved to another channel. Export it from there.")
    await _send(context, *found, next((kind for kind in _KINDS if kind == context.route.detail), "book"))


async def _send(context: Context, game: Game, scenario: Scenario, kind: Kind) -> None:
    await context.defer()
    game = await context.bot.tables.with_history(game)
    if ratings.is_mature(game.settings, scenario) and not (context.age_restricted or has_rights(game, context.actor)):
        raise Refused(
            "This story is mature and the channel is no longer age-restricted, so only its players can export it."
        )
    async with revealing(context, scenario, game) if kind == "save" else nullcontext():
        save = await save_load.gather(context.bot.tables.services.store, game, scenario, context.actor.person.id)
        data = await asyncio.to_thread(render.export, save, kind)
        attachment = await OutgoingFile(scenario.title, SUFFIXES[kind], data).fit(context)
    others = (button(_KINDS[other][0], Route("export", game.id, detail=other)) for other in _KINDS if other != kind)
    heading = text(f"### {plain(scenario.title)}", small(_KINDS[kind][1]))
    await answer_with(
        context, panel(heading, attachment.item, row(*others), accent=int(scenario.accent[1:], 16)), attachment
    )
