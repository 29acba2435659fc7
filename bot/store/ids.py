"""Ids that are not used twice, even after a backup is restored.

A restored file does not know which ids were given out after it was copied, and buttons in Discord still carry them.
Nor can it be told from any other file. So on every start, ids jump ahead to a number taken from the clock.
"""

import secrets
import time

from bot.game.game import Game
from bot.store.database import Statement

# The search index has room for game ids below 2**29, so they follow a slow clock, which stops short of that.
_GAME_EPOCH = 1_735_689_600
_SECONDS_A_GAME = 8
_LAST_TICK = 2**28
# That clock may not have moved since the last start, so each start also skips a random number of game ids.
_MOST_SKIPPED = 4096


def _continue_from(table: str, floor: int, skip: int = 0) -> list[Statement]:
    return [
        ("INSERT INTO sqlite_sequence SELECT ?1, 0 WHERE ?1 NOT IN (SELECT name FROM sqlite_sequence)", (table,)),
        ("UPDATE sqlite_sequence SET seq = max(seq, ?) + ? WHERE name = ?", (floor, skip, table)),
    ]


class Ids:
    def __init__(self) -> None:
        self._started = round(time.time() * 1000)
        self._skip = secrets.randbelow(_MOST_SKIPPED)

    def before_a_game(self) -> list[Statement]:
        skip, self._skip = self._skip, 0
        return _continue_from("games", min(int(time.time() - _GAME_EPOCH) // _SECONDS_A_GAME, _LAST_TICK), skip)

    def before_any_fact(self) -> list[Statement]:
        return _continue_from("facts", self._started)

    def carried_over(self, game: Game) -> Game:
        """A turn that was waiting to be told gets a new id too: it may have been told once, with other options."""
        game = game.but(last_id=max(game.last_id, self._started))
        if game.telling and game.telling.id <= self._started and game.status != "ended":
            return game.but(telling=game.telling.but(id=game.last_id + 1), last_id=game.last_id + 1)
        return game
