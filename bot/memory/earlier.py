"""Recalling a campaign's earlier adventures."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from bot.game.game import Game
from bot.game.story.characters import NOT_YET_MET_AGAIN
from bot.game.story.items import labels
from bot.game.turn import Plan
from bot.memory.budget import Resources
from bot.narrator import recall
from bot.narrator.recall import PassageId

_SEARCHED_A_TURN = 2
_SEARCHED_BY_MEANING = 2
_FOR_A_TURN = 2
_FOR_A_QUESTION = 6
_CANDIDATES = 20
_MOST_TERMS = 30
# An action is mostly about the present, so an old passage must hold this share of its words.
_RELEVANT = 0.3
_SUMMARY_BYTES = 400
# A table keeps every word of this many adventures in memory, up to so many turns of each.
_READ_WHOLE = 12
_TURNS_READ = 120
_AN_ADVENTURE = 1 << 34


class _Adventure(NamedTuple):
    game: int
    title: str
    turns: range
    summary: str
    terms: frozenset[str]
    """Of its title, summary, people, places and items, and of its narration unless it is long past."""


class EarlierAdventures:
    def __init__(self, services: Resources) -> None:
        self._services = services
        self._adventures: list[_Adventure] | None = None

    async def for_turn(self, game: Game, plan: Plan, budget: int) -> list[str]:
        """Only the likeliest adventures are searched, so that a turn costs the same however many there have been."""
        if not game.campaign:
            return []
        text = " ".join([*(act.option.text for act in plan.acts), *(line.text for line in plan.said)])
        adventures = (await self._likeliest(game, text))[:_SEARCHED_A_TURN]
        scores = {
            place: score for place, score in (await self._by_words(adventures, text)).items() if score >= _RELEVANT
        }
        return await self._quoted(adventures, recall.best(scores, _FOR_A_TURN), budget)

    async def for_question(self, game: Game, question: str, budget: int) -> list[str]:
        """The likeliest adventure's summary, and passages from any."""
        if not (adventures := await self._likeliest(game, question)):
            return []
        scores, cosines = await self._by_words(adventures, question), dict[int, float]()
        words = {place: scores[place] for place in recall.best(scores, _CANDIDATES)}
        if index := self._services.vector_index:
            for at, each in enumerate(adventures[:_SEARCHED_BY_MEANING]):
                also = [place % _AN_ADVENTURE for place in words if place // _AN_ADVENTURE == at]
                cosines |= _within(at, await index.near(each.game, question, each.turns, also, _CANDIDATES))
        ranked = recall.rank(words | {place: scores.get(place, 0) for place in cosines}, cosines, _FOR_A_QUESTION)
        summary = recall.within(budget // 3, [_label(adventures[0], adventures[0].summary)])
        return [*summary, *await self._quoted(adventures, ranked, budget * 2 // 3)]

    async def _likeliest(self, game: Game, text: str) -> list[_Adventure]:
        """Of two alike, the later comes first."""
        if self._adventures is None:
            earlier = reversed(game.campaign.earlier if game.campaign else ())
            found = [await self._read(each, whole=at < _READ_WHOLE) for at, each in enumerate(earlier)]
            self._adventures = [each for each in found if each]
        holders = {term: sum(term in each.terms for each in self._adventures) for term in recall.terms(text)}
        return sorted(self._adventures, key=lambda each: -sum(1 / n for t, n in holders.items() if t in each.terms))

    async def _read(self, game_id: int, *, whole: bool) -> _Adventure | None:
        store = self._services.store
        if not (found := await store.games.load(game_id)) or not (
            head := await store.games.turn(game_id, found[0].head)
        ):
            return None
        (game, scenario), state, ending = found, head.state, head.plan.ending
        chapter = await store.memories.latest_chapter(game_id)
        story = recall.shortened(chapter.so_far if chapter else scenario.description or "", _SUMMARY_BYTES)
        close = f"It ended in {'victory' if ending.outcome == 'win' else 'defeat'}: {ending.title}." if ending else ""
        names = [
            scenario.title,
            chapter.so_far if chapter else "",
            *(each.name for each in state.characters if each.scene != NOT_YET_MET_AGAIN),
            *(place for route in state.routes for place in route),
            *state.clues,
            *labels(state.inventory),
        ]
        # A struck finale is still stored.
        turns = range(head.number + (game.telling is None))
        names += [await store.campaigns.narration(game_id, turns[-_TURNS_READ:])] if whole else []
        terms = frozenset(await asyncio.to_thread(recall.terms, " ".join(names)))
        return _Adventure(game_id, scenario.title, turns, f"{story} {close}".strip(), terms)

    async def _by_words(self, adventures: Sequence[_Adventure], text: str) -> dict[PassageId, float]:
        """They are scored as one story, so that a word which only one of them has counts for more."""
        terms = list(dict.fromkeys(recall.terms(text)))[:_MOST_TERMS]
        holders: list[list[int]] = [[] for _ in terms]
        for at, each in enumerate(adventures if terms else ()):
            found = await self._services.store.passages.holding(each.game, terms, each.turns, recall.MOST_HOLDERS)
            for known, places in zip(holders, found, strict=True):
                known += (at * _AN_ADVENTURE + place for place in places)
        # A word in that many passages tells nothing.
        rare = [places for places in holders if len(places) < recall.MOST_HOLDERS]
        return recall.by_words(rare, range(sum(len(each.turns) for each in adventures)))

    async def _quoted(self, adventures: Sequence[_Adventure], places: Sequence[int], budget: int) -> list[str]:
        lines = []
        for at, place in (divmod(each, _AN_ADVENTURE) for each in places):
            texts = await self._services.store.passages.texts(adventures[at].game, [place])
            lines += [_label(adventures[at], text) for text in texts.values()]
        return recall.within(budget, lines)


def _within(at: int, scores: dict[PassageId, float]) -> dict[int, float]:
    return {at * _AN_ADVENTURE + place: score for place, score in scores.items()}


def _label(adventure: _Adventure, text: str) -> str:
    return f'(in an earlier adventure, "{adventure.title}") {text}'
