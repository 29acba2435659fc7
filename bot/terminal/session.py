"""One person at a table, in the terminal."""

import asyncio
import sys
import threading
from concurrent.futures import Future
from io import FileIO, TextIOWrapper
from typing import TextIO

from bot.game import voting
from bot.game.errors import Refused
from bot.game.game import Actor, Game
from bot.game.heroes import Hero
from bot.game.scenario import Scenario
from bot.game.settings import Settings
from bot.game.turn import Person
from bot.table.facades.views import Views
from bot.table.moves import Moves
from bot.table.registry import Tables
from bot.table.table import Table
from bot.terminal import commands
from bot.terminal.screens import JsonScreen, RichScreen
from bot.view.journal import Page
from bot.view.views import LastView, RulingView, VoteView

PLAYER = Actor(Person(id=1, name="You"))


async def begin(
    tables: Tables, scenario: Scenario, settings: Settings, seed: str | None, hero: Hero | str | None
) -> Table:
    """A hero given as text is a name, a colon and a sentence about them."""
    table = await tables.open(scenario, PLAYER.person, settings, seed=seed)
    moves = Moves(table, PLAYER)
    await moves.join(await moves.make_hero(*hero.split(":", 1)) if isinstance(hero, str) else hero)
    await moves.begin()
    return table


async def resume_last(tables: Tables, scenario: Scenario) -> Table:
    if game := await tables.last_unfinished(scenario.title):
        return await tables.pick_up(game, PLAYER)
    raise Refused(f"There is no unfinished game of {scenario.title}. Leave out --resume to start one.")


class Session:
    def __init__(self, table: Table, screen: JsonScreen | RichScreen) -> None:
        self._table = table
        self._screen = screen
        self._moves = Moves(table, PLAYER)
        self._views = Views(table)
        # Unbuffered: Python aborts at exit if a thread is still inside a read of stdin's buffer.
        self._keyboard = TextIOWrapper(FileIO(sys.stdin.fileno(), closefd=False), "utf-8-sig", "replace")

    async def run(self) -> None:
        table, screen = self._table, self._screen
        recap = {"Previously": [table.game.recap]} if table.game.recap else None
        error = await self._await_the_telling()
        screen.show(self._views.latest_turn(), new_turn=True, page=recap, error=error)
        while not (table.game.over and screen.interactive):
            line = await _read_line(self._keyboard, "> " if screen.interactive else "")
            if line is None or line.lower() == "/quit":
                return
            await self._obey(line)

    async def _obey(self, line: str) -> None:
        table, head = self._table, self._table.game.head
        answer = error = None
        try:
            answer = await commands.run_line(self._moves, line)
            error = await self._await_the_telling()
        except Refused as refusal:
            error = str(refusal)
        view, moved = self._views.latest_turn(), table.game.head != head
        page, ruling = (
            ({"Ruling": [answer.caption or "Sure"]}, answer) if isinstance(answer, RulingView) else (answer, None)
        )
        if not (line.startswith("/") or error):
            page, ruling = _after_an_action(view, moved=moved)
        if moved and table.game.over:
            page = {"Your run": await self._views.run_summary()}
        self._screen.show(view, new_turn=moved, page=page, error=error, ruling=ruling)

    async def _await_the_telling(self) -> str | None:
        """Returns why it failed, if it did. A person waits for a server that is down; a script is told at once."""
        table = self._table

        def settled(game: Game) -> bool:
            telling = game.telling
            waits = telling and (telling.error is None or (telling.retries_itself and self._screen.interactive))
            return not (waits or (game.ballot and not game.over and not telling and voting.unruled(game.ballot)))

        if table.game.paused:
            await self._moves.pause(False)
        with self._screen.telling(self._views.telling):
            await table.until(settled)
        error = await self._moves.set_aside_failure()
        return error and f"{error} Nothing has changed; /retry tries again."


def _after_an_action(view: VoteView | LastView, *, moved: bool) -> tuple[Page | None, RulingView | None]:
    """An action that did not move the story was ruled impossible."""
    if moved or not isinstance(view, VoteView):
        return None, view.turn.heading.actions[0].attempts[0].ruling
    option = next(option for option in view.options if option.is_impossible and option.author)
    return {"Ruling": [option.odds, f"Put it another way, or /overrule {option.number} bold."]}, option.ruling


async def _read_line(keyboard: TextIO, prompt: str) -> str | None:
    """On a thread that does not keep the process alive, so that drafts go on meanwhile and Ctrl-C leaves at once."""
    line: Future[str] = Future()
    line.set_running_or_notify_cancel()
    print(prompt, end="", flush=True)
    threading.Thread(target=lambda: line.set_result(keyboard.readline()), daemon=True).start()
    text = await asyncio.wrap_future(line)
    return text.strip() if text else None
