"""The two faces of terminal play: one for a person, one for a script."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.rule import Rule
from rich.table import Table as Grid
from rich.text import Text

from bot.game.turn import Plan
from bot.table.table import Table
from bot.terminal.output import printable
from bot.view import captions, journal
from bot.view.meter_bars import Colour, Gauge, gauges

_COLOURS: dict[Colour, str] = {"green": "green", "amber": "yellow", "red": "red", "blue": "blue"}
_BAR = 20
_WIDTH = 100
Page = Mapping[str, Sequence[str]]


def _gauges(table: Table) -> list[Gauge]:
    assert table.head
    game = table.game
    return gauges(table.scenario, game.settings, table.turn.state, table.head.before, game.party)


class JsonScreen:
    """One object for the opening and one for each line of input."""

    interactive = False

    @contextmanager
    def telling(self, table: Table) -> Iterator[None]:
        yield

    def show(self, table: Table, *, scene: bool, page: Page | None = None, error: str | None = None) -> None:
        game, turn = table.game, table.turn
        ending = turn.plan.ending
        report: dict[str, object] = {
            "turn": turn.number,
            "narration": turn.narration,
            "meters": {f"{gauge.name} health" if gauge.hero else gauge.name: gauge.value for gauge in _gauges(table)},
            "inventory": turn.state.held(game.party),
            "location": turn.state.location,
            "actions": [option.text for option in game.ballot.options] if game.ballot and not game.over else [],
            "outcome": ending.outcome if ending else "ended" if game.over else None,
        }
        report |= {"page": page} if page else {}
        report |= {"error": error} if error else {}
        print(json.dumps(report), flush=True)


def _text(text: str, style: str = "") -> Text:
    """Neither markup nor terminal codes in a story are obeyed."""
    return Text(printable(text), style)


class RichScreen:
    def __init__(self, *, interactive: bool) -> None:
        self.interactive = interactive
        self._console = Console()
        self._console.width = min(self._console.width, _WIDTH)

    @contextmanager
    def telling(self, table: Table) -> Iterator[None]:
        def draw() -> RenderableType:
            if (telling := table.game.telling) is None:
                return Text()
            status = f"{telling.error} Trying again; Ctrl-C saves and quits." if telling.error else None
            streamed = table.streamed
            body = _text(streamed) if streamed else _text(status or captions.waiting(table.turn_writer.job), "dim")
            return Group(*_deeds(telling.plan), body)

        with Live(console=self._console, transient=True, get_renderable=draw, refresh_per_second=12):
            yield

    def show(self, table: Table, *, scene: bool, page: Page | None = None, error: str | None = None) -> None:
        if scene:
            self._scene(table)
        for heading, lines in (page or {}).items():
            self._console.print(_text(heading, "bold"), *(_text(f"  {line}") for line in lines), sep="\n")
        if error:
            self._console.print(_text(error, "red"))

    def _scene(self, table: Table) -> None:
        game, scenario, turn, show = table.game, table.scenario, table.turn, self._console.print
        ending = turn.plan.ending
        title = f"Turn {turn.number}" if turn.number else scenario.title
        show(Rule(_text(" · ".join(filter(None, [title, turn.state.location])), "bold"), style=scenario.accent))
        show(*_deeds(turn.plan), _text(turn.narration), "", sep="\n")
        bars = Grid.grid(padding=(0, 1))
        for gauge in _gauges(table):
            bar = Text("█" * gauge.cells(_BAR), _COLOURS[gauge.colour]).append("░" * (_BAR - gauge.cells(_BAR)), "dim")
            bars.add_row(_text(gauge.name), bar, str(gauge.value), f"{gauge.change:+}" if gauge.change else "")
        if bars.rows:
            show(bars)
        held = turn.state.held(game.party)
        for line in filter(None, [captions.finds(turn.claims), f"Carrying {', '.join(held)}" if held else ""]):
            show(_text(line, "dim"))
        if ending:
            verdict = "Victory" if ending.outcome == "win" else "Defeat"
            show(Rule(_text(f"{verdict}: {ending.title}", "bold"), style=scenario.accent))
        elif game.ballot:
            if bars.rows or held:
                show()
            if aim := journal.goal(scenario, game, turn.state):
                show(_text(aim, "bold"))
            for number, option in enumerate(game.ballot.options, 1):
                show(_text(f" {number}. {option.text}  ") + _text(captions.odds(game, turn.state, option), "dim"))
            for hero in game.party if turn.number == 0 else ():
                show(_text(f"You play {hero.name}, {hero.role}. {hero.about or ''}", "dim"))
            if turn.number == 0 or not game.ballot.options:
                how = "Type a number, or an action of your own. /help lists the rest."
                show(_text(f"{captions.stakes(scenario, game.settings)}\n{how}".strip(), "dim"))


def _deeds(plan: Plan) -> list[Text]:
    lines = [_text(f"{speech.hero or 'You'}: “{speech.text}”", "italic") for speech in plan.said]
    lines += [_text(f"› {captions.deed(act)}  ", "cyan") + _text(captions.roll(act), "bold") for act in plan.acts]
    return [*lines, Text()] if lines else []
