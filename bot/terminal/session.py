"""One person at a table, in the terminal."""

import asyncio
import shlex
import sys
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from io import FileIO, TextIOWrapper
from typing import TextIO

from bot.cli.config import Config
from bot.cli.local import find_scenario, with_tables
from bot.cli.startup import COMMAND
from bot.export import save_load
from bot.game import revision
from bot.game.errors import Refused
from bot.game.game import Actor, Game, PendingTurn
from bot.game.heroes import Hero
from bot.game.scenario import Scenario
from bot.game.settings import Settings
from bot.game.turn import Person
from bot.table.moves import Moves
from bot.table.registry import Tables
from bot.table.table import Table
from bot.terminal import commands
from bot.terminal.files import find_save
from bot.terminal.output import tell
from bot.terminal.screens import JsonScreen, Page, RichScreen
from bot.view import journal

PLAYER = Actor(Person(id=1, name="You"))


def play(
    config: Config,
    name: str,
    start_options: Mapping[str, object],
    *,
    hero: str | None,
    seed: int | None,
    resume: bool,
    json: bool,
) -> None:
    save = find_save(name)
    scenario = save_load.scenario_with_party(save) if save else find_scenario(name, config)
    played = next((each for each in scenario.heroes if each.name.casefold() == (hero or "").casefold()), None)
    if hero and not played:
        raise Refused(f"The heroes of {scenario.title} are: {', '.join(h.name for h in scenario.heroes) or 'none'}.")
    settings = Settings(length=scenario.length, rating=scenario.rating).but(**start_options)
    screen = JsonScreen() if json else RichScreen(interactive=sys.stdin.isatty())
    luck = None if seed is None else str(seed)

    async def session(tables: Tables) -> None:
        # Piped input leaves no thinking time to draft in.
        tables.services.queue.idle_work = screen.interactive
        if resume:
            table = await _resume(tables, scenario)
        elif save:
            table = await save_load.load(tables, save, PLAYER, seed=luck, hero=played)
        else:
            table = await _begin(tables, scenario, settings, luck, played)
        try:
            await Session(table, screen).run()
        finally:
            if screen.interactive and not table.game.over:
                tell(f"\nThe game is saved. To carry on: {COMMAND} play {shlex.quote(name)} --resume")

    with suppress(KeyboardInterrupt):
        with_tables(config, config.data_dir / "terminal.db", session)


async def _begin(tables: Tables, scenario: Scenario, settings: Settings, seed: str | None, hero: Hero | None) -> Table:
    table = await tables.open(scenario, PLAYER.person, settings, seed=seed)
    moves = Moves(table, PLAYER)
    await moves.join(hero)
    await moves.begin()
    return table


async def _resume(tables: Tables, scenario: Scenario) -> Table:
    if game := await tables.services.store.games.last_unfinished(scenario.title):
        return await tables.pick_up(game, PLAYER)
    raise Refused(f"There is no unfinished game of {scenario.title}. Leave out --resume to start one.")


class Session:
    def __init__(self, table: Table, screen: JsonScreen | RichScreen) -> None:
        self._table = table
        self._screen = screen
        self._moves = Moves(table, PLAYER)
        self._failed: tuple[int, PendingTurn] | None = None
        # Unbuffered: Python aborts at exit if a thread is still inside a read of stdin's buffer.
        self._keyboard = TextIOWrapper(FileIO(sys.stdin.fileno(), closefd=False), "utf-8-sig", "replace")

    async def run(self) -> None:
        table, screen = self._table, self._screen
        recap = {"Previously": [table.game.recap]} if table.game.recap else None
        error = await self._await_the_telling()
        screen.show(table, scene=True, page=recap, error=error)
        while not (table.game.over and screen.interactive):
            line = await _read_line(self._keyboard, "> " if screen.interactive else "")
            if line is None or line.lower() == "/quit":
                return
            head, page = table.game.head, None
            try:
                page = await self._obey(line)
                error = await self._await_the_telling()
            except Refused as refusal:
                error = str(refusal)
            if (moved := table.game.head != head) and table.game.over:
                page = {"Your run": await journal.run_summary(table.services.store, table.game)}
            screen.show(table, scene=moved, page=page, error=error)

    async def _obey(self, line: str) -> Page | None:
        table = self._table
        if line.lower() == "/retry" and self._failed and self._failed[0] == table.game.head:
            telling = self._failed[1].but(error=None)
            await table.change(lambda game: game.but(telling=telling))
            return None
        return await commands.obey(self._moves, line)

    async def _await_the_telling(self) -> str | None:
        """Returns why it failed, if it did. A person waits for a server that is down; a script is told at once."""
        table = self._table

        def settled(game: Game) -> bool:
            telling = game.telling
            waits = telling and (telling.error is None or (telling.retries_itself and self._screen.interactive))
            return not waits

        if table.game.paused:
            await self._moves.pause(False)
        with self._screen.telling(table):
            await table.until(settled)
        if (telling := table.game.telling) is None:
            return None
        self._failed = table.game.head, telling
        await table.change(revision.back_to_the_vote)
        return f"{telling.error} Nothing has changed; /retry tries again."


async def _read_line(keyboard: TextIO, prompt: str) -> str | None:
    """On a thread that does not keep the process alive, so that drafts go on meanwhile and Ctrl-C leaves at once."""
    line: Future[str] = Future()
    line.set_running_or_notify_cancel()
    print(prompt, end="", flush=True)
    threading.Thread(target=lambda: line.set_result(keyboard.readline()), daemon=True).start()
    text = await asyncio.wrap_future(line)
    return text.strip() if text else None
