"""What the suites share: counting right answers, showing progress, and writing down what the model said."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from typing import TextIO, TypeVar

from rich.console import Console
from rich.progress import track

from bot.game.game import Game
from bot.llm.queue.scheduler import Job, Priority
from bot.narrator.request import Request
from bot.table.services import Services
from bot.terminal.output import printable

_Step = TypeVar("_Step")


def row(label: str, value: str) -> str:
    return f"{label:<48}{value}"


class Scores:
    def __init__(self, labels: Iterable[str]) -> None:
        self._labels = list(labels)
        self.part: Counter[str] = Counter()
        self.whole: Counter[str] = Counter()

    def add(self, label: str, part: int, whole: int = 1) -> None:
        self.part[label] += part
        self.whole[label] += whole

    def rows(self) -> list[str]:
        return [row(label, _share(self.part[label], self.whole[label])) for label in self._labels]


def _share(part: int, whole: int) -> str:
    return f"{part:>4} of {whole:<4} {part / whole:.0%}" if whole else "none came up"


def with_progress(steps: Sequence[_Step], title: str) -> Iterable[_Step]:
    """A suite can take an hour on a CPU."""
    console = Console(stderr=True)
    return track(steps, title, console=console, transient=True, refresh_per_second=1, disable=not console.is_terminal)


def write(transcript: TextIO | None, text: str) -> None:
    if transcript:
        print(printable(text), end="\n\n", file=transcript, flush=True)


@dataclass
class RecordingServices(Services):
    """Keeps the jobs that tables submit, for their raw replies."""

    jobs: list[Job] = field(default_factory=list)

    @classmethod
    def sharing(cls, services: Services) -> "RecordingServices":
        return cls(**{each.name: getattr(services, each.name) for each in fields(services)})

    def submit(self, game: Game, request: Request, priority: Priority, table: int | None = None) -> Job:
        self.jobs.append(super().submit(game, request, priority, table))
        return self.jobs[-1]

    def take_jobs(self) -> list[Job]:
        """Raises if the server failed, which says nothing about the model."""
        jobs, self.jobs = self.jobs, []
        if jobs and jobs[-1].error:
            raise jobs[-1].error
        return jobs
