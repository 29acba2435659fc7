"""Rolls. All chance in a game is a hash of its secret seed and the path taken, so asking twice gains nothing."""

import hashlib
from collections.abc import Sequence
from typing import Literal, TypeVar

from bot.game.base import Frozen
from bot.game.settings import Difficulty

Outcome = Literal["triumph", "success", "cost", "failure"]

_T = TypeVar("_T")

_TARGET = {"safe": 4, "risky": 9, "bold": 13}
_HARDER: dict[Difficulty, int] = {"easy": -1, "normal": 0, "hard": 1}
_CLEAN_MARGIN = 4
_TRIUMPH_FACE = 18


def fork(luck: str, *path: object) -> str:
    return hashlib.blake2b(repr((luck, *path)).encode(), digest_size=16).hexdigest()


def draw(sides: int, luck: str, *path: object) -> int:
    """A fair number from 1 to `sides`."""
    return int(fork(luck, *path), 16) % sides + 1


def pick(among: Sequence[_T], luck: str, *path: object) -> _T:
    return among[draw(len(among), luck, *path) - 1]


class Roll(Frozen):
    face: int
    bonus: int
    target: int
    discarded: int | None = None
    """The lower face, where two were rolled."""

    @property
    def outcome(self) -> Outcome:
        margin = self.face + self.bonus - self.target
        if self.face == 1 or margin < 0:
            return "failure"
        if margin < _CLEAN_MARGIN:
            return "cost"
        return "triumph" if self.face >= _TRIUMPH_FACE else "success"


def target(risk: str, difficulty: Difficulty) -> int | None:
    """The roll that a risk needs, or None for what takes no roll."""
    return _TARGET[risk] + _HARDER[difficulty] if risk in _TARGET else None


def odds(bonus: int, target: int, *, twice: bool = False) -> int:
    """The chance in 100 that the attempt works, cleanly or at a cost. A 1 always fails."""
    failing = 5 * (min(21, max(2, target - bonus)) - 1)
    return 100 - (max(1, round(failing**2 / 100)) if twice else failing)
