"""One person at a table, in the terminal."""

import asyncio
import sys
import threading
from concurrent.futures import Future
from io import FileIO, TextIOWrapper
from typing import TextIO

from bot.game.errors import Refused
from bot.game.game import Actor, Game
from bot.game.person import Person
from bot.game.play import voting
from bot.game.scenario import Scenario
from bot.game.settings import Settings
from bot.game.story.heroes import Hero
from bot.table.campaigns import CampaignMoves, open_sequel
from bot.table.facades.views import Views
from bot.table.moves import Moves
from bot.table.registry import Tables
from bot.table.table import Table
from bot.terminal import campaign, commands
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


async def resume_last(tables: Tables, title: str) -> Table:
    if (game := await tables.to_resume(title)) and (table := await tables.as_it_was(game)):
        return table if table.game.status in ("lobby", "ended") else await tables.pick_up(game, PLAYER)
    raise Refused(f"There is no unfinished game of {title}. Leave out --resume to start one.")


class Session:
    def __init__(self, tables: Tables, table: Table, screen: JsonScreen | RichScreen) -> None:
        self._tables = tables
        self._screen = screen
        self._sit_at(table)
        self._sequel: Moves | None = None
        """At the next adventure's lobby, while there is one."""
        # Unbuffered: Python aborts at exit if a thread is still inside a read of stdin's buffer.
        self._keyboard = TextIOWrapper(FileIO(sys.stdin.fileno(), closefd=False), "utf-8-sig", "replace")

    def _sit_at(self, table: Table) -> None:
        self._table, self._moves, self._views = table, Moves(table, PLAYER), Views(table)

    @property
    def can_resume(self) -> bool:
        view = self._table.head and self._views.latest_turn()
        return not isinstance(view, LastView) or view.can_go_on

    async def run(self) -> None:
        table, screen = self._table, self._screen
        if table.head is None and table.game.campaign:
            self._sequel = self._moves
            self._sit_at(await self._tables.as_it_was(table.game.campaign.earlier[-1]) or table)
            await self._show_the_sequel(new_turn=True)
        else:
            recap = {"Previously": [table.game.recap]} if table.game.recap else None
            error = None if table.game.over else await self._await_the_telling()
            screen.show(self._views.latest_turn(), new_turn=True, page=recap, error=error)
        while self.can_resume or not screen.interactive:
            line = await _read_line(self._keyboard, "> " if screen.interactive else "")
            if line is None or line.lower() == "/quit":
                return
            await (self._go_on(line) if self._sequel or line.lower().split()[:1] == ["/next"] else self._obey(line))

    async def _go_on(self, line: str) -> None:
        """A line between two adventures."""
        name, _, rest = line.partition(" ")
        page = error = None
        try:
            if (sequel := self._sequel) is None:
                table = await open_sequel(self._tables, self._table.game, self._table.scenario, PLAYER, None)
                self._sequel = sequel = Moves(table, PLAYER)
            view = await campaign.wait(sequel)
            match name.lower():
                case "/next" if rest.strip():
                    await campaign.choose(sequel, rest.strip())
                case "/next" | "/retry" if view and view.stage == "failed":
                    await CampaignMoves(sequel).try_again()
                case "/next":
                    pass
                case "/end":
                    await sequel.stop(shelve=False)
                    self._sequel = None
                case "/undo" | "/retry" | "/strike" | "/correct" | "/fix":
                    raise Refused(
                        "The next adventure follows from this ending. /end calls it off, if you must go back."
                    )
                case "/advance" | "/settings":
                    page = await commands.run_line(sequel, line)
                case _ if line.startswith("/"):
                    page = await commands.run_line(self._moves, line)
                case _:
                    await campaign.choose(sequel, line)
        except Refused as refusal:
            error = str(refusal)
        await self._show_the_sequel(page=page if isinstance(page, dict) else None, error=error)

    async def _show_the_sequel(
        self, *, new_turn: bool = False, page: Page | None = None, error: str | None = None
    ) -> None:
        hooks = []
        if (sequel := self._sequel) and (view := await campaign.wait(sequel)):
            hooks = [hook.text for hook in view.hooks]
            page = page or (None if error else campaign.offer(sequel, view))
            error = error or (view.error and f"{view.error} /retry carries on, or choose another hook.")
        elif sequel:
            await sequel.begin()
            self._sit_at(sequel.table)
            self._sequel, new_turn, page = None, True, self._views.sheet(PLAYER).page
        self._screen.show(self._views.latest_turn(), new_turn=new_turn, page=page, error=error, hooks=hooks)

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
        if not error and (line.lower().startswith("/as ") or not line.startswith("/")):
            page, ruling = _after_an_action(view, moved=moved)
        if moved and table.game.over:
            page = {"Your run": await self._views.run_summary()}
        elif moved and self._screen.interactive and (aim := await self._moves.aim_to_recall()):
            page = {"Your secret aim is within reach": [aim]}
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
    """An action that did not move the story was a question, or was ruled impossible."""
    if moved or not isinstance(view, VoteView):
        return None, view.turn.heading.actions[0].attempts[0].ruling
    if (option := next((each for each in view.options if each.is_impossible and each.author), None)) is None:
        return {"Answer": [view.turn.asides[-1].answer]}, None
    return {"Ruling": [option.odds, f"Put it another way, or /overrule {option.number} bold."]}, option.ruling


async def _read_line(keyboard: TextIO, prompt: str) -> str | None:
    """On a thread that does not keep the process alive, so that drafts go on meanwhile and Ctrl-C leaves at once."""
    line: Future[str] = Future()
    line.set_running_or_notify_cancel()
    print(prompt, end="", flush=True)
    threading.Thread(target=lambda: line.set_result(keyboard.readline()), daemon=True).start()
    text = await asyncio.wrap_future(line)
    return text.strip() if text else None
