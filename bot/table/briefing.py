"""Gathering what the model is told, within its context. KoboldCpp would cut the rules off without a word."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from bot.game.game import Game
from bot.game.scenario import Scenario
from bot.game.turn import Plan, Turn
from bot.llm.errors import ModelError
from bot.narrator import cues, prompt, questions, recall
from bot.narrator.chapters import Chapter
from bot.narrator.lore import LoreIndex
from bot.narrator.prompt import Past
from bot.narrator.request import Request
from bot.table.house import House

_TURN_TOKENS = 450
_MOST_RECALLED = 700
_LONG_HISTORY = 6000
# Where tables push each other out of the cache, or tokens are paid for, every one is read again each turn.
_SHORT_HISTORY = 1800
_PASSAGES = 24
_LORE = 4
_CHAPTERS_IN_REACH = 16


class Briefing:
    def __init__(self, house: House, scenario: Scenario) -> None:
        self._house = house
        self._scenario = scenario
        self._kept: tuple[object, Past] | None = None
        self._recall_budget = 0
        self.fullness = 0.0
        """How much of the room for history is used."""

    @cached_property
    def _lore(self) -> LoreIndex:
        return LoreIndex(self._scenario.lore)

    def forget(self) -> None:
        self._kept = None

    async def past(self, game: Game, parent: Turn) -> Past:
        """The same for every option on a ballot, so that drafts and the live turn share the server's cache."""
        house, server = self._house, self._house.queue.server
        info = await server.connect()
        key = (parent.id, game.settings, info.context)
        if self._kept and self._kept[0] == key:
            return self._kept[1]
        self._recall_budget = min(_MOST_RECALLED, info.context // 12)
        [opening] = await house.store.games.turns(game.id, 0, 0)
        turns = await house.store.games.turns(game.id, parent.window, parent.number)
        facts = await house.store.memories.facts(game.id)
        chapters = await house.store.memories.chapters(game.id, _CHAPTERS_IN_REACH)
        chapters = [chapter for chapter in chapters if chapter.last <= parent.number]
        past = Past(
            self._scenario,
            game.settings,
            opening,
            turns,
            parent.window,
            _summary(chapters, parent.window),
            [fact.text for fact in facts if fact.pinned and fact.number <= parent.number],
            recall.within(info.context // 8, (entry.text for entry in self._lore.always(parent.state.beat))),
        )
        fixed = await server.count(replace(past, turns=()).then(""))
        short = info.metered or (house.is_crowded(game.id) and not info.keeps_caches)
        room = info.context - fixed - prompt.reply_tokens(game.settings) - _TURN_TOKENS - self._recall_budget
        room = max(1, min(room, _SHORT_HISTORY if short else _LONG_HISTORY))
        while past.turns and (used := await server.count(past.then("")) - fixed) > room:
            past = _fold(past)
            past = replace(past, summary=_summary(chapters, past.window))
        self.fullness = used / room if past.turns else 0
        self._kept = key, past
        return past

    async def for_turn(self, game: Game, parent: Turn, plan: Plan, *, gently: bool = False) -> tuple[Request, int]:
        """The request, and the number of the oldest turn that it quotes."""
        past = await self.past(game, parent)
        cue = cues.cue(self._scenario, plan)
        touched = self._lore.touched_by([cue, plan.state.location or "", parent.narration], plan.state.beat, _LORE)
        budget = self._recall_budget
        deeds = " ".join([*(act.option.text for act in plan.acts), *(line.text for line in plan.said)])
        passages = await self._recall(game, f"{deeds} {plan.twist or ''}", past.window, budget // (1 + bool(touched)))
        lore = recall.within(budget // (1 + bool(passages)), (entry.text for entry in touched))
        return await self.fit(past, [*lore, *passages], lambda p, r: prompt.for_turn(p, plan, r, gently=gently))

    async def for_question(self, game: Game, head: Turn, question: str) -> Request:
        """Lore is left out: players may learn only what the story has told."""
        past = await self.past(game, head)
        passages = await self._recall(game, question, head.number + 1, self._recall_budget)
        request, _ = await self.fit(past, passages, lambda p, r: questions.request(p, question, r))
        return request

    async def _recall(self, game: Game, about: str, before: int, budget: int) -> list[str]:
        terms = list(dict.fromkeys(recall.terms(about)))
        return recall.choose(await self._house.store.passages.search(game.id, terms, before, _PASSAGES), budget)

    async def fit(
        self, past: Past, recalled: Sequence[str], build: Callable[[Past, Sequence[str]], Request]
    ) -> tuple[Request, int]:
        """Give up history, then recalled text, then the summary, until the request and its reply fit."""
        server = self._house.queue.server
        context = (await server.connect()).context
        while True:
            request = build(past, recalled)
            needed = await server.count(request.messages) + request.max_tokens
            if needed <= context:
                return request, past.window
            if past.turns:
                past = _fold(past)
            elif recalled:
                recalled = ()
            elif past.summary or past.lore:
                past = replace(past, summary="", lore=())
            else:
                raise ModelError(
                    f"This scenario needs a context of {needed:,} tokens, and the model server has {context:,}. "
                    "The bot's owner can raise it.",
                    passing=False,
                )


def _fold(past: Past) -> Past:
    """Old turns leave a block at a time, since the server must read again all that follows them."""
    leaving = math.ceil(len(past.turns) * 0.6)
    return replace(past, turns=past.turns[leaving:], window=past.window + leaving)


def _summary(chapters: Sequence[Chapter], window: int) -> str:
    """The earliest that covers the folded turns, so that later chapters do not disturb the prompt."""
    covering = [chapter for chapter in chapters if chapter.last >= window - 1]
    if edited := [chapter for chapter in covering if chapter.edited]:
        return edited[-1].so_far
    return (covering or chapters[-1:])[0].so_far if chapters and window > 1 else ""
