"""Taking a person out of a game's records, and leaving the story whole for the others."""

import re
from collections.abc import Collection, Iterator
from typing import Any, TypeVar

from bot.game import hosting, seating, voting
from bot.game.game import Game
from bot.game.scenario import Frozen
from bot.game.turn import Option, Person, Speech

NOBODY = Person(id=0, name="A former player")
_ACTION = "Something now forgotten"
_Record = TypeVar("_Record")


def without(record: _Record, player: int) -> _Record:
    """Any record, less the player's name and words. It goes by type, so that no field can be overlooked."""
    result: Any = record
    match record:
        case Person() if record.id == player:
            result = NOBODY
        case Option(kind="written", author=Person() as author) if author.id == player:
            # Its place holds the author's id.
            result = record.but(place="w", text=_ACTION, author=NOBODY)
        case Frozen():
            result = record.but(**{name: without(value, player) for name, value in record})
        case tuple():
            theirs = [each for each in record if isinstance(each, Speech) and each.author.id == player]
            result = tuple(without(each, player) for each in record if each not in theirs)
    return result  # type: ignore[no-any-return]


def names(record: object, player: int) -> Iterator[str]:
    """Every name that the player has gone by in a record."""
    match record:
        case Person() if record.id == player:
            yield record.name
        case Frozen() | tuple():
            for each in record:
                yield from names(each, player)


def forget(game: Game, player: int, known_as: Collection[str]) -> Game:
    if game.seat_of(player) or game.host.id == player:
        left = seating.leave(game, player)
        # A finished game shows its last note as the reason that it stopped.
        game = left.but(notes=game.notes) if game.over else left
        if not game.seats and not game.over:
            game = hosting.close_down(game, "The last player left.", shelve=True)
    before, game = game.telling, without(voting.withdraw(game, f"w{player}"), player)
    if telling := game.telling:
        # A new id has the turn told afresh, without the words that were in its prompt.
        if telling != before:
            telling = telling.but(id=game.last_id + 1)
        telling = telling.but(absent=tuple(other for other in telling.absent if other != player))
        game = game.but(telling=telling, last_id=max(game.last_id, telling.id))
    # A ban outlasts this while the game can still be played, or asking to be forgotten would lift it.
    if game.status == "ended":
        game = game.but(barred=tuple(other for other in game.barred if other != player))
    named = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, sorted(known_as, key=len, reverse=True)))})(?!\w)")
    return game.but(notes=tuple(named.sub(NOBODY.name, note) for note in game.notes))
