"""The harness's hold on the bot: it starts it again whenever it exits, as a service manager would."""

import asyncio
import json
import os
import signal
import sys
from collections import Counter
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from tests.conftest import eventually

PATIENCE = 90
"""Real seconds, after which whatever is awaited counts as stuck."""


class Process:
    def __init__(self):
        self.pid = None
        self.exits = Counter()
        self.errors = []
        self.sprung = False
        self.blocks = 0
        self.while_down = None
        """Awaited once, between the next exit and the restart."""
        self._obeyed = False

    @property
    def kills(self):
        return self.exits[-signal.SIGKILL]

    @asynccontextmanager
    async def running(self, folder, speed, discord_url, settings):
        own = {name: value for name, value in os.environ.items() if not name.startswith("HEARTHTALE_")}
        self._parent = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "tests.faults.host", str(speed), discord_url),
            env=own | settings | {"PYTHONPATH": str(Path(__file__).parents[2])},
            cwd=folder,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            start_new_session=True,
        )
        supervising = asyncio.create_task(self._supervise())
        logging = asyncio.create_task(self._keep_log(folder / "bot.log"))
        try:
            yield
        finally:
            supervising.cancel()
            with suppress(ProcessLookupError):
                os.killpg(self._parent.pid, signal.SIGKILL)
            await self._parent.wait()
            await logging

    async def _keep_log(self, path):
        """Through a pipe, because the bot cannot write to a file while its disk is full."""
        with path.open("wb") as log:
            while data := await self._parent.stderr.read(1 << 16):
                log.write(data)

    def _say(self, order):
        self._parent.stdin.write(f"{json.dumps(order)}\n".encode())

    async def _supervise(self):
        self._say("start")
        async for line in self._parent.stdout:
            match json.loads(line):
                case {"started": pid}:
                    self.pid = pid
                case {"exited": code}:
                    self.pid, pause, self.while_down = None, self.while_down, None
                    self.exits[code] += 1
                    if code not in (0, -signal.SIGKILL):
                        self.errors.append(f"The bot exited with {code}.")
                        return
                    if pause:
                        await pause()
                    self._say("start")
                case {"error": error}:
                    self.errors.append(error)
                case {"sprung": _}:
                    self.sprung = True
                case {"blocks": count}:
                    self.blocks = count
                case {"obeyed": _}:
                    self._obeyed = True
        self.errors.append("The bot could not be imported. Try: python -m tests.faults.host 1 x")

    async def order(self, order):
        """Returns when it is obeyed, or when the process that it was meant for is gone."""
        pid = await eventually(lambda: self.pid, PATIENCE)
        self._obeyed = False
        self._say(order)
        await eventually(lambda: self._obeyed or self.pid != pid, PATIENCE)

    async def lay_trap(self, game, when, pattern, then):
        self.sprung = False
        await self.order({"trap": {"game": game, "when": when, "pattern": pattern, "then": then}})

    async def lift_trap(self):
        await self.order({"trap": {}})

    def signal(self, number):
        os.kill(self.pid, number)

    async def end(self, number):
        pid = self.pid
        self.signal(number)
        await eventually(lambda: self.pid != pid, PATIENCE)
