"""How fast the server reads and writes."""

from collections import deque
from statistics import fmean, median

from bot.llm.client.stream import StreamBuffer
from bot.narrator.text import rough_tokens


class SpeedStats:
    def __init__(self) -> None:
        self._writing: deque[tuple[float, float]] = deque(maxlen=10)
        self._durations: deque[float] = deque(maxlen=10)
        self._reading: deque[float] = deque(maxlen=9)

    def add_reading(self, tokens: float, seconds: float) -> None:
        self._reading.append(tokens / seconds)

    @property
    def reading_speed(self) -> float | None:
        """Tokens a second. The median, since a step is slow whenever the cache held less than was believed."""
        return median(self._reading) if len(self._reading) == self._reading.maxlen else None

    def add(self, reply: StreamBuffer, seconds: float) -> None:
        self._durations.append(seconds)
        if reply.timed_seconds:
            written = reply.written_tokens or rough_tokens(reply.text)
            self._writing.append((written * reply.timed_characters / len(reply.text), reply.timed_seconds))

    @property
    def tokens_per_second(self) -> float | None:
        if not self._writing:
            return None
        return sum(tokens for tokens, _ in self._writing) / sum(seconds for _, seconds in self._writing)

    def wait(self, running_for: list[float], queued: int, parallel: int) -> float | None:
        """Seconds until a job starts, given how long those now running have taken and how many are queued ahead."""
        if len(running_for) + queued < parallel:
            return 0.0
        if not self._durations:
            return None
        usual = fmean(self._durations)
        # A job that has overrun is not about to end just because it should have.
        remaining = [max(usual - elapsed, elapsed / 4) for elapsed in running_for]
        free_at = sorted(remaining + [0.0] * (parallel - len(remaining)))
        return free_at[queued % parallel] + queued // parallel * usual
