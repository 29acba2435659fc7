"""Sits between either design and the server, and notes what was asked and when."""

import asyncio
import json
import re
from contextlib import ExitStack
from dataclasses import dataclass

import httpx

from tests.benchmarks.speed.clock import now
from tests.benchmarks.speed.ghostwriter import kind_of
from tests.benchmarks.speed.simulation import PromptCache


@dataclass
class Call:
    name: str
    body: dict
    start: float
    end: float | None = None
    first_words: float | None = None
    received: bytes = b""
    read: int = 0
    """Prompt tokens that missed the cache."""
    written: int = 0

    @property
    def kind(self):
        return kind_of(self.body) if self.name == "completions" else "cache slots"

    @property
    def text(self):
        chunks = (json.loads(line) for line in re.findall(rb"^data: (\{.*\})\r?$", self.received, re.M))
        return "".join(choice["delta"].get("content") or "" for chunk in chunks for choice in chunk["choices"])


class _Body(httpx.AsyncByteStream):
    def __init__(self, stream, call, cleanup):
        self._stream, self._call, self._cleanup = stream, call, cleanup

    async def __aiter__(self):
        async for data in self._stream:
            self._call.first_words = self._call.first_words or now()
            self._call.received += data
            yield data

    async def aclose(self):
        self._call.end = now()
        with self._cleanup:
            await self._stream.aclose()


class Meter(httpx.AsyncBaseTransport):
    def __init__(self, transport):
        self.connect_to(transport)

    def connect_to(self, transport):
        self._transport = transport
        self.calls = []

    async def handle_async_request(self, request):
        call = Call(request.url.path.rpartition("/")[2], json.loads(request.content or "{}"), now())
        if call.name in ("completions", "save_state", "load_state"):
            self.calls.append(call)
        with ExitStack() as cleanup:
            if isinstance(self._transport, httpx.AsyncHTTPTransport):
                cleanup.enter_context(asyncio.get_running_loop().in_real_time())
            response = await self._transport.handle_async_request(request)
            body = _Body(response.stream, call, cleanup.pop_all())
        return httpx.Response(response.status_code, headers=response.headers, stream=body)

    async def count_tokens(self, url):
        """KoboldCpp's API does not say what missed its cache, so the calls are replayed through its rules."""
        client, cache = httpx.AsyncClient(transport=self, base_url=url, timeout=60), PromptCache()

        async def tokens(**body):
            return (await client.post("/api/extra/tokencount", json={"ids": True, **body})).json()["ids"]

        for call in self.calls:
            if call.name == "completions":
                prompt = await tokens(messages=call.body["messages"])
                reply = await tokens(prompt=text, special=False) if (text := call.text) else []
                call.read = len(prompt) - cache.rewind_for(prompt, call.body["max_tokens"])
                counted = re.search(rb'"completion_tokens": (\d+)', call.received)
                call.written = int(counted[1]) if counted and reply else len(reply)
                cache.tokens = prompt + reply
            else:
                (cache.save if call.name == "save_state" else cache.load)(call.body["slot"])
