"""Taking a story home."""

import asyncio
from contextlib import nullcontext

from bot.game import ratings
from bot.game.errors import Refused
from bot.game.game import Game
from bot.game.rights import has_rights
from bot.game.scenario import Scenario
from bot.store import saves
from bot.table import exporting, saving
from bot.table.exporting import SUFFIXES, Kind
from cogs.files import Parcel, answer_with
from cogs.markup import plain
from cogs.router import clicked
from cogs.spoilers import revealing
from cogs.visit import Visit
from cogs.widgets import Route, button, panel, row, small, text

_KINDS: dict[Kind, tuple[str, str]] = {
    "book": ("Book", "Opens in any browser, and prints. It holds only what has been told."),
    "markdown": ("Markdown", "For a wiki or your notes. It holds only what has been told."),
    "save": ("Save file", "Attach it to `/adventure resume` in any channel, on this bot or another, to play on."),
}


async def export_latest(visit: Visit, kind: Kind) -> None:
    """The channel's running game, or else the last one that got under way there."""
    store, interaction = visit.bot.tavern.house.store, visit.interaction
    table = visit.bot.tavern.at(interaction.channel_id)
    if table and table.head:
        await _send(visit, table.game, table.scenario, kind)
    elif found := await saves.last_told(store, interaction.channel_id):
        await _send(visit, *found, kind)
    else:
        raise Refused("No story has been told in this channel yet.")


@clicked
async def export(visit: Visit) -> None:
    if (found := await visit.bot.tavern.house.store.games.load(visit.route.game)) is None:
        raise Refused("That game is no longer stored.")
    # The game may since have been picked up in a channel that this person cannot read.
    if found[0].channel != visit.interaction.channel_id:
        raise Refused("That game has moved to another channel. Export it from there.")
    await _send(visit, *found, next((kind for kind in _KINDS if kind == visit.route.detail), "book"))


async def _send(visit: Visit, game: Game, scenario: Scenario, kind: Kind) -> None:
    await visit.think()
    game = await visit.bot.tavern.with_history(game)
    if ratings.is_mature(game.settings, scenario) and not (visit.age_restricted or has_rights(game, visit.actor)):
        raise Refused(
            "This story is mature and the channel is no longer age-restricted, so only its players can export it."
        )
    async with revealing(visit, scenario, game) if kind == "save" else nullcontext():
        save = await saving.gather(visit.bot.tavern.house.store, game, scenario, visit.actor.person.id)
        data = await asyncio.to_thread(exporting.export, save, kind)
        parcel = await Parcel(scenario.title, SUFFIXES[kind], data).fit(visit)
    others = (button(_KINDS[other][0], Route("export", game.id, detail=other)) for other in _KINDS if other != kind)
    heading = text(f"### {plain(scenario.title)}", small(_KINDS[kind][1]))
    await answer_with(visit, panel(heading, parcel.item, row(*others), accent=int(scenario.accent[1:], 16)), parcel)
