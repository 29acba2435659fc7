"""How much of the past a turn's prompt may hold. Every token of it has to be read, and slows the writing."""

from typing import NamedTuple

from bot.llm.client.info import ServerInfo
from bot.memory.resources import Resources

MOST_RECALLED = 700
_LEAN_RECALL = 340
_LONG_HISTORY = 6000
_SHARED_HISTORY = 3000
_SHORT_HISTORY = 1800
# Tokens a second. A server that reads more slowly is on a CPU, or has spilled out of its GPU.
_SLOW_READING = 300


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
