"""Taking a person out of a game's records, and leaving the story whole for the others."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from bot.game.base import Frozen
from bot.game.game import NOBODY as NOBODY
from bot.game.game import Game
from bot.game.notes import Note
from bot.game.person import Person, Speech
from bot.game.play import lifecycle, seating, voting
from bot.game.play.campaign import hooks
from bot.game.turn import Option, Turn

_ACTION = "Something now forgotten"
# A save has an ellipsis in the place of each mention.
_BRACKETED = re.compile(r"[<‹][^<‹>›]*[>›]")
# Where a name stands in each of the notes that were kept as bare text.
_BARE_NAME = re.compile(
    r"(?<= removed ).+?(?=(?:'s action)?\.$)"
    r"|^.+?(?= (?:left\.$|joined(?:\.$| as )|changed the settings: |removed .|is sitting out |is now the host\.$"
    r"|(?:paused|resumed|shelved|ended) the game\.$|picked this game |asked for this scene |stopped that turn\.$"
    r"|undid turn \d|pinned a fact\.$|edited the story ))"
)
_Record = TypeVar("_Record")


@dataclass
class Traces:
    """What a player can be known by where their id is not."""

    player: int
    names: set[str]
    words: set[tuple[int, str | None, str]] = field(default_factory=set)
    """Each with its turn's number, and the hero who spoke it."""
    facts: set[str] = field(default_factory=set)

    def learn(self, record: object, number: int | None = None) -> None:
        for part in _parts(record):
            if isinstance(part, Person) and part.id == self.player:
                self.names.add(part.name)
            elif number is not None and (words := _words(part, self.player, number)):
                self.words.add(words)

    def learn_fact(self, text: str) -> None:
        self.facts.add(_as_saved(text))

    def pinned(self, text: str) -> bool:
        return _as_saved(text) in self.facts

    def wrote(self, record: object, number: int) -> bool:
        return bool(_words(record, self.player, number)) or _words(record, NOBODY.id, number) in self.words


def _as_saved(text: str) -> str:
    return _BRACKETED.sub("…", text)


def _words(record: object, player: int, number: int) -> tuple[int, str | None, str] | None:
    match record:
        case Option(kind="written", author=Person() as author) if author.id == player:
            return number, None, _as_saved(record.text)
        case Speech() if record.author.id == player:
            return number, record.hero or "", _as_saved(record.text)
    return None


def _parts(record: object) -> Iterator[object]:
    yield record
    if isinstance(record, Note | Frozen | tuple):
        for each in record.parts if isinstance(record, Note) else record:
            yield from _parts(each)


def without(record: _Record, traces: Traces, number: int) -> _Record:
    """Any record of turn `number`, less the player's name and words. It goes by type, so that no field is missed."""
    result: Any = record
    match record:
        case Person() if record.id == traces.player:
            result = NOBODY
        case Option() if traces.wrote(record, number):
            # Its id holds the author's id.
            result = record.but(id="w", text=_ACTION, author=NOBODY, ruling=without(record.ruling, traces, number))
        case Note():
            result = Note.of(without(record.parts, traces, number))
        case Frozen():
            result = record.but(**{name: without(value, traces, number) for name, value in record})
        case tuple():
            kept = (each for each in record if not (isinstance(each, Speech) and traces.wrote(each, number)))
            result = tuple(without(each, traces, number) for each in kept)
    return result  # type: ignore[no-any-return]


def others(record: object, player: int) -> set[str]:
    """The names of everyone else in a record."""
    return {part.name for part in _parts(record) if isinstance(part, Person) and part.id != player}


def bare_names(game: Game) -> set[str]:
    """The names in notes that do not know whom they name."""
    return {name for note in game.notes if not isinstance(note, Note) for name in _BARE_NAME.findall(note)}


def forget(game: Game, traces: Traces, head: Turn | None, bare: Collection[str]) -> Game:
    """`bare` are the bare names that are theirs."""
    # The head's number is also that of a turn being retold.
    player, number = traces.player, head.number if head else 0
    game = hooks.without(game, player)
    if game.seat_of(player) or game.host.id == player:
        left = seating.leave_for_good(game, player)
        # A finished game shows its last note as the reason that it stopped.
        game = left.but(notes=game.notes) if game.over else left
        if not game.seats and not game.over:
            game = lifecycle.close_down(game, "The last player left.", shelve=True)
    before, game = game.telling, without(voting.withdraw(game, f"w{player}"), traces, number)
    if telling := game.telling:
        # A new id has the turn told afresh, without the words that were in its prompt.
        if telling != before:
            telling = telling.but(id=game.last_id + 1)
        telling = telling.but(absent=tuple(other for other in telling.absent if other != player))
        game = game.but(telling=telling, last_id=max(game.last_id, telling.id))
    # A ban outlasts this while the game or its campaign can go on, or asking to be forgotten would lift it.
    if game.status == "ended" and not game.campaign and not (head and head.plan.ending):
        game = game.but(barred=tuple(other for other in game.barred if other != player))

    def unnamed(name: re.Match[str]) -> str:
        return NOBODY.name if name[0] in bare else name[0]

    return game.but(notes=tuple(n if isinstance(n, Note) else _BARE_NAME.sub(unnamed, n) for n in game.notes))
