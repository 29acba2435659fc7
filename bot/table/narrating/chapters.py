"""Keeping a table's chapter summaries up with its story."""

from contextlib import suppress

from bot.llm.errors import ModelError
from bot.memory.summariser import Summariser
from bot.store.database import StoreError
from bot.table.state import TableState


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
