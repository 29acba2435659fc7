"""Reading the terminal's commands for free moves, talk and corrections."""

import re

from bot.game.errors import Refused
from bot.game.play.asides.corrections import Correction
from bot.game.story import items
from bot.table.facades.views import Views
from bot.table.free_moves import FreeMoves
from bot.table.moves import Moves
from bot.view.journal import Page
from bot.view.views import AsideView

_FIXES = (
    "add ITEM [to HERO]",
    "remove ITEM",
    "health [HERO] N",
    "condition [HERO] WORDS",
    "person NAME[: WHO]",
    "gone NAME",
    "regard NAME WORD",
    "goal N STEPS",
    "place NAME",
    "scene N",
    "note TEXT",
)


def _page(heading: str, aside: AsideView | None) -> Page | None:
    return {heading: aside.lines} if aside else None


def _heroes(moves: Moves) -> list[str]:
    return [hero.casefold() for hero in Views(moves.table).sheet(moves.actor).party]


def _with_hero(moves: Moves, text: str, word: str) -> tuple[str, str]:
    """Parts "key to the vault to Bram" at its last "to", if a hero's name follows."""
    item, found, name = text.rpartition(f" {word} ")
    return (item, name) if found and name.strip().casefold() in _heroes(moves) else (text, "")


def _after_hero(moves: Moves, text: str) -> tuple[str, str]:
    """Parts "Bram caked in mud" after the hero's name, which a lone hero can leave out."""
    names = [name for name in _heroes(moves) if f"{text.casefold()} ".startswith(f"{name} ")]
    length = max(map(len, names), default=0)
    return text[:length], text[length:]


async def sheet(moves: Moves, _: str) -> Page:
    return Views(moves.table).sheet(moves.actor).page


async def give(moves: Moves, text: str) -> Page | None:
    item, hero = _with_hero(moves, text, "to")
    item = item if hero else text.rpartition(" to ")[0] or text
    return _page("Done", await FreeMoves(moves).give(item, items.split(item)[0], hero))


async def use(moves: Moves, text: str) -> Page | None:
    return _page("Done", await FreeMoves(moves).use(*_with_hero(moves, text, "on")))


async def spend(moves: Moves, text: str) -> Page | None:
    item, *purpose = re.split(" on | for ", text, maxsplit=1)
    return _page("Done", await FreeMoves(moves).spend(item, items.split(item)[0], *purpose))


async def assist(moves: Moves, text: str) -> Page | None:
    return _page("Done", await FreeMoves(moves).help(text))


async def signature(moves: Moves, text: str) -> Page | None:
    return _page("Done", await FreeMoves(moves).signature(text))


async def talk(moves: Moves, text: str) -> Page:
    name, *words = re.split("[:：]", text, maxsplit=1)
    if not words:
        raise Refused("Give a name, a colon and your words, such as /talk Obb: Who goes there?")
    aside = await FreeMoves(moves).talk(name, words[0])
    return {aside.listener or name: [*filter(None, [aside.answer, aside.caption])]}


async def undo(moves: Moves, _: str) -> Page | None:
    correction = Views(moves.table).allowed(moves.actor).uncorrect
    await moves.undo()
    return {"Done": ["The last correction is undone."]} if correction else None


async def fix(moves: Moves, text: str) -> Page | None:
    kind, _, rest = text.partition(" ")
    match kind.lower():
        case "add":
            subject, value = _with_hero(moves, rest, "to")
        case "person":
            subject, _, value = rest.partition(":")
        case "condition":
            subject, value = _after_hero(moves, rest.strip())
        case "health" | "regard" | "goal":
            subject, _, value = rest.strip().rpartition(" ")
        case "remove" | "gone" | "place" | "scene" | "note":
            subject, value = rest, ""
        case "":
            return {"Corrections": [f"/fix {usage}" for usage in _FIXES]}
        case _:
            raise Refused(f"There is no /fix {kind}. /fix alone lists the corrections.")
    return _page("Done", await FreeMoves(moves).correct(Correction(kind.lower(), subject, value)))
