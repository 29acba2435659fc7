"""Time in which nobody could vote, because the computer slept or the front end was cut off."""

import time

BEAT_SECONDS = 10
_ASLEEP_SECONDS = 2.5 * BEAT_SECONDS


class Downtime:
    def __init__(self) -> None:
        self.connected = True
        self._lost = 0.0
        self._seen_at: float | None = None

    def watch(self) -> None:
        """Starts to count sleep. `lost` is read at every beat, so a longer gap means that the computer slept."""
        self._seen_at = time.time()

    def lost(self) -> float:
        """Seconds in all. By the wall clock, since the event loop's stops during sleep on some systems."""
        if self._seen_at is not None:
            now = time.time()
            if not self.connected or now - self._seen_at > _ASLEEP_SECONDS:
                self._lost += max(0, now - self._seen_at)
            self._seen_at = now
        return self._lost

    def set_connected(self, connected: bool) -> None:
        self.lost()
        self.connected = connected
