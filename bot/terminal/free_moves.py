"""Reading the terminal's commands for free moves, talk and corrections."""

import re
from collections.abc import Iterable, Sequence

from bot.game import matching
from bot.game.asides import corrections
from bot.game.asides.corrections import Detail
from bot.game.asides.free_moves import DropItem, GiveItem, Help, SpendItem, TakeItem, UseItem, UseSignature
from bot.game.errors import Refused
from bot.table.facades.views import Views
from bot.table.free_moves import FreeMoves
from bot.table.moves import Moves
from bot.view.journal import Page
from bot.view.views import AsideView


def _page(heading: str, aside: AsideView | None) -> Page | None:
    return {heading: aside.lines} if aside else None


def _ending_in(choices: Iterable[str], text: str, separator: str) -> tuple[str, str]:
    """Parts "key to the vault to Bram" at its last separator, if one of the choices follows."""
    before, found, last = text.rpartition(separator)
    return (before, last) if found and matching.meant(last, choices, lambda choice: [choice]) else (text, "")


def _with_hero(moves: Moves, text: str, word: str) -> tuple[str, str]:
    return _ending_in(Views(moves.table).sheet(moves.actor).party, text, f" {word} ")


def _details_in(text: str, details: Sequence[Detail], separator: str) -> tuple[str, str]:
    """A correction's subject and value. A lone hero can leave their name out."""
    subject, *value = details
    if not value:
        return text, ""
    if value[0].choices is not None:
        return _ending_in(value[0].choices, text, separator)
    if subject.choices is None:
        return text.partition(separator)[::2]
    begun = (each for each in subject.choices if f"{text.casefold()} ".startswith(f"{each.casefold()} "))
    length = max(map(len, begun), default=0)
    return text[:length], text[length:]


async def sheet(moves: Moves, _: str) -> Page:
    return Views(moves.table).sheet(moves.actor).page


async def give(moves: Moves, text: str) -> Page | None:
    item, hero = _with_hero(moves, text, "to")
    item = item if hero else text.rpartition(" to ")[0] or text
    return _page("Done", await FreeMoves(moves).make(GiveItem.checked, item, None, hero))


async def use(moves: Moves, text: str) -> Page | None:
    return _page("Done", await FreeMoves(moves).make(UseItem.checked, *_with_hero(moves, text, "on")))


async def spend(moves: Moves, text: str) -> Page | None:
    item, *purpose = re.split(" on | for ", text, maxsplit=1)
    return _page("Done", await FreeMoves(moves).make(SpendItem.checked, item, None, *purpose))


async def take(moves: Moves, text: str) -> Page | None:
    return _page("Done", await FreeMoves(moves).make(TakeItem.checked, text))


async def drop(moves: Moves, text: str) -> Page | None:
    return _page("Done", await FreeMoves(moves).make(DropItem.checked, text))


async def assist(moves: Moves, text: str) -> Page | None:
    return _page("Done", await FreeMoves(moves).make(Help.checked, text))


async def signature(moves: Moves, text: str) -> Page | None:
    return _page("Done", await FreeMoves(moves).make(UseSignature.checked, text))


async def talk(moves: Moves, text: str) -> Page:
    name, *words = re.split("[:：]", text, maxsplit=1)
    if not words:
        raise Refused("Give a name, a colon and your words, such as /talk Obb: Who goes there?")
    aside = await FreeMoves(moves).talk(name, words[0])
    return {
        aside.listener or name: [*filter(None, [aside.answer, aside.caption]), *(f"Clue: {c}" for c in aside.clues)]
    }


async def undo(moves: Moves, _: str) -> Page | None:
    correction = Views(moves.table).allowed(moves.actor).uncorrect
    await moves.undo()
    return {"Done": ["The last correction is undone."]} if correction else None


async def fix(moves: Moves, text: str) -> Page | None:
    typed, _, rest = text.partition(" ")
    if not typed:
        return {"Corrections": [f"/fix {name} {kind.usage}" for name, kind in corrections.KINDS.items()]}
    if (name := typed.lower()) not in corrections.KINDS:
        raise Refused(f"There is no /fix {typed}. /fix alone lists the corrections.")
    details = Views(moves.table).correctable(moves.actor)[name]
    subject, value = _details_in(rest.strip(), details, corrections.KINDS[name].separator)
    return _page("Done", await FreeMoves(moves).correct(name, subject, value))
