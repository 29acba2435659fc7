"""The slash commands of terminal play."""

from collections.abc import Awaitable, Callable
from difflib import get_close_matches
from typing import NamedTuple

from pydantic import ValidationError

from bot.game.errors import Refused
from bot.library.catalog import slug
from bot.table.facades.views import Views
from bot.table.moves import Moves
from bot.terminal import campaign, free_moves
from bot.terminal.files import export, map_, picture
from bot.view.journal import Page
from bot.view.views import RulingView, VoteView


class Command(NamedTuple):
    usage: str
    help: str
    run: Callable[[Moves, str], Awaitable[Page | RulingView | None]]

    @property
    def needs_more(self) -> bool:
        return bool(self.usage) and not self.usage.startswith("[")


async def _hint(moves: Moves, _: str) -> Page:
    return {"Hint": Views(moves.table).hint(moves.actor)}


async def _look(moves: Moves, _: str) -> Page:
    return Views(moves.table).look()


async def _as(moves: Moves, text: str) -> None:
    kind, _, action = text.partition(" ")
    await moves.reread(kind.lower(), action)


async def _journal(moves: Moves, _: str) -> Page:
    journal = await Views(moves.table).journal()
    people = (
        {"People": [f"{name}: {' '.join(lines)}" for name, lines in journal.people.items()]} if journal.people else {}
    )
    return {**journal.story, **people, **journal.party, **({"Places": lines} if (lines := journal.map.lines) else {})}


async def _ask(moves: Moves, question: str) -> Page:
    return {"Answer": [await moves.ask(question)]}


async def _overrule(moves: Moves, text: str) -> Page:
    view, (number, risk, goal, *_) = Views(moves.table).latest_turn(), [*text.lower().split(), "", "", ""]
    options, goals = (view.options, view.goals) if isinstance(view, VoteView) else ((), ())
    aims = {"0": None} | {str(place): each.number for place, each in enumerate(goals, 1)}
    option = next((each for each in options if str(each.number) == number), None)
    if option and option.ruling:
        # An impossible action has no goal to keep, and the host who allows it means it to count.
        kept = (each.number for each in goals if each.text == option.ruling.goal or option.is_impossible)
        aims[""] = next(kept, None)
    if option is None or goal not in aims:
        raise Refused("Give an option's number, a risk, and the goal's place in the list or 0 for none: 6 bold 1.")
    await moves.overrule(option.id, risk, aims[goal])
    return {"Overruled": [f"{option.number}. {option.text}", (await moves.odds(number)).caption]}


async def _describe(moves: Moves, text: str) -> Page:
    pronouns, _, look = text.partition(",")
    await moves.describe(pronouns, look)
    return Views(moves.table).sheet(moves.actor).page


async def _say(moves: Moves, text: str) -> Page:
    await moves.say(text)
    return {"Said": ["The next scene will hear it."]}


async def _remember(moves: Moves, text: str) -> Page:
    return {"Pinned": [(await moves.remember(text)).text]}


async def _forget(moves: Moves, text: str) -> Page:
    facts = (await Views(moves.table).journal()).facts
    matching = [fact for fact, words in facts.items() if text and text.casefold() in words.casefold()]
    if len(matching) != 1:
        raise Refused(f"{len(matching)} pinned facts have those words. /journal lists them.")
    return {"Removed": [(await moves.decide_fact(matching[0], keep=False)).text]}


async def _summary(moves: Moves, text: str) -> Page:
    await moves.edit_summary(text)
    return {"The story so far": [text]}


_SETTINGS = {"difficulty", "length", "rating", "reply", "style", "avoid"}


async def _settings(moves: Moves, text: str) -> Page:
    name, _, value = text.partition(" ")
    names = _SETTINGS | ({"pictures"} if moves.table.media.can_paint else set())
    if name and name not in names:
        raise Refused(f"The settings are: {', '.join(sorted(names))}.")
    try:
        await moves.configure(**({name: value.strip()} if name else {}))
    except ValidationError as error:
        raise Refused(f"{name}: {error.errors()[0]['msg']}.") from None
    return {"Settings": [f"{k} {v or '(none)'}" for k, v in moves.table.game.settings if k in names]}


def _help_line(name: str, usage: str, about: str) -> str:
    return f"{f'/{name} {usage}':<25}{about}"


