"""The two screens of terminal play: one for a person, one for a script."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.padding import Padding
from rich.rule import Rule
from rich.table import Table as Grid
from rich.text import Text

from bot.terminal.output import printable
from bot.view.gauges import Colour
from bot.view.journal import Page
from bot.view.views import Heading, LastView, RulingView, TellingView, TurnView, VoteView

_COLOURS: dict[Colour, str] = {"green": "green", "amber": "yellow", "red": "red", "blue": "blue"}
_BAR = 20
_WIDTH = 100
_RULING = ("goal", "risk", "skill", "uses")


class JsonScreen:
    """One object for the opening and one for each line of input."""

    interactive = False

    @contextmanager
    def telling(self, current: Callable[[], TellingView | None]) -> Iterator[None]:
        yield

    def show(
        self,
        view: VoteView | LastView,
        *,
        new_turn: bool,
        page: Page | None = None,
        error: str | None = None,
        ruling: RulingView | None = None,
        hooks: Sequence[str] = (),
    ) -> None:
        turn, voting = view.turn, isinstance(view, VoteView)
        options, goals = (view.options, view.goals) if isinstance(view, VoteView) else ((), ())
        # An action's place in the list is its number, so only those at the end can be left out.
        while options and options[-1].is_impossible:
            options = options[:-1]
        report: dict[str, object] = {
            "turn": turn.heading.number,
            "narration": turn.narration,
            "meters": {f"{gauge.name} health" if gauge.hero else gauge.name: gauge.value for gauge in turn.gauges},
            "inventory": turn.carried,
            "location": turn.location,
            "actions": [*hooks, *(option.text for option in options)],
            "goals": [
                {"text": goal.text, "done": goal.done, "steps": goal.steps, "obstacle": goal.obstacle or goal.text}
                for goal in goals
            ],
            "exits": turn.exits,
            "things": turn.things,
            "characters": [each._asdict() for each in turn.characters],
            "people": view.people if isinstance(view, VoteView) else (),
            "events": [*_events(turn), *_afterword(turn)],
            "outcome": turn.ending.outcome if turn.ending else None if voting else "ended",
        }
        report |= {"foes": [each._asdict() for each in view.foes]} if isinstance(view, VoteView) and view.foes else {}
        report |= {"aim": view.aim} if isinstance(view, VoteView) and view.aim else {}
        report |= {"ruling": {name: getattr(ruling, name) for name in _RULING}} if ruling else {}
        report |= {"page": page} if page else {}
        report |= {"error": error} if error else {}
        print(json.dumps(report), flush=True)


def _events(turn: TurnView) -> list[str]:
    """What the engine prints itself, whatever the narrator told."""
    lines = [*(f"Done: {goal}" for goal in turn.achieved), *(f"Clue: {clue}" for clue in turn.clues), turn.finds]
    return list(filter(None, lines))


def _afterword(turn: TurnView) -> list[str]:
    return list(filter(None, [turn.ending.epilogue, *(aim.line for aim in turn.ending.aims)])) if turn.ending else []


def _text(text: str, style: str = "") -> Text:
    """Neither markup nor terminal codes in a story are obeyed."""
    return Text(printable(text), style)


def _indented(text: Text, by: int = 2) -> Padding:
    """On every line that it wraps to."""
    return Padding(text, (0, 0, 0, by), expand=False)


class RichScreen:
    def __init__(self, *, interactive: bool) -> None:
        self.interactive = interactive
        self._console = Console()
        self._console.width = min(self._console.width, _WIDTH)
        self._listed: list[tuple[str, str]] = []

    @contextmanager
    def telling(self, current: Callable[[], TellingView | None]) -> Iterator[None]:
        def draw() -> RenderableType:
            if (view := current()) is None:
                return Text()
            status = f"{view.error} Trying again; Ctrl-C saves and quits." if view.error else view.waiting
            return Group(*_heading(view.heading), _text(view.streamed) if view.streamed else _text(status, "dim"))

        with Live(console=self._console, transient=True, get_renderable=draw, refresh_per_second=12):
            yield

    def show(
        self,
        view: VoteView | LastView,
        *,
        new_turn: bool,
        page: Page | None = None,
        error: str | None = None,
        ruling: RulingView | None = None,
        hooks: Sequence[str] = (),
    ) -> None:
        """The page lists the hooks."""
        if new_turn:
            self._turn(view)
        for heading, lines in (page or {}).items():
            self._console.print(_text(heading, "bold"), *(_indented(_text(line)) for line in lines))
        if error:
            self._console.print(_text(error, "red"))
        if isinstance(view, VoteView):
            # A free move or a correction can change the options and their odds.
            listed, self._listed = self._listed, [(each.text, each.odds) for each in view.options if not each.author]
            if new_turn or listed != self._listed:
                self._ballot(view)

    def _turn(self, view: VoteView | LastView) -> None:
        turn, accent, show = view.turn, view.frame.accent, self._console.print
        title = f"Turn {turn.heading.number}" if turn.heading.number else view.frame.title
        show(Rule(_text(" · ".join(filter(None, [title, turn.location])), "bold"), style=accent))
        show(*_heading(turn.heading), _text(turn.narration), "", sep="\n")
        for line in _events(turn):
            show(_text(line, "yellow"))
        if isinstance(view, VoteView) and turn.heading.number == 0:
            heroes = (f"You play {hero.name}, {hero.role}. {hero.about or ''}" for hero in view.party)
            if introduction := "\n".join(filter(None, [*heroes, turn.stakes])):
                show(_text(f"{introduction}\n"))
        bars = Grid.grid(padding=(0, 1))
        for gauge in turn.gauges:
            bar = Text("█" * gauge.cells(_BAR), _COLOURS[gauge.colour]).append("░" * (_BAR - gauge.cells(_BAR)), "dim")
            name = f"{gauge.name}'s health" if gauge.hero else gauge.name[0].upper() + gauge.name[1:]
            bars.add_row(_text(name), bar, str(gauge.value), f"{gauge.change:+}" if gauge.change else "")
        if bars.rows:
            show(bars)
        if turn.carried:
            show(_text(f"Carrying {', '.join(turn.carried)}", "dim"))
        if turn.ending:
            show(Rule(_text(turn.ending.caption, "bold"), style=accent))
            for line in _afterword(turn):
                show(_text(line, "yellow"))
            show(_text("/next begins the next adventure, /export keeps this one, and /quit leaves.", "dim"))
        elif isinstance(view, VoteView) and (bars.rows or turn.carried):
            show()

    def _ballot(self, view: VoteView) -> None:
        show, opening = self._console.print, view.turn.heading.number == 0
        if view.distant_aim:
            show(_text(f"To win: {view.distant_aim}", "dim"))
        for place, goal in enumerate(view.goals):
            about = f"  {goal.done} of {goal.steps}{', optional' if goal.is_optional else ''}"
            show(
                _text("or " if place and not goal.is_optional else "") + _text(goal.text, "bold") + _text(about, "dim")
            )
            if goal.obstacle or goal.elsewhere:
                show(_indented(_text(f"At {goal.elsewhere}" if goal.elsewhere else f"In the way: {goal.obstacle}")))
        for foe in view.foes:
            show(_text(f"{foe.name} (health {foe.health}) {foe.intent}.", "bold red"))
        if view.turn.things:
            show(_text(f"Lying here: {', '.join(view.turn.things)}. /take picks one up.", "dim"))
        if view.people and view.turn.moved:
            show(_text(f"Here: {', '.join(view.people)}. /talk speaks to them.", "dim"))
        listed = Grid.grid(padding=(0, 1))
        listed.add_column(justify="right", min_width=3)
        listed.add_column(overflow="fold")
        for option in view.options:
            odds = _text(f"\n{option.odds}" if option.odds else "", "dim")
            listed.add_row(f"{option.number}.", _text(option.text) + odds)
        if listed.rows:
            show(*[""] * bool(view.goals), listed)
        if opening or not view.options:
            show(_text("\nType a number, or an action of your own. /help lists the rest.", "dim"))


def _heading(heading: Heading) -> list[Text]:
    lines = [_text(f"{said.hero or 'You'}: “{said.text}”", "italic") for said in heading.said]
    attempts = [attempt for action in heading.actions for attempt in action.attempts]
    for attempt in attempts:
        lines.append(_text(f"› {attempt.caption}", "cyan"))
        if result := " · ".join(filter(None, [attempt.roll, attempt.ruling.caption])):
            lines.append(_text(f"  {result}", "bold"))
    return [*lines, Text()] if lines else []
