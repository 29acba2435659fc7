"""Summaries of a story: its chapters, and the recap for someone who has been away."""

from collections.abc import Sequence
from dataclasses import replace

from bot.game.game import Game
from bot.game.turn import Turn
from bot.llm.queue.scheduler import Job, Priority
from bot.memory.budget import Resources
from bot.memory.context import ContextBuilder
from bot.narrator import chapters
from bot.narrator.chapters import Chapter
from bot.narrator.past import Past
from bot.narrator.request import Request
from bot.narrator.text import sentences
from bot.store.store import Store

_OVERDUE_TURNS = 2 * chapters.MOST_TURNS


_RECENT_TURNS = 3


class Summariser:
    def __init__(self, services: Resources, context_builder: ContextBuilder) -> None:
        self._services = services
        self._context_builder = context_builder
        self._job: Job | None = None

    @property
    def is_writing(self) -> bool:
        """Until it is, a new turn is reason to ask afresh, on the newer prompt and perhaps more urgently."""
        job = self._job
        return job is not None and not job.error and (job.running or job.live or job.done)

    async def next_chapter(self, game: Game, head: Turn, previous: Chapter | None) -> tuple[Chapter, Turn] | None:
        """A new chapter and the turn that it ends on, if one is due."""
        self._job, first = None, previous.last + 1 if previous else 1
        if head.number - first + 1 < chapters.FEWEST_TURNS:
            return None
        past = await self._context_builder.past(game, head)
        if first >= past.window:
            turns = past.turns[first - past.window :]
            if not (chapters.is_due(turns) or first < self._context_builder.safe_from):
                return None
        else:
            turns = await self._services.store.games.turns(game.id, first, first + chapters.MOST_TURNS - 1)
            past = replace(past, turns=turns, window=first, summary=previous.so_far if previous else "")
        if not turns:
            return None
        request, turns = await self._request(past, turns, previous)
        # After the fold, the server would have to read all those turns again. A table on its own has time for that.
        shared = self._services.tables_beside(game.id) > 0
        last_chance = shared and self._context_builder.folds_next and first < self._context_builder.safe_from
        priority = Priority.OVERDUE if last_chance or head.number - first >= _OVERDUE_TURNS else Priority.IDLE
        job = self._job = self._services.submit(game, request, priority)
        return chapters.read(await job.result(), turns, previous), turns[-1]

    async def _request(
        self, past: Past, turns: Sequence[Turn], previous: Chapter | None
    ) -> tuple[Request, Sequence[Turn]]:
        """For as many of the turns as the context can quote."""
        request, window = await self._context_builder.fit(
            past, (), lambda past, _: chapters.request(past, turns, previous)
        )
        if window <= turns[0].number or len(turns) == 1:
            return request, turns
        fewer = turns[: len(turns) // 2]
        return await self._request(replace(past, turns=fewer, window=fewer[0].number), fewer, previous)


def _first_sentences(narration: str) -> str:
    """Two, or as many more as it takes to close a quotation."""
    told = sentences(narration)
    whole = (" ".join(told[:count]) for count in range(2, len(told)))
    return next((text for text in whole if not sum(map(text.count, '"“”„«»「」')) % 2), " ".join(told))


async def recap(store: Store, game: Game, head: Turn) -> str:
    chapter = await store.memories.latest_chapter(game.id)
    [opening] = await store.games.turns(game.id, 0, 0)
    first = max(chapter.last + 1 if chapter else 1, head.number - _RECENT_TURNS)
    lately = " ".join(_first_sentences(turn.narration) for turn in await store.games.turns(game.id, first, head.number))
    return f"{chapter.so_far if chapter else opening.narration}\n\n{lately}".strip()
