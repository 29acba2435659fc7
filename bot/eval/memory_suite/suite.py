"""Scoring memory: what the summaries kept, what reached the prompt, and what the model answered."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TextIO, get_args

from bot.eval.memory_suite.replay import Replay, summaries_file
from bot.eval.memory_suite.story import PLANTED_BY, Planted, Story, Wording, doing
from bot.eval.scores import with_progress
from bot.game.turn import Turn
from bot.llm.client.server import ModelServer
from bot.llm.queue.scheduler import Priority
from bot.narrator import questions
from bot.narrator.request import Request
from bot.table.services import Services
from bot.terminal.output import printable

Design = Literal["hearthtale", "reference", "truncation"]
"""The other two are the usual ways to give a model a past, to measure Hearthtale's against."""
_WORDINGS: tuple[Wording, ...] = get_args(Wording)
_REFERENCE_TURNS = 14
_QUESTION_TOKENS = 40


class Suite:
    def __init__(self, services: Services, summaries: Path | None, transcript: TextIO | None = None) -> None:
        """Without a folder for summaries, the model is never asked anything and only recall is scored."""
        self._services = services
        self._summaries = summaries
        self._transcript = transcript
        self.marks: dict[tuple[str, int, Design], list[bool]] = defaultdict(list)

    async def run(self, story: Story, distances: Sequence[int]) -> None:
        info = await self._services.queue.server.connect()
        replay = await Replay.begin(
            self._services, story, self._summaries and summaries_file(self._summaries, story, info)
        )
        for distance in sorted(distances):
            await self._hearthtale(replay, distance)
            await self._baseline(replay, distance, "reference")
            await self._baseline(replay, distance, "truncation")

    async def _hearthtale(self, replay: Replay, distance: int) -> None:
        await replay.play_to(PLANTED_BY + distance)
        if self._services.vector_index:
            await self._services.vector_index.index_turns(replay.game.id)
        game, head = replay.game, replay.turns[-1]
        chapter = await self._services.store.memories.latest_chapter(game.id)
        self._mark_summary(replay.story, distance, "hearthtale", chapter.so_far if chapter else "")
        for fact in with_progress(replay.story.facts, f"Asking hearthtale after {distance} turns"):
            for wording in _WORDINGS:
                if wording == "action":
                    request = (await replay.context_builder.for_part(game, head, doing(fact.action, head))).request
                else:
                    request = await replay.context_builder.for_question(game, head, getattr(fact, wording))
                await self._mark(replay, distance, "hearthtale", fact, wording, request)

    async def _baseline(self, replay: Replay, distance: int, design: Design) -> None:
        turns = replay.story.turns(PLANTED_BY + distance)
        if design == "reference":
            summary = await replay.reference_summary(turns[-1].number)
            self._mark_summary(replay.story, distance, design, summary)
            notes = questions.notes(summary, turns[-_REFERENCE_TURNS:], ())
        else:
            notes = await _truncated(turns, self._services.queue.server)
        for fact in with_progress(replay.story.facts, f"Asking {design} after {distance} turns"):
            for wording in _WORDINGS:
                request = questions.request(notes, getattr(fact, wording), ())
                await self._mark(replay, distance, design, fact, wording, request)

    def _mark_summary(self, story: Story, distance: int, design: Design, summary: str) -> None:
        if self._summaries:
            self.marks["In the running summary", distance, design] += [fact.is_in(summary) for fact in story.facts]

    async def _mark(
        self, replay: Replay, distance: int, design: Design, fact: Planted, wording: Wording, request: Request
    ) -> None:
        reached = any(fact.is_in(message.content) for message in request.messages)
        self.marks[f"In the prompt, {wording}", distance, design].append(reached)
        answer = ""
        if self._summaries and wording != "action":
            job = self._services.submit(replay.game, request, Priority.LIVE)
            answer = questions.read(await job.result())
            self.marks[f"Answered right, {wording}", distance, design].append(fact.is_answered_by(answer))
        if self._transcript:
            line = (
                f"{design} at {distance} | {getattr(fact, wording)} | {fact.answer} | in prompt: {reached} | {answer}"
            )
            print(printable(line), file=self._transcript, flush=True)

    def report(self) -> list[str]:
        designs = list(dict.fromkeys(design for _, _, design in self.marks))
        figures = list(dict.fromkeys(figure for figure, _, _ in self.marks))
        rows = sorted({key[:2] for key in self.marks}, key=lambda row: (figures.index(row[0]), row[1]))
        lines = [f"{'':<28}{'turns':>6}{''.join(f'{design:>17}' for design in designs)}"]
        for figure, distance in rows:
            cells = (self.marks.get((figure, distance, design)) for design in designs)
            shares = (
                f"{sum(marks)} of {len(marks)} {sum(marks) / len(marks):4.0%}" if marks else "" for marks in cells
            )
            lines.append(f"{figure:<28}{distance:>6}{''.join(f'{share:>17}' for share in shares)}")
        return lines


async def _truncated(turns: Sequence[Turn], server: ModelServer) -> list[str]:
    """As many of the latest scenes as the context holds, with nothing but their prose."""
    context = (await server.connect()).context
    fits, too_many = 1, len(turns) + 1
    while too_many - fits > 1:
        tried = (fits + too_many) // 2
        request = questions.request(questions.notes("", turns[-tried:], ()), "", ())
        needed = await server.count(request.messages) + _QUESTION_TOKENS + request.max_tokens
        fits, too_many = (tried, too_many) if needed <= context else (fits, tried)
    return questions.notes("", turns[-fits:], ())
