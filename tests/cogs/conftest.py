import asyncio

import pytest

from bot.table import tasks
from cogs.channel import sender, updater
from tests.support.discord_fixture import DiscordFixture


@pytest.fixture
def unhurried(monkeypatch):
    """Takes out the waits that only a real Discord and a real server need."""
    monkeypatch.setattr(sender, "BURST_SECONDS", 0)
    monkeypatch.setattr(updater, "EDIT_SECONDS", 0)
    monkeypatch.setattr(updater, "RETRY_SECONDS", (0.02,))
    monkeypatch.setattr(tasks, "RETRY_SECONDS", (0.05,))


@pytest.fixture
async def sim(tmp_path, script, unhurried, no_errors_logged):
    # SimCord must be entered and left in one task, and a fixture's two halves run in two.
    ready, finished = asyncio.get_running_loop().create_future(), asyncio.Event()

    async def run():
        async with DiscordFixture(tmp_path, script.url).running() as sim:
            ready.set_result(sim)
            await finished.wait()

    task = asyncio.create_task(run())
    [first], _ = await asyncio.wait([ready, task], return_when=asyncio.FIRST_COMPLETED)
    yield first.result()
    finished.set()
    await task
