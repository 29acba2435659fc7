"""Scoring the connected model's rulings on written actions, against model-labelled cases."""

import time
from importlib.resources import files
from pathlib import Path
from typing import TextIO

from pydantic import TypeAdapter

from bot.eval import players
from bot.eval.scores import RecordingServices, Scores, row, with_progress, write
from bot.game.base import Frozen
from bot.game.play import voting
from bot.game.scenario import Scenario
from bot.game.settings import Settings
from bot.game.turn import Plan, Ruling, Turn
from bot.library.parsing.jsonc import read_file
from bot.library.parsing.scenario_file import read_scenario
from bot.table.registry import Tables
from bot.table.table import Table

USEFUL = "Actions rightly ruled useful or not"
KEPT = "  of the useful ones"
TURNED_DOWN = "  of the others"
GOAL = "Useful actions given the right goal"
IMPOSSIBLE = "Impossible actions ruled impossible"
POSSIBLE = "Possible actions allowed"
ITEM = "Actions with an item given that item"
NO_ITEM = "Useful actions with no item given none"
SPENT = "Items rightly spent or kept"


class Case(Frozen):
    action: str
    goal: str | None = None
    """The text of the goal that it is useful for."""
    impossible: bool = False
    uses: str | None = None
    spends: bool = False


class SceneCases(Frozen):
    """Asked one after another, so that the server reads their scene only once."""

    scenario: str
    scene: int
    """Its place in the scenario's list, from 1."""
    cases: tuple[Case, ...]

    def bundled(self) -> Scenario:
        """Never a host's file of the same name, which the labels would not fit."""
        return read_scenario(read_file(Path(str(files("scenarios").joinpath(f"{self.scenario}.json")))))


def scenes() -> list[SceneCases]:
    return TypeAdapter(list[SceneCases]).validate_json(files("bot.eval").joinpath("ruling_cases.json").read_bytes())


async def table_at(tables: Tables, scenario: Scenario, scene: int) -> Table:
    """A party that has just arrived in a scene. The author's setting stands in for the narration."""
    table = await players.begin(tables, scenario, Settings(length="short"), seed="eval")
    if scene > 1:
        opening, place = table.turn, scenario.plot[scene - 1]
        state = opening.state.in_scene(scene - 1).moved_to(place.location)
        plan = Plan(state=state, party=table.game.party, new_scene=True)
        narration = place.setting or ""
        turn = Turn(
            id=opening.id + 1, parent=opening.id, number=1, plan=plan, narration=narration, choices=(), state=state
        )
        async with table.lock:
            await table.commit(table.game.but(last_id=turn.id), turn)
    return table


async def run(services: RecordingServices, transcript: TextIO | None) -> list[str]:
    scores = Scores([USEFUL, KEPT, TURNED_DOWN, GOAL, IMPOSSIBLE, POSSIBLE, ITEM, NO_ITEM, SPENT])
    tables, seconds = Tables(services), 0.0
    for group in with_progress(scenes(), "Rulings"):
        table = await table_at(tables, group.bundled(), group.scene)
        write(transcript, f"# Rulings: {table.scenario.title}, scene {group.scene}")
        for case in group.cases:
            started = time.perf_counter()
            ruling = await table.referee.rule(voting.written_by(players.PLAYERS[0].person, case.action))
            seconds += time.perf_counter() - started
            replies = [job.text for job in services.take_jobs()]
            ruled = _as_case(table, case.action, ruling)
            marks = _marks(case, ruled, by_key=ruling.way is not None and not ruling.uses)
            for label, right in marks.items():
                scores.add(label, right)
            verdict = "Right" if all(marks.values()) else "WRONG" if not marks[USEFUL] else "Partly wrong"
            write(
                transcript,
                f"{verdict}: {case.action}\nLabel: {_describe(case)}\nRuled: {_describe(ruled)} ({ruling.risk})\n"
                f"Reply: {' | '.join(map(repr, replies))}",
            )
    return [*scores.rows(), row("Seconds a ruling", f"{seconds / scores.whole[USEFUL]:>4.1f}")]


def _as_case(table: Table, action: str, ruling: Ruling) -> Case:
    goal = table.scenario.plot[table.turn.state.scene].goals[ruling.goal - 1].text if ruling.goal else None
    return Case(
        action=action,
        goal=goal,
        impossible=ruling.risk == "impossible",
        uses=ruling.uses.label if ruling.uses else None,
        spends=ruling.spends,
    )


def _marks(case: Case, ruled: Case, *, by_key: bool) -> dict[str, bool]:
    """An action taken for one of the author's ways by a key word has no item, whatever the model said."""
    useful = bool(case.goal) == bool(ruled.goal)
    marks = {
        USEFUL: useful,
        KEPT if case.goal else TURNED_DOWN: useful,
        IMPOSSIBLE if case.impossible else POSSIBLE: case.impossible == ruled.impossible,
    }
    if case.goal:
        marks[GOAL] = case.goal == ruled.goal
    if case.goal and not by_key:
        marks[ITEM if case.uses else NO_ITEM] = case.uses == ruled.uses
    if case.uses and case.uses == ruled.uses:
        marks[SPENT] = case.spends == ruled.spends
    return marks


def _describe(case: Case) -> str:
    purpose = "impossible" if case.impossible else case.goal or "for no goal"
    return f"{purpose}; {'spends' if case.spends else 'uses'} {case.uses}" if case.uses else purpose
