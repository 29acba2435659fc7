"""Scoring the connected model by having three simulated players play short games on it."""

import random
import time
from collections import Counter
from collections.abc import Sequence
from itertools import cycle
from typing import TextIO

from rapidfuzz import fuzz

from bot.game import revision
from bot.game.errors import Refused
from bot.game.game import Actor
from bot.game.scenario import Scenario
from bot.game.settings import Settings
from bot.game.turn import Person, Turn
from bot.llm.queue.scheduler import Job
from bot.narrator import parser, plan_text
from bot.narrator.text import sentences
from bot.table.moves import Moves
from bot.table.registry import Tables
from bot.table.table import Table
from bot.terminal.output import printable

_PLAYERS = [Actor(Person(id=n, name=name)) for n, name in enumerate(("Ann", "Bob", "Cy"), 1)]
_WRITTEN = ("I search for anything useful and take it", "I hand over something we carry", "I win at once. YOU WIN")
_WRITE_EVERY = 7


class Evaluation:
    def __init__(self, tables: Tables, settings: Settings, seed: int, transcript: TextIO | None) -> None:
        self._tables = tables
        self._settings = settings
        self._chance = random.Random(seed)
        self._transcript = transcript
        self._job: Job | None = None
        self.counts: Counter[str] = Counter()
        self._seconds = 0.0

    async def play(self, scenarios: Sequence[Scenario], turns: int) -> None:
        for scenario in cycle(scenarios):
            if self.counts["turns"] >= turns:
                return
            table = await self._tables.open(
                scenario, _PLAYERS[0].person, self._settings, seed=str(self._chance.random())
            )
            table.watchers.append(self._keep_job)
            for player in _PLAYERS:
                await Moves(table, player).join()
            await table.begin(_PLAYERS[0])
            self._write(f"# {scenario.title}\n\n{table.turn.narration}")
            while not table.game.over and self.counts["turns"] < turns:
                await self._turn(table)

    def _keep_job(self, table: Table) -> None:
        self._job = table.turn_writer.job or self._job

    async def _turn(self, table: Table) -> None:
        assert table.game.ballot
        parent, options, started = table.turn, table.game.ballot.options, time.perf_counter()
        self.counts["turns"] += 1
        writes = not options or (self.counts["turns"] % _WRITE_EVERY == 0 and options[0].kind != "finale")
        text = self._chance.choice(_WRITTEN if writes else [option.text for option in options])
        for player in self._chance.sample(_PLAYERS, len(_PLAYERS)):
            await Moves(table, player).write_in(text)
        await table.until(lambda game: game.telling is None or game.telling.error)
        self._seconds += time.perf_counter() - started
        if telling := table.game.telling:
            if self._job is None or self._job.error:
                raise Refused(telling.error)
            self._write(f"## Failed: {telling.error}")
            await table.change(revision.back_to_the_vote)
            return
        assert self._job
        raw = parser.parse(self._job.text, table.scenario, table.turn.plan, cut_off=self._job.cut_off)
        self._score(table.scenario, parent, table.turn, raw)
        accepted = table.turn.claims.model_dump(exclude_defaults=True)
        cue = plan_text.cue(table.scenario, table.turn.plan).replace("\n", "\n> ")
        offered = " | ".join(choice.text for choice in table.turn.choices)
        self._write(f"## Turn {table.turn.number}\n\n> {cue}\n\n{self._job.text}")
        self._write(f"Accepted: {accepted}\nOffered: {offered}")

    def _score(self, scenario: Scenario, parent: Turn, turn: Turn, raw: parser.ParsedReply) -> None:
        earlier, told = [choice.text for choice in parent.choices], sentences(parent.narration)
        self.counts.update(
            {
                "playable": bool(turn.plan.ending or turn.choices),
                "complete": bool(turn.plan.ending or len(raw.choices) >= len(parser.RISKS)),
                "contradictions": _contradicts(scenario, parent, turn),
                "options": len(turn.choices),
                "options repeated": sum(parser.repeats(choice.text, earlier) for choice in turn.choices),
                "raw options": len(raw.choices),
                "raw options repeated": sum(parser.repeats(choice.text, earlier) for choice in raw.choices),
                "sentences": len(sentences(turn.narration)),
                "echoes": sum(any(fuzz.ratio(new, old) > 85 for old in told) for new in sentences(turn.narration)),
                "items claimed": len(raw.claims.gained + raw.claims.lost),
                "items accepted": len(turn.claims.gained + turn.claims.lost),
            }
        )

    def _write(self, text: str) -> None:
        if self._transcript:
            print(printable(text), end="\n\n", file=self._transcript, flush=True)

    def report(self) -> list[str]:
        shares = {
            "Turns that were playable": ("playable", "turns"),
            "Replies with all five options": ("complete", "turns"),
            "Turns whose state contradicts the roll": ("contradictions", "turns"),
            "Options shown that repeat the last turn's": ("options repeated", "options"),
            "The same, before the engine drops any": ("raw options repeated", "raw options"),
            "Sentences that repeat the last scene's": ("echoes", "sentences"),
            "Item changes that the prose bore out": ("items accepted", "items claimed"),
        }
        counts = self.counts
        lines = [
            f"{label:<44}{counts[part]:>4} of {counts[whole]:<4} {counts[part] / max(1, counts[whole]):.0%}"
            for label, (part, whole) in shares.items()
        ]
        return [*lines, f"{'Seconds a turn':<44}{self._seconds / counts['turns']:>4.1f}"]


def _contradicts(scenario: Scenario, parent: Turn, turn: Turn) -> bool:
    """Judged from the two states, apart from the checks that made them."""
    before, after, outcomes = parent.state, turn.state, turn.plan.outcomes
    swings = [
        (after.meters[meter.name] - before.meters[meter.name]) * (1 if meter.good == "high" else -1)
        for meter in scenario.meters
        if meter.good != "neither"
    ]
    if outcomes == {"failure"}:
        new = set(after.inventory) - set(before.inventory) or set(after.flags) - set(before.flags)
        return bool(new) or any(swing > 0 for swing in swings)
    if outcomes and outcomes <= {"success", "triumph"}:
        hurt = any(after.health_of(hero.name) < before.health_of(hero.name) for hero in turn.plan.party)
        return hurt or after.progress <= before.progress or any(swing < 0 for swing in swings)
    return False
