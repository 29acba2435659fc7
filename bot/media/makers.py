"""What can make pictures and clips on this host, and when each may be used."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from statistics import median_high
from typing import Generic, TypeVar

from bot.game.access.guild_rules import RateLimit
from bot.llm.client.http_client import HttpClient
from bot.llm.errors import ModelError
from bot.llm.queue.scheduler import GpuQueue
from bot.media import local_voice
from bot.media.gaps import Gaps
from bot.media.local_voice import LocalVoice
from bot.media.options import Address, MediaOptions
from bot.media.servers import Painter, Speaker

LOOK_SECONDS = 0.5
PATIENCE_SECONDS = 600
# Until one has been timed.
_PICTURE_SECONDS = 6.0
_SECONDS_A_CHARACTER = 0.01
_REQUESTS = 3, 120
_Source = TypeVar("_Source")


class Maker(Generic[_Source]):
    def __init__(self, source: _Source, pace: float, *, narrators: bool = False) -> None:
        self.source = source
        self.narrators = narrators
        """Whether it is at the narrator's address."""
        self.lock = asyncio.Lock()
        self.paces = deque([pace], maxlen=3)
        """Seconds for a picture, or for a character of speech. The first is a guess."""

    @property
    def pace(self) -> float:
        return median_high(self.paces)


class Makers:
    def __init__(self, queue: GpuQueue, options: MediaOptions, now: Callable[[], float]) -> None:
        self.options = options
        self.now = now
        self.gaps = Gaps()
        self.requests = RateLimit(*_REQUESTS)
        """By game."""
        self._queue = queue
        self._clients: list[HttpClient] = []
        http, model = self._connect(options.picture_server if options.pictures else None)
        self._painter = Maker(Painter(http, model), _PICTURE_SECONDS, narrators=self._is_narrators(http))
        http, model = self._connect(options.speech_server)
        self._speaker = Maker[Speaker | LocalVoice](
            Speaker(http, options.voice, model), _SECONDS_A_CHARACTER, narrators=self._is_narrators(http)
        )
        self._local: Maker[Speaker | LocalVoice] | None = None
        if options.models and local_voice.is_installed():
            self._local = Maker(LocalVoice(options.models, options.voice), _SECONDS_A_CHARACTER)

    def _connect(self, address: Address | None) -> tuple[HttpClient, str | None]:
        """A client and the model to ask for. Without an address, it is the narrator's client."""
        if address is None:
            return self._queue.server.http, None
        self._clients.append(HttpClient(address.url, address.key))
        return self._clients[-1], address.model

    def _is_narrators(self, http: HttpClient) -> bool:
        own = self._queue.server.http
        same_port = http.root.rpartition(":")[2] == own.root.rpartition(":")[2]
        return http.root == own.root or (http.loopback and own.loopback and same_port)

    @property
    def painter(self) -> Maker[Painter] | None:
        info = self._queue.server.info
        available = self.options.picture_server or (info and info.paints)
        return self._painter if self.options.pictures and available else None

    @property
    def speaker(self) -> Maker[Speaker | LocalVoice] | None:
        info = self._queue.server.info
        return self._speaker if self.options.speech_server or (info and info.speaks) else self._local

    @property
    def remote(self) -> bool:
        """Whether scenes are sent off this machine to be painted or read."""
        return any(not (http.loopback or self._is_narrators(http)) for http in self._clients)

    def holds_up_the_narrator(self, maker: Maker[_Source]) -> bool:
        info = self._queue.server.info
        return maker.narrators and (info is None or info.kind == "koboldcpp")

    def may_paint_unasked(self, maker: Maker[Painter]) -> bool:
        return self._queue.idle_work or not self.holds_up_the_narrator(maker)

    @asynccontextmanager
    async def turn_at(
        self, maker: Maker[_Source], size: int, wanted: Callable[[], bool], *, but_for: int | None = None
    ) -> AsyncIterator[bool]:
        """Waits until it may be used. False if the work is no longer `wanted`. `but_for` is a game that will wait."""
        if not self.holds_up_the_narrator(maker):
            async with maker.lock:
                yield wanted()
            return
        give_up = self.now() + PATIENCE_SECONDS
        while True:
            # First, so that the drafts which a change at the table calls for are queued ahead of this.
            await asyncio.sleep(LOOK_SECONDS)
            if not wanted():
                yield False
                return
            if self._queue.can_lend and self.gaps.seconds(self.now(), but_for=but_for) >= maker.pace * size:
                break
            if self.now() > give_up:
                raise ModelError("The narrator has been too busy.", transient=True)
        async with self._queue.lent():
            started = self.now()
            yield True
            maker.paces.append((self.now() - started) / size)

    async def close(self) -> None:
        for http in self._clients:
            await http.close()
