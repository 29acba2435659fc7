"""Exporting a story as a book or a save."""

import asyncio

from bot.export import pictures, render, save_load
from bot.export.render import SUFFIXES, Kind
from bot.game.game import Game
from bot.game.scenario import Scenario
from cogs.commands.attachments import OutgoingFile, answer_with, tell_of_spoilers
from cogs.context import Context
from cogs.router import on_click
from cogs.ui.markup import plain
from cogs.ui.widgets import Route, button, panel, row, small, text

_KINDS: dict[Kind, tuple[str, str]] = {
    "book": ("Book", "Opens in any browser, and prints. It holds only what has been told."),
    "markdown": ("Markdown", "For a wiki or your notes. It holds only what has been told."),
    "save": ("Save file", "Attach it to `/adventure resume` in any channel, on this bot or another, to play on."),
}
_LEFT_OUT = "Earlier adventures are left out, since they were played where you cannot read."


async def export_latest(context: Context, kind: Kind) -> None:
    await _send(context, *await context.stored_games.latest_told(), kind)


@on_click("export", cost="reply")
async def export(context: Context) -> None:
    found = await context.stored_games.to_export(context.route.game)
    await _send(context, *found, next((kind for kind in _KINDS if kind == context.route.detail), "book"))


async def _send(context: Context, game: Game, scenario: Scenario, kind: Kind) -> None:
    await context.defer()
    campaign, game = game.campaign, await context.stored_games.cleared_for_export(game, scenario)
    to_tell = await context.stored_games.cleared_for_save(game, scenario) if kind == "save" else []
    save = await save_load.snapshot(context.bot.tables, game, scenario, context.actor)
    # Inline, a picture takes a third more room, and the words need some.
    room = context.interaction.filesize_limit / 2
    plates = () if kind == "save" else await pictures.gather(context.bot.tables, game, room)
    data = await asyncio.to_thread(render.export, save, kind, plates)
    attachment = await OutgoingFile(render.title_of(save), SUFFIXES[kind], data).fit(context)
    await tell_of_spoilers(context, to_tell)
    others = (button(_KINDS[other][0], Route("export", game.id, detail=other)) for other in _KINDS if other != kind)
    left_out = _LEFT_OUT if game.campaign != campaign else None
    heading = text(f"### {plain(render.title_of(save))}", small(_KINDS[kind][1]), small(left_out))
    await answer_with(
        context, panel(heading, attachment.item, row(*others), accent=int(scenario.accent[1:], 16)), attachment
    )
