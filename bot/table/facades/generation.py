"""Having the model write scenarios."""

from collections.abc import Iterator
from contextlib import contextmanager

from cachetools import LRUCache

from bot.game.errors import Refused
from bot.game.scenario import Scenario
from bot.game.settings import Settings
from bot.library.generator.generate import Progress, generate
from bot.table.registry import Tables

_MOST_UNAPPROVED = 200


class ScenarioGeneration:
    def __init__(self, tables: Tables) -> None:
        self.unapproved: LRUCache[str, Scenario] = LRUCache(_MOST_UNAPPROVED)
        """Nothing is stored until someone approves, and they have the file meanwhile."""
        self._queue = tables.services.queue
        self._busy: set[int] = set()

    @contextmanager
    def reserved(self, community: int) -> Iterator[None]:
        """One at a time in a guild, so that its tables keep their share of the model."""
        if community in self._busy:
            raise Refused("Another scenario is being written here. Try again when it is done.")
        self._busy.add(community)
        try:
            yield
        finally:
            self._busy.remove(community)

    async def write(self, premise: str, settings: Settings, progress: Progress, community: int) -> Scenario:
        return await generate(self._queue, premise, settings, progress, community)
