"""Scoring the connected model's rulings on written actions, against model-labelled cases."""

import time
from importlib.resources import files
from pathlib import Path
from typing import TextIO

from pydantic import TypeAdapter

from bot.eval import players
from bot.eval.scores import RecordingServices, Scores, row, with_progress, write
from bot.game import matching
from bot.game.base import Frozen
from bot.game.course import presence
from bot.game.course.course import Course
from bot.game.play import voting
from bot.game.scenario import Scenario
from bot.game.settings import Settings
from bot.game.story.items import Item
from bot.game.turn import Plan, Ruling, Turn
from bot.library.parsing.jsonc import read_file
from bot.library.parsing.scenario_file import read_scenario
from bot.table.registry import Tables
from bot.table.table import Table

RIGHT = "Actions given the right kind and object"
THIN_AIR = "Items from thin air refused"
HELD = "Actions with a held item allowed, with that item"
_ATTACKS = ("hurt", "kill", "ruin")


class Case(Frozen):
    action: str
    kind: str
    object: str | None = None
    """The goal, place, item or character that it is about."""
    uses: str | None = None
    thin_air: bool = False


class SceneCases(Frozen):
    """Cases that are asked one after another, so that the server reads their scene only once."""

    scenario: str
    scene: int
    """Its place in the scenario's list, from 1."""
    narration: str
    cases: tuple[Case, ...]

    def bundled(self) -> Scenario:
        """Never a host's file of the same name, which the labels would not fit."""
        return read_scenario(read_file(Path(str(files("scenarios").joinpath(f"{self.scenario}.json")))))


def scenes() -> list[SceneCases]:
    return TypeAdapter(list[SceneCases]).validate_json(files("bot.eval").joinpath("ruling_cases.json").read_bytes())


async def table_at(tables: Tables, group: SceneCases) -> Table:
    """A party that has just arrived in the group's scene."""
    scenario = group.bundled()
    table = await players.begin(tables, scenario, Settings(length="short"), seed="eval")
    opening, state = table.turn, table.turn.state
    if group.scene > 1:
        state = state.in_scene(group.scene - 1).moved_to(scenario.plot[group.scene - 1].location)
    state = presence.introduced(Course(scenario, table.game.settings), state)
    plan = Plan(state=state, party=table.game.party, new_scene=True)
    turn = Turn(
        id=opening.id + 1, parent=opening.id, number=1, plan=plan, narration=group.narration, choices=(), state=state
    )
    async with table.lock:
        await table.commit(table.game.but(last_id=turn.id), turn)
    return table


async def run(services: RecordingServices, transcript: TextIO | None) -> list[str]:
    scores = Scores([RIGHT, *sorted({f"  {case.kind}" for group in scenes() for case in group.cases}), THIN_AIR, HELD])
    tables, seconds = Tables(services), 0.0
    for group in with_progress(scenes(), "Rulings"):
        table = await table_at(tables, group)
        write(transcript, f"# Rulings: {table.scenario.title}, scene {group.scene}")
        for case in group.cases:
            started = time.perf_counter()
            ruling = await table.referee.rule(voting.written_by(players.PLAYERS[0].person, case.action))
            seconds += time.perf_counter() - started
            ruled = _as_case(table, case.action, ruling)
            for label, right in (marks := _marks(case, ruled)).items():
                scores.add(label, right)
            write(
                transcript,
                f"{'Right' if all(marks.values()) else 'WRONG'}: {case.action}\nLabel: {_describe(case)}\n"
                f"Ruled: {_describe(ruled)}\nReply: {' | '.join(repr(job.text) for job in services.take_jobs())}",
            )
    return [*scores.rows(), row("Seconds a ruling", f"{seconds / scores.whole[RIGHT]:>4.1f}")]


def _as_case(table: Table, action: str, ruling: Ruling) -> Case:
    goal = Course(table.scenario, table.game.settings).open_goal(table.turn.state, ruling.goal)
    uses = ruling.uses.label if ruling.uses else None
    if ruling.risk == "impossible":
        return Case(action=action, kind="no ruling" if ruling.objection == "no ruling" else "impossible")
    if ruling.kind == "drop" or (ruling.to and not goal):
        return Case(action=action, kind="give" if ruling.who or ruling.to else "drop", object=uses)
    if ruling.kind == "attempt":
        return Case(action=action, kind="attempt" if goal else "idle", object=goal and goal.goal.text, uses=uses)
    return Case(
        action=action,
        kind=ruling.kind,
        object=ruling.wants.name if ruling.wants else ruling.who or ruling.place,
        uses=uses,
    )


def _marks(case: Case, ruled: Case) -> dict[str, bool]:
    """A label gives only the head word of what is new, so the ruling may say more."""
    named = case.object is None or matching.names(ruled.object or "", Item.parse(case.object[:80]).name)
    right = named and (case.kind == ruled.kind or (case.kind == "attack" and ruled.kind in _ATTACKS))
    marks = {RIGHT: right, f"  {case.kind}": right}
    if case.thin_air:
        marks[THIN_AIR] = ruled.kind == "impossible"
    if case.uses:
        marks[HELD] = ruled.uses == case.uses
    return marks


def _describe(case: Case) -> str:
    return "; ".join(filter(None, [case.kind, case.object, case.uses and f"with {case.uses}"]))
