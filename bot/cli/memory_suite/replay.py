"""Feeding a fixed story through the real store, briefing and chronicler, with the slow summaries kept on disk."""

import hashlib
from pathlib import Path

from pydantic import BaseModel

from bot.cli.memory_suite import baselines
from bot.cli.memory_suite.story import Story
from bot.game.game import Game
from bot.game.settings import Settings
from bot.game.turn import Person, Turn
from bot.llm.info import ServerInfo
from bot.llm.queue import Priority
from bot.narrator.chapters import Chapter
from bot.table.briefing import Briefing
from bot.table.chronicler import Chronicler
from bot.table.house import House
from bot.table.storyteller import submit


class Summaries(BaseModel):
    """Each is filed under the turn after which it was written."""

    chapters: dict[int, Chapter] = {}
    reference: dict[int, str] = {}


def summaries_file(folder: Path, story: Story, info: ServerInfo) -> Path:
    basis = f"{info.model} {info.context} {story.model_dump_json()}"
    return folder / f"summaries-{hashlib.sha256(basis.encode()).hexdigest()[:16]}.json"


class Replay:
    def __init__(self, house: House, story: Story, game: Game, file: Path | None) -> None:
        """Without a file, no summary is written and no model is needed."""
        self.house, self.story, self.game = house, story, game
        self.briefing = Briefing(house, story.scenario)
        self.turns: list[Turn] = []
        self._file = file
        self._kept = Summaries.model_validate_json(file.read_bytes()) if file and file.exists() else Summaries()

    @classmethod
    async def begin(cls, house: House, story: Story, file: Path | None) -> "Replay":
        game = Game(host=Person(id=1, name="Ann"), seed="", settings=Settings(reply="brief"), status="playing")
        return cls(house, story, await house.store.games.create(game, story.scenario), file)

    async def play_to(self, last: int) -> None:
        for turn in self.story.turns(last)[len(self.turns) :]:
            window = (await self.briefing.past(self.game, self.turns[-1])).window if self.turns else 1
            self.turns.append(turn.but(window=window))
            await self.house.store.games.commit(self.game, self.turns[-1])
            if self._file and (chapter := await self._chapter(self.turns[-1])):
                await self.house.store.memories.keep_chapter(self.game.id, chapter)

    async def _chapter(self, head: Turn) -> Chapter | None:
        chapters = self._kept.chapters
        if head.number > max(chapters, default=0):
            previous = await self.house.store.memories.latest_chapter(self.game.id)
            if written := await Chronicler(self.house, self.briefing).next_chapter(self.game, head, previous):
                chapters[head.number] = written[0]
                self._save()
        return chapters.get(head.number)

    async def reference_summary(self, last: int) -> str:
        turns, summary, every = self.story.turns(last), self.story.opening, baselines.REFERENCE_EVERY
        for number in range(every, last + 1, every) if self._file else ():
            if number not in self._kept.reference:
                request = baselines.rewrite(summary, turns[number - every + 1 : number + 1])
                self._kept.reference[number] = await submit(self.house, self.game, request, Priority.LIVE).result()
                self._save()
            summary = self._kept.reference[number]
        return summary

    def _save(self) -> None:
        assert self._file
        self._file.parent.mkdir(parents=True, exist_ok=True)
        self._file.with_suffix(".partial").write_text(self._kept.model_dump_json(indent=1), "utf-8")
        self._file.with_suffix(".partial").replace(self._file)
