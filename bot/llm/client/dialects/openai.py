"""The plain OpenAI API, which takes no grammar and refuses fields it does not know. The other servers extend it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import ClassVar

from bot.llm.client.http_client import HttpClient, Json
from bot.llm.client.info import Overrides, ServerInfo
from bot.llm.errors import ModelError, RequestRejected
from bot.narrator.request import Message, Request
from bot.narrator.text import rough_tokens

MIN_P = 0.05
REPEAT_PENALTY = 1.05
REPEAT_RANGE = 256
DRY = {
    "dry_multiplier": 0.8,
    "dry_base": 1.75,
    "dry_allowed_length": 4,
    "dry_penalty_last_n": 2048,
    # These cut the lines that every reply must repeat, such as `1. (safe, wits) `, below the allowed length.
    "dry_sequence_breakers": ["\n", ":", "[", "(", ",", ")"],
}
NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}

_TOKENS_AROUND_A_MESSAGE = 8


class OpenAi:
    truncates: ClassVar[bool] = False
    """An over-long prompt is cut without a word, so it has to be counted first."""

    info: ServerInfo

    def __init__(self, link: HttpClient, overrides: Overrides) -> None:
        self._http = link
        self._overrides = overrides
        self._refused: set[str] = set()

    async def describe(self, models: list[Json]) -> ServerInfo:
        hosted = self._http.public
        if not self._overrides.model and (not models or (hosted and len(models) > 1)):
            raise ModelError("No model has been chosen. The bot's owner can set HEARTHTALE_MODEL.")
        name = self._overrides.model or models[0]["id"]
        entry = next((model for model in models if model["id"] == name), {})
        limit = stated_context(entry)
        # Local servers that do not state their context tend to have a small one.
        assumed = self._overrides.context or (8192 if hosted else 4096)
        return ServerInfo(
            kind="openai",
            model=name,
            context=self._overrides.context_within(limit) if limit else assumed,
            template="the server's own",
            parallel=self._overrides.parallel or (4 if hosted else 1),
            slots=0,
            keeps_caches=False,
            grammar=False,
            metered=hosted,
        )

    async def fingerprint(self) -> object:
        """Cheap to fetch, and different when the server has come back with another model or context."""
        # A hosted API does not restart, and its list of models can run to megabytes.
        if self._http.public:
            return None
        with suppress(RequestRejected):
            return await self._listed()
        return None

    def body(self, request: Request, *, stream: bool) -> Json:
        body = {
            "model": self.info.model,
            "messages": wire(request.messages),
            "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens": max(request.max_tokens, 1),
            "temperature": 0.8 if request.creative else 0.2,
            "stream": stream,
            **({"stream_options": {"include_usage": True}} if stream else {}),
            **self._extras(request if self.info.grammar else replace(request, grammar=None)),
        }
        return {field: value for field, value in body.items() if field not in self._refused}

    def adapt(self, refusal: RequestRejected) -> bool:
        """Stops sending a field that this model refuses. True if the request is worth repeating without it."""
        if refusal.field not in {"max_tokens", "temperature", "stream_options"} - self._refused:
            return False
        self._refused.add(refusal.field)
        return True

    async def count(self, messages: Sequence[Message]) -> int:
        return estimate(messages)

    async def abort(self, body: Json) -> bool:
        """Asks the server to stop. False where hanging up is the way to do that."""
        return False

    async def _listed(self) -> object:
        listing = await self._http.get(f"{self._http.api}/models")
        return [(model["id"], model.get("owned_by"), stated_context(model)) for model in listing["data"] or []]

    def _extras(self, request: Request) -> Json:
        return {}


def stated_context(model: Json) -> int:
    return int(model.get("max_model_len") or model.get("context_length") or model.get("context_window") or 0)


def wire(messages: Sequence[Message]) -> list[Json]:
    return [message._asdict() for message in messages]


def estimate(messages: Sequence[Message]) -> int:
    return sum(rough_tokens(message.content) + _TOKENS_AROUND_A_MESSAGE for message in messages)
