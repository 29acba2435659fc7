"""The story so far in a few lines, for someone who has been away."""

from bot.game.game import Game
from bot.game.turn import Turn
from bot.narrator.text import sentences
from bot.store.store import Store

_RECENT_TURNS = 3


async def recap(store: Store, game: Game, head: Turn) -> str:
    chapter = await store.memories.latest_chapter(game.id)
    [opening] = await store.games.turns(game.id, 0, 0)
    first = max(chapter.last + 1 if chapter else 1, head.number - _RECENT_TURNS)
    lately = " ".join(
        " ".join(sentences(t.narration)[:2]) for t in await store.games.turns(game.id, first, head.number)
    )
    return f"{chapter.so_far if chapter else opening.narration}\n\n{lately}".strip()
