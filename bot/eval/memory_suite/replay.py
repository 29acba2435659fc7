"""Feeding a fixed story through the real store, context builder and summariser. The slow summaries are kept."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from bot.eval.memory_suite.story import Story
from bot.eval.scores import with_progress
from bot.game.game import Game
from bot.game.person import Person
from bot.game.settings import Settings
from bot.game.turn import Turn
from bot.llm.client.dialects.openai import estimate
from bot.llm.client.info import ServerInfo
from bot.llm.client.server import ModelServer
from bot.llm.queue.scheduler import Priority
from bot.memory.context import ContextBuilder
from bot.memory.summariser import Summariser
from bot.narrator.chapters import Chapter
from bot.narrator.request import Message, Request
from bot.table.services import Services

_REFERENCE_EVERY = 5
_SUMMARY_TOKENS = 300


class NoNarrator(ModelServer):
    """Gives prompts a context to fit, and estimates their length. It contacts nothing."""

    def __init__(self, context: int) -> None:
        super().__init__("http://localhost")
        self._context = context

    async def connect(self) -> ServerInfo:
        return ServerInfo("openai", "none", self._context, keeps_caches=True)

    async def count(self, messages: Sequence[Message]) -> int:
        return estimate(messages)


class Summaries(BaseModel):
    """Each is filed under the turn after which it was written."""

    chapters: dict[int, Chapter] = {}
    reference: dict[int, str] = {}


def summaries_file(folder: Path, story: Story, info: ServerInfo) -> Path:
    basis = f"{info.model} {info.context} {story.model_dump_json()}"
    return folder / f"summaries-{hashlib.sha256(basis.encode()).hexdigest()[:16]}.json"


class Replay:
    def __init__(self, services: Services, story: Story, game: Game, file: Path | None) -> None:
        """Without a file, no summary is written and no model is needed."""
        self.services, self.story, self.game = services, story, game
        self.context_builder = ContextBuilder(services, story.scenario)
        self.turns: list[Turn] = []
        self._file = file
        self._kept = Summaries.model_validate_json(file.read_bytes()) if file and file.exists() else Summaries()

    @classmethod
    async def begin(cls, services: Services, story: Story, file: Path | None) -> "Replay":
        game = Game(host=Person(id=1, name="Ann"), seed="", settings=Settings(reply="brief"), status="playing")
        return cls(services, story, await services.store.games.create(game, story.scenario), file)

    async def play_to(self, last: int) -> None:
        for turn in with_progress(self.story.turns(last)[len(self.turns) :], f"Playing to turn {last}"):
            window = (await self.context_builder.past(self.game, self.turns[-1])).window if self.turns else 1
            self.turns.append(turn.but(window=window))
            await self.services.store.games.commit(self.game, self.turns[-1])
            if self._file and (chapter := await self._chapter(self.turns[-1])):
                await self.services.store.memories.keep_chapter(self.game.id, chapter)

    async def _chapter(self, head: Turn) -> Chapter | None:
        chapters = self._kept.chapters
        if head.number > max(chapters, default=0):
            previous = await self.services.store.memories.latest_chapter(self.game.id)
            if written := await Summariser(self.services, self.context_builder).next_chapter(self.game, head, previous):
                chapters[head.number] = written[0]
                self._save()
        return chapters.get(head.number)

    async def reference_summary(self, last: int) -> str:
        turns, summary, every = self.story.turns(last), self.story.opening, _REFERENCE_EVERY
        for number in with_progress(range(every, last + 1, every), "The reference's summaries") if self._file else ():
            if number not in self._kept.reference:
                request = _rewrite(summary, turns[number - every + 1 : number + 1])
                self._kept.reference[number] = await self.services.submit(self.game, request, Priority.LIVE).result()
                self._save()
            summary = self._kept.reference[number]
        return summary

    def _save(self) -> None:
        assert self._file
        self._file.parent.mkdir(parents=True, exist_ok=True)
        self._file.with_suffix(".partial").write_text(self._kept.model_dump_json(indent=1), "utf-8")
        self._file.with_suffix(".partial").replace(self._file)


def _rewrite(summary: str, turns: Sequence[Turn]) -> Request:
    """The reference design's call, made after every fifth turn."""
    rules = (
        "You keep the running summary of a story. Rewrite the summary so that it includes the new scenes, in about "
        "180 words. Keep names, promises, and where things are. Reply with the summary alone."
    )
    scenes = "\n".join(turn.narration for turn in turns)
    asked = f"Summary so far:\n{summary}\n\nNew scenes:\n{scenes}\n\nWrite the new summary."
    return Request((Message("system", rules), Message("user", asked)), _SUMMARY_TOKENS, creative=False)
