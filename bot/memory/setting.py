"""Cutting a scenario's system prompt and opening only as far as the server's context requires."""

from typing import NamedTuple

from bot.library.importers.pieces import as_lore, first_part, last_part
from bot.narrator.lore import LoreIndex
from bot.narrator.text import language_of, rough_tokens

_OPENING_SHARE = 0.35
_START_SHARE = 0.8
# The smallest context has no more room than this for a turn's lore.
_PIECE_TOKENS = 75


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