async def _help(moves: Moves, _: str) -> Page:
    """It leaves out what this game has no use for."""
    table = moves.table
    offered = {
        "picture": table.media.can_paint,
        "assist": len(table.game.party) > 1,
        "signature": bool(table.game.party),
        "describe": bool(table.game.party),
        "advance": table.game.campaign is not None or table.game.over,
    }
    page = {
        heading: [_help_line(name, each.usage, each.help) for name, each in group.items() if offered.get(name, True)]
        for heading, group in _GROUPS.items()
    }
    page["The game"] += [
        _help_line("next", "", "After an ending, begin the next adventure"),
        _help_line("quit", "", "Save and leave"),
    ]
    controls = "  ".join(f"/{slug(control.label)}" for control in table.scenario.controls)
    return page | ({"Steer the narrator": [controls]} if controls else {})


_GROUPS = {
    "Taking a turn": {
        "go": Command("PLACE", "Go somewhere that you know, or somewhere new", Moves.go),
        "as": Command("KIND ACTION", "Say what kind an action is, after a misreading", _as),
    },
    "Without taking a turn": {
        "look": Command("", "Who and what is here, and where you can go", _look),
        "take": Command("ITEM", "Pick up something that lies here", free_moves.take),
        "drop": Command("ITEM", "Put an item down, where it stays", free_moves.drop),
        "odds": Command("ACTION", "How an action would be ruled", Moves.odds),
        "talk": Command("NAME: WORDS", "Talk to someone here, who answers", free_moves.talk),
        "say": Command("WORDS", "Say a line for the next scene to hear", _say),
        "hint": Command("", "A nudge", _hint),
        "sheet": Command("", "Your hero, your move and your secret aim", free_moves.sheet),
        "describe": Command("PRONOUNS, LOOK", "Say how the narrator pictures your hero", _describe),
        "signature": Command("[HERO]", "Use your hero's own move", free_moves.signature),
        "use": Command("ITEM [on HERO]", "Use an item", free_moves.use),
        "give": Command("ITEM to HERO", "Hand an item over", free_moves.give),
        "spend": Command("N ITEM [on WHAT]", "Spend money, or anything counted", free_moves.spend),
        "assist": Command("[HERO]", "Help another hero's roll, and share the risk", free_moves.assist),
    },
    "Remembering": {
        "journal": Command("", "The story so far, your hero and the map", _journal),
        "map": Command("[FILE.png]", "The places that you know, or a picture of them", map_),
        "ask": Command("QUESTION", "Ask about the story", _ask),
        "remember": Command("FACT", "Pin a fact", _remember),
        "forget": Command("WORDS", "Remove the pinned fact with these words", _forget),
        "summary": Command("TEXT", "Replace the story so far", _summary),
    },
    "Putting things right": {
        "undo": Command("", "Take back the last correction or turn", free_moves.undo),
        "retry": Command("", "Tell the last turn again; the roll stays", lambda moves, _: moves.retry()),
        "strike": Command("", "Have the last scene retold more gently", lambda moves, _: moves.strike()),
        "correct": Command("TEXT", "Replace the last narration", Moves.correct),
        "overrule": Command("N RISK [GOAL]", "Rule option N yourself", _overrule),
        "fix": Command("[WHAT]", "Correct the game; /fix alone lists how", free_moves.fix),
    },
    "The game": {
        "help": Command("", "This list", _help),
        "settings": Command("[NAME VALUE]", "Show or change a setting", _settings),
        "picture": Command("[FILE.jpg]", "Have this scene painted, for the book", picture),
        "export": Command("FILE", "Write a book (.html, .md) or a save (.save, .json)", export),
        "advance": Command("[NAME]", "Choose what your hero gained from the last adventure", campaign.advance),
        "end": Command("", "Give up this game for good", lambda moves, _: moves.stop(shelve=False)),
    },
}
COMMANDS = {name: command for group in _GROUPS.values() for name, command in group.items()}


async def run_line(moves: Moves, line: str) -> Page | RulingView | None:
    if not line:
        raise Refused("Type a number, or an action of your own. /help lists the rest.")
    if not line.startswith("/"):
        await moves.write_in(line)
        return None
    name, _, rest = line[1:].partition(" ")
    if command := COMMANDS.get(name.lower()):
        if command.needs_more and not rest.strip():
            raise Refused(f"Write it as /{name.lower()} {command.usage}.")
        return await command.run(moves, rest.strip())
    for index, control in enumerate(moves.table.scenario.controls):
        if slug(control.label) == slug(line):
            await moves.direct(index)
            return None
    guess = "".join(
        f" Did you mean /{near}?" for near in get_close_matches(name.lower(), [*COMMANDS, "next", "quit"], 1, 0.7)
    )
    raise Refused(f"There is no /{name} command.{guess} /help lists them.")
