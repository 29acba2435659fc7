"""How much of the past a turn's prompt may hold. Every token of it has to be read, and slows the writing."""

import asyncio
from collections.abc import Coroutine
from typing import Any, NamedTuple, Protocol

from bot.game.game import Game
from bot.library.importers.pieces import as_lore, first_part, last_part
from bot.llm.client.info import ServerInfo
from bot.llm.queue.scheduler import GpuQueue, Job, Priority
from bot.memory.vectors import VectorIndex
from bot.narrator.lore import LoreIndex
from bot.narrator.request import Request
from bot.narrator.text import language_of, rough_tokens
from bot.store.store import Store

MOST_RECALLED = 700
_LEAN_RECALL = 340
_LONG_HISTORY = 6000
_SHARED_HISTORY = 3000
_SHORT_HISTORY = 1800
# Tokens a second. A server that reads more slowly is on a CPU, or has spilled out of its GPU.
_SLOW_READING = 300


_OPENING_SHARE = 0.35
_START_SHARE = 0.8
# The smallest context has no more room than this for a turn's lore.
_PIECE_TOKENS = 75


class Resources(Protocol):
    store: Store
    queue: GpuQueue
    vector_index: VectorIndex | None
    trust_model: bool

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]: ...

    def submit(self, game: Game, request: Request, priority: Priority) -> Job: ...

    def tables_beside(self, game: int) -> int: ...


class TokenBudget(NamedTuple):
    history: int
    recall: int
    cached: bool
    """If not, the whole prompt is read again each turn."""


def token_budget(services: Resources, game: int, info: ServerInfo) -> TokenBudget:
    tables = 1 + services.tables_beside(game)
    cached = not info.metered and tables <= (info.slots or (tables if info.keeps_caches else 1))
    if not cached or (services.queue.reading_speed or _SLOW_READING) < _SLOW_READING:
        history, recall = _SHORT_HISTORY, _LEAN_RECALL
    elif tables > 2 * info.parallel:
        history, recall = _SHARED_HISTORY, _LEAN_RECALL
    else:
        history, recall = _LONG_HISTORY, MOST_RECALLED
    return TokenBudget(history, min(recall, info.context // 12), cached)


class Setting(NamedTuple):
    system_prompt: str
    opening: str
    rest: LoreIndex | None = None
    """What was cut, which its own words bring back."""


def cut_to(room: int, system_prompt: str, opening: str) -> Setting:
    """The system prompt loses its middle, and the opening its start. `room` is in rough tokens."""
    end = last_part(opening, max(round(room * _OPENING_SHARE), room - rough_tokens(system_prompt)))
    room -= rough_tokens(end)
    rest = as_lore("Earlier", opening[: len(opening) - len(end)], _PIECE_TOKENS)
    if rough_tokens(system_prompt) > room:
        start = first_part(system_prompt, round(room * _START_SHARE))
        close = last_part(system_prompt[len(start) :], room - rough_tokens(start))
        rest += as_lore("Background", system_prompt[len(start) : len(system_prompt) - len(close)], _PIECE_TOKENS)
        system_prompt = f"{start.strip()}\n{close.strip()}"
    return Setting(system_prompt, end.strip(), LoreIndex(rest, [language_of(opening)]))
