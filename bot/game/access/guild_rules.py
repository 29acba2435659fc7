"""Who may play where in a guild, and how often one person may ask for something."""

import math
from collections.abc import Collection
from typing import Literal

from bot.game.base import Frozen
from bot.game.errors import Refused

Permission = Literal["start", "join"]


class GuildRules(Frozen):
    """A guild's choice. An empty list restricts nothing."""

    channels: tuple[int, ...] = ()
    start: tuple[int, ...] = ()
    join: tuple[int, ...] = ()
    """Like `start`, the roles that may."""

    def require(
        self, permission: Permission, channels: Collection[int | None], roles: Collection[int], *, admin: bool
    ) -> None:
        """`channels` is where the person is, with its parent if it is a thread."""
        if self.channels and not any(channel in channels for channel in self.channels):
            raise Refused("This server's admins keep games to other channels. /access lists them.")
        wanted = self.start if permission == "start" else self.join
        if wanted and not admin and not any(role in roles for role in wanted):
            raise Refused(f"It takes a role to {permission} games on this server. /access lists the roles.")


class RateLimit:
    """Lets each person have a burst, and then one more every so many seconds."""

    def __init__(self, burst: int, seconds: float) -> None:
        self._burst = burst
        self._seconds = seconds
        self._rested_at: dict[int, float] = {}

    def spend(self, person: int, now: float) -> None:
        self._rested_at = {other: at for other, at in self._rested_at.items() if at > now}
        owed = self._rested_at.get(person, now) - now
        if (wait := owed - (self._burst - 1) * self._seconds) > 0:
            raise Refused(f"That is a lot at once. Try again in {math.ceil(wait)} second{'s' * (wait > 1)}.")
        self._rested_at[person] = now + owed + self._seconds
