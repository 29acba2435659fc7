"""What stands in for a model server when only recall is scored."""

from collections.abc import Sequence

from bot.llm.client.dialects.openai import estimate
from bot.llm.client.info import ServerInfo
from bot.llm.client.server import ModelServer
from bot.narrator.request import Message


class NoNarrator(ModelServer):
    """Gives prompts a context to fit, and estimates their length. It contacts nothing."""

    def __init__(self, context: int) -> None:
        super().__init__("http://localhost")
        self._context = context

    async def connect(self) -> ServerInfo:
        return ServerInfo(
            "openai", "none", self._context, "none", 1, 0, keeps_caches=True, grammar=False, metered=False
        )

    async def count(self, messages: Sequence[Message]) -> int:
        return estimate(messages)
