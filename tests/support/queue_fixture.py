"""A scripted server with a client and a queue in front of it."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from bot.llm.client.server import ModelServer
from bot.llm.queue.scheduler import GpuQueue, Job, Priority
from bot.narrator.request import Message, Request
from tests.scripted_server import ScriptedServer

KINDS = ("koboldcpp", "llama.cpp", "vllm", "openai")


def prompt(label: str, table: int = 1, length: int = 40) -> tuple[Message, ...]:
    """Prompts for one table share all but their label."""
    return Message("system", f"{table} ".ljust(length, "x")), Message("user", label)


async def until(condition: Callable[[], object]) -> None:
    async with asyncio.timeout(20):
        while not condition():  # noqa: ASYNC110  (the scripted server's threads cannot set an asyncio event)
            await asyncio.sleep(0.002)


@dataclass
class Rig:
    script: ScriptedServer
    server: ModelServer
    queue: GpuQueue

    def ask(
        self,
        label: str = "go",
        priority: Priority = Priority.LIVE,
        *,
        table: int = 1,
        guild: int = 1,
        length: int = 40,
        optional: bool = False,
        **options: object,
    ) -> Job:
        request = Request(prompt(label, table, length), 100, **options)
        return self.queue.submit(request, table=table, guild=guild, priority=priority, optional=optional)

    async def parked(self, label: str = "parked", priority: Priority = Priority.LIVE, **options: object) -> Job:
        """A job that has written "Half" and will write " done" when the server is released."""
        self.script.hold()
        self.script.replies.append(["Half", " done"])
        job = self.ask(label, priority, **options)
        await until(lambda: job.text)
        return job

    @property
    def order(self) -> list[str]:
        return [body["messages"][-1]["content"] for body in self.script.requests]

    def calls(self, name: str) -> int:
        return sum(path.endswith(name) for path in self.script.calls)


Serve = Callable[..., Rig]
