from collections.abc import AsyncIterator
from contextlib import AsyncExitStack

import pytest

from bot.llm.client.server import ModelServer
from bot.llm.queue.scheduler import GpuQueue
from tests.scripted_server import ScriptedServer
from tests.support.queue_fixture import Rig, Serve


@pytest.fixture
async def serve() -> AsyncIterator[Serve]:
    """Starts a scripted server and a queue in front of it. `client` holds the ModelServer's own arguments."""
    async with AsyncExitStack() as stack:

        def start(kind: str | ScriptedServer = "koboldcpp", client: dict | None = None, **options: object) -> Rig:
            script = stack.enter_context(ScriptedServer(kind, **options) if isinstance(kind, str) else kind)
            server = ModelServer(script.url, **(client or {}))
            queue = GpuQueue(server)
            stack.push_async_callback(server.close)
            stack.push_async_callback(queue.close)
            return Rig(script, server, queue)

        yield start
