"""The model that narrates: its status, and the owner's controls."""

from contextlib import suppress
from typing import NamedTuple

from bot.llm.errors import ModelError
from bot.table.registry import Tables

_IDLE_SETTING = "idle work"


class ServerStatus(NamedTuple):
    model: str
    kind: str
    context: int
    speed: float | None
    writing: int
    waiting: int
    parallel: int


class ModelStatus(NamedTuple):
    server: ServerStatus | str
    """Or why it cannot be reached."""
    metered: bool
    remote: bool
    idle_work: str
    """What it does during a vote: draft, read or rest."""


class ModelControls:
    def __init__(self, tables: Tables) -> None:
        self._store = tables.services.store
        self._queue = tables.services.queue
        # Changing HEARTHTALE_MODEL sets aside a model that was picked here.
        self._model_setting = f"model in place of {self._queue.server.configured_model}"

    async def restore(self) -> None:
        """The owner's choices from before a restart."""
        if level := await self._store.get_setting(_IDLE_SETTING):
            self._apply_idle_work(level)
        if model := await self._store.get_setting(self._model_setting):
            self._queue.server.choose(model)

    async def status(self) -> ModelStatus:
        queue = self._queue
        server: ServerStatus | str
        try:
            info = await queue.server.connect()
            server = ServerStatus(
                info.model, info.kind, info.context, queue.speed, queue.writing, queue.waiting, info.parallel
            )
        except ModelError as error:
            server = str(error)
        metered = queue.server.info is not None and queue.server.info.metered
        idle_work = "rest" if not queue.speculates else "draft" if queue.drafting else "read"
        return ModelStatus(server, metered, queue.server.remote, idle_work)

    @property
    def chosen(self) -> str | None:
        return self._queue.model

    async def offered(self) -> list[str]:
        with suppress(ModelError):
            return await self._queue.server.models()
        return []

    async def choose(self, model: str) -> None:
        await self._store.set_setting(self._model_setting, model)
        self._queue.server.choose(model)

    async def set_idle_work(self, level: str) -> None:
        await self._store.set_setting(_IDLE_SETTING, level)
        self._apply_idle_work(level)

    def _apply_idle_work(self, level: str) -> None:
        self._queue.idle_work, self._queue.drafting = level != "rest", level == "draft"
