import asyncio

import pytest

from bot.llm.client.dialects.kobold import Kobold
from bot.llm.client.server import ModelServer


async def test_a_check_cancelled_half_way_does_not_hide_a_smaller_context(script, monkeypatch):
    async def cancelled(self, models):
        raise asyncio.CancelledError

    server = ModelServer(script.url)
    await server.connect()
    script.context = 2048
    with monkeypatch.context() as patch, pytest.raises(asyncio.CancelledError):
        patch.setattr(Kobold, "describe", cancelled)
        await server.connect()
    assert (await server.connect()).context == 2048
    await server.close()
