"""The people at a table, and the words that they type."""

from bot.game.base import Frozen
from bot.game.errors import Refused

MAX_ACTION = 200


class Person(Frozen):
    id: int
    name: str


class Speech(Frozen):
    author: Person
    hero: str | None
    text: str


def tidy(text: str, most: int = MAX_ACTION) -> str:
    text = " ".join("".join(c for c in text if c.isspace() or c >= " ").split())
    if not text:
        raise Refused("Write a few words first.")
    if len(text) > most:
        raise Refused(f"That is {len(text)} characters; the most is {most}.")
    return text
