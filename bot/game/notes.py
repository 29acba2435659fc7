"""A line about who did what to the table, which knows whom it names."""

from collections.abc import Iterable
from typing import Annotated, Self

from pydantic import PlainSerializer, PlainValidator, TypeAdapter

from bot.game.person import Person

Piece = Person | str
_PARTS = TypeAdapter(tuple[Piece, ...])


class Note(str):
    """Reads as its text. Its parts tell a person's name from other words, and from a namesake's."""

    parts: tuple[Piece, ...]

    @classmethod
    def of(cls, parts: Iterable[Piece]) -> Self:
        parts = tuple(part for part in parts if part)
        note = cls("".join(part.name if isinstance(part, Person) else part for part in parts))
        note.parts = parts
        return note

    @classmethod
    def filled(cls, wording: str, *blanks: Piece) -> Self:
        """Each `{}` takes the next of `blanks`. Without any, the wording is taken as it is."""
        pieces = wording.split("{}", len(blanks))
        return cls.of(part for pair in zip(pieces, (*blanks, ""), strict=True) for part in pair)


def _read(stored: object) -> str:
    return stored if isinstance(stored, str) else Note.of(_PARTS.validate_python(stored))


def _write(note: str) -> object:
    return _PARTS.dump_python(note.parts) if isinstance(note, Note) else note


StoredNote = Annotated[str, PlainValidator(_read), PlainSerializer(_write)]
"""A `Note`, or the bare text that version 2 of the database kept."""
