"""Reading and writing a whole story. Both go a batch at a time, so that a long one holds up no other table."""

from collections.abc import Sequence
from operator import itemgetter

from bot.game.game import Game
from bot.game.scenario import Scenario
from bot.game.turn import Turn
from bot.narrator.chapters import Chapter
from bot.store import games
from bot.store.posts import Post
from bot.store.store import Store

_BATCH = 20


async def read_turns(store: Store, game: int) -> list[Turn]:
    turns: list[Turn] = []
    while batch := await store.games.turns(game, len(turns), len(turns) + _BATCH - 1):
        for turn in batch:
            turns.append(turn.sharing_with(turns[-1]) if turns else turn)
    return turns


async def write_turns(store: Store, game: int, turns: Sequence[Turn], channel: int | None) -> None:
    for start in range(0, len(turns), _BATCH):
        batch = turns[start : start + _BATCH]
        statements = (statement for turn in batch for statement in games.append(game, turn))
        await store.database.write(*sorted(statements, key=itemgetter(0)))
        if channel:  # They were told elsewhere, so the channel is not owed their cards.
            await store.posts.save(game, *(Post(turn.id, channel, settled=True) for turn in batch))


async def write_chapters(store: Store, game: int, chapters: Sequence[Chapter]) -> None:
    for start in range(0, len(chapters), _BATCH):
        await store.memories.keep_chapter(game, *chapters[start : start + _BATCH])


async def last_told(store: Store, channel: int | None) -> tuple[Game, Scenario] | None:
    """The game played last in a channel, of those that got past the lobby."""
    rows = await store.database.read(
        "SELECT id FROM games WHERE channel = ? AND json_extract(body, '$.head') "
        "ORDER BY json_extract(body, '$.played_at') DESC LIMIT 1",
        channel,
    )
    return await store.games.load(rows[0][0]) if rows else None
