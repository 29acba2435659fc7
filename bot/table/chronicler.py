"""Closing chapters in idle time. No turn waits for one."""

from dataclasses import replace

from bot.game.game import Game
from bot.game.turn import Turn
from bot.llm.queue import Priority
from bot.narrator import chapters
from bot.narrator.chapters import Chapter
from bot.narrator.prompt import Past
from bot.narrator.request import Request
from bot.table.briefing import Briefing
from bot.table.house import House
from bot.table.storyteller import submit

_NEARLY_FULL = 0.7


class Chronicler:
    def __init__(self, house: House, briefing: Briefing) -> None:
        self._house = house
        self._briefing = briefing

    async def next_chapter(self, game: Game, head: Turn, previous: Chapter | None) -> tuple[Chapter, Turn] | None:
        """A new chapter and the turn that it ends on, if one is due."""
        store = self._house.store
        first = previous.last + 1 if previous else 1
        turns = await store.games.turns(game.id, first, min(head.number, first + chapters.MOST_TURNS - 1))
        if not turns:
            return None
        past = await self._briefing.past(game, head)
        folded = first < past.window
        folding_soon = self._briefing.fullness > _NEARLY_FULL and first < past.window + len(past.turns) * 0.6
        if not (folded or folding_soon or chapters.is_due(turns)):
            return None
        if folded or turns[-1].id != head.id:
            past = replace(past, turns=turns, window=first, summary=previous.so_far if previous else "")

        def ask(past: Past, _recalled: object) -> Request:
            return chapters.request(past, turns, previous)

        while True:
            request, window = await self._briefing.fit(past, (), ask)
            if window <= first or len(turns) == 1:
                break
            turns = turns[: len(turns) // 2]
            past = replace(past, turns=turns, window=first)
        overdue = past.window - first >= chapters.MOST_TURNS or head.number - first >= 2 * chapters.MOST_TURNS
        job = submit(self._house, game, request, Priority.OVERDUE if overdue else Priority.IDLE)
        return chapters.read(await job.result(), past, turns, previous), turns[-1]
