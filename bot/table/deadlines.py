"""Closing a vote on time, and giving it back any time in which nobody could click."""

import asyncio
from contextlib import suppress

from bot.game.game import Game
from bot.game.play import voting
from bot.game.play.voting import deadline
from bot.store.database import StoreError
from bot.table import tasks
from bot.table.state import TableState


async def close_in_time(table: TableState) -> None:
    due = deadline(table.game)
    while due and due == deadline(table.game):
        await asyncio.sleep(due - table.services.now())
        try:
            if table.services.downtime.connected:
                await table.tick()
                continue
        except StoreError as error:
            table.report_unsaved(str(error))
        await asyncio.sleep(tasks.RETRY_SECONDS[0])


def reminder(game: Game) -> float | None:
    return deadline(game) and voting.reminder_at(game)


async def remind_in_time(table: TableState) -> None:
    if due := reminder(table.game):
        await asyncio.sleep(due - table.services.now())
        with suppress(StoreError):
            await table.change(voting.remind)


async def extend(table: TableState) -> None:
    """If this fails, the table's next change will do it."""
    if deadline(table.game) and table.is_owed_time:
        with suppress(StoreError):
            await table.tick()
