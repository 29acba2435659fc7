"""An event loop that skips the time in which nothing happens, so that a benchmark does not sit through the votes."""

import asyncio
import selectors
import time
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import aiosqlite


class SkippingLoop(asyncio.SelectorEventLoop):
    """Its clock runs at the real rate while the bot, its database or a real server is working."""

    def __init__(self, ticks):
        self._ticks = ticks
        self._skipped = 0.0
        self._outside = 0
        selector = selectors.DefaultSelector()
        wait = selector.select

        def select(timeout):
            if timeout and not self._outside:
                self._skipped += timeout
                timeout = 0
            return wait(timeout)

        selector.select = select
        super().__init__(selector)

    def time(self):
        return self._ticks() + self._skipped

    @contextmanager
    def in_real_time(self):
        self._outside += 1
        try:
            yield
        finally:
            self._outside -= 1


def now():
    return asyncio.get_running_loop().time()


def run(work, *, simulated):
    """A simulation counts only the bot's own processor time, so a busy machine does not change its results."""
    ticks = time.process_time if simulated else time.monotonic
    execute, wrap_future = aiosqlite.Connection._execute, asyncio.wrap_future

    def await_thread(work, **options):
        future, watching = wrap_future(work, **options), ExitStack()
        watching.enter_context(asyncio.get_running_loop().in_real_time())
        future.add_done_callback(lambda _: watching.close())
        return future

    async def query(*arguments, **options):
        with asyncio.get_running_loop().in_real_time():
            return await execute(*arguments, **options)

    with ExitStack() as stack:
        stack.enter_context(patch.object(aiosqlite.Connection, "_execute", query))
        stack.enter_context(patch("asyncio.wrap_future", await_thread))
        stack.enter_context(patch("asyncio.futures.wrap_future", await_thread))
        stack.enter_context(patch("bot.llm.queue.worker.perf_counter", now))
        stack.enter_context(patch("bot.llm.client.stream.perf_counter", now))
        return stack.enter_context(asyncio.Runner(loop_factory=lambda: SkippingLoop(ticks))).run(work)
