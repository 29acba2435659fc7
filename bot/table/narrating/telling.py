"""Seeing a decided turn through to its commit, trying again when that fails, and summarising it afterwards."""

import asyncio
import logging
from contextlib import suppress

from bot.game.game import Game, PendingTurn
from bot.game.play import seating
from bot.game.turn import Turn
from bot.llm.errors import ModelError, PromptTooLongError
from bot.memory.summariser import Summariser
from bot.store.database import StoreError
from bot.table import tasks
from bot.table.narrating.turn_writer import TurnWriter
from bot.table.state import TableState

log = logging.getLogger(__name__)


class Teller:
    def __init__(self, table: TableState, turn_writer: TurnWriter) -> None:
        self._table = table
        self._turn_writer = turn_writer
        self._told: Turn | None = None
        """Kept until the disk takes it, so that it is neither paid for twice nor told differently."""

    def forget(self) -> None:
        self._told = None

    async def tell(self) -> None:
        table, failures = self._table, 0
        while (pending := table.game.telling) is not None:
            if pending.error:
                await asyncio.sleep(tasks.RETRY_SECONDS[min(failures, len(tasks.RETRY_SECONDS) - 1)])
            try:
                await self._attempt(pending)
                return
            except (ModelError, StoreError) as error:
                # Each try fits the prompt afresh, to whatever context the server has by then.
                message, transient = str(error), isinstance(error, StoreError | PromptTooLongError) or error.transient
            except Exception:
                log.exception("Turn %d of game %d failed", pending.id, table.game.id)
                message, transient = "Something went wrong inside the bot.", False
            self._turn_writer.job, failures = None, failures + 1
            if not (transient and message == pending.error):
                await table.record_failure(pending.but(error=message, retries_itself=transient))
                return
            table.announce()

    async def _attempt(self, pending: PendingTurn) -> None:
        table = self._table
        if await table.may_be_mature() is False:
            await table.lower_rating()
        game = await table.for_a_prompt()
        turn = self._told = self._told or await self._turn_writer.tell(game, pending, table.announce)
        async with table.lock:
            await table.commit(_after_the_vote(table.game, pending), turn)


def _after_the_vote(game: Game, pending: PendingTurn) -> Game:
    if pending.reason != "vote":
        return game.but(recap=None)
    return seating.mark_attendance(game, pending.absent).but(strikes=max(0, game.strikes - 1))


async def catch_up(table: TableState, summariser: Summariser) -> None:
    store = table.services.store
    # A chapter that fails is simply due again after the next turn.
    with suppress(ModelError, StoreError):
        while True:
            previous = await store.memories.latest_chapter(table.game.id)
            game = await table.for_a_prompt()
            if (written := await summariser.next_chapter(game, table.turn, previous)) is None:
                return
            chapter, last = written
            async with table.lock:
                # The story may have been rewound or struck, or the summary edited, while it was being written.
                stored = await store.games.turn(table.game.id, last.id)
                still_told = stored is not None and stored.narration == last.narration
                if still_told and previous == await store.memories.latest_chapter(table.game.id):
                    await store.memories.keep_chapter(table.game.id, chapter)
