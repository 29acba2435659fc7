"""How long it is likely to be before any table needs the narrator."""

from collections import deque
from dataclasses import dataclass, field

from bot.game.game import Game

_CHARACTERS_READ_A_SECOND = 40
# A table that has been quiet for a while is likely to stay so for this share of that time.
_QUIET_SHARE = 0.25
_FORGOTTEN_SECONDS = 3600


@dataclass
class _Pace:
    game: Game
    opened: float
    changed: float = 0
    reading: float = 0
    votes: deque[float] = field(default_factory=lambda: deque(maxlen=3))
    """How long its latest votes took."""


class Gaps:
    def __init__(self) -> None:
        self._tables: dict[int, _Pace] = {}

    def note(self, game: Game, narration: str, now: float) -> None:
        if game.status != "playing" or game.paused:
            self._tables.pop(game.id, None)
            return
        pace = self._tables.setdefault(game.id, _Pace(game, now))
        if game.telling and game.telling.reason == "vote" and not pace.game.telling:
            pace.votes.append(now - pace.opened)
        if game.head != pace.game.head:
            pace.opened = now
        pace.game, pace.changed, pace.reading = game, now, len(narration) / _CHARACTERS_READ_A_SECOND

    def seconds(self, now: float, *, but_for: int | None = None) -> float:
        self._tables = {game: pace for game, pace in self._tables.items() if now - pace.changed < _FORGOTTEN_SECONDS}
        return min((_gap(pace, now) for game, pace in self._tables.items() if game != but_for), default=float("inf"))


def _gap(pace: _Pace, now: float) -> float:
    ballot, quiet = pace.game.ballot, (now - pace.changed) * _QUIET_SHARE
    if pace.game.telling or ballot is None:
        return quiet
    if ballot.closes_at:
        return min(quiet, ballot.closes_at - now)
    # The next scene is drafted in the second half of a vote.
    usual = min(pace.votes) / 2 if pace.votes else pace.reading
    return max(pace.opened + usual - now, quiet)
