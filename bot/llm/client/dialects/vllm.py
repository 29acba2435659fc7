"""vLLM, which batches requests and caches prefixes by itself."""

from collections.abc import Sequence

from bot.llm.client.dialects.openai import MIN_P, NO_THINKING, OpenAi, stated_context, wire
from bot.llm.client.http_client import Json
from bot.llm.client.info import ServerInfo
from bot.narrator.request import Message, Request


class Vllm(OpenAi):
    async def describe(self, models: list[Json]) -> ServerInfo:
        entry = next((model for model in models if model["id"] == self._overrides.model), models[0])
        # A LoRA is listed after its base model, without a length of its own.
        limit = stated_context(entry) or int(models[0]["max_model_len"])
        return ServerInfo(
            kind="vllm",
            model=entry["id"],
            context=self._overrides.context_within(limit),
            template="the server's own",
            parallel=self._overrides.parallel or 16,
            slots=0,
            keeps_caches=True,
            grammar=True,
            metered=False,
        )

    async def fingerprint(self) -> object:
        return await self._listed()

    async def count(self, messages: Sequence[Message]) -> int:
        body = {"model": self.info.model, "messages": wire(messages), **NO_THINKING}
        return int((await self._http.post(f"{self._http.root}/tokenize", body))["count"])

    def _extras(self, request: Request) -> Json:
        return {
            **NO_THINKING,
            # vLLM's repetition penalty covers the whole prompt, names and all. This one covers only the reply.
            **({"min_p": MIN_P, "frequency_penalty": 0.1} if request.creative else {}),
            **({"structured_outputs": {"grammar": request.grammar}} if request.grammar else {}),
        }
