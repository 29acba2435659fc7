"""llama.cpp's server, which is also the embedded engine."""

from collections.abc import Sequence
from pathlib import PureWindowsPath

from bot.llm.client import templates
from bot.llm.client.dialects.openai import DRY, MIN_P, NO_THINKING, REPEAT_PENALTY, REPEAT_RANGE, OpenAi, wire
from bot.llm.client.http_client import Json
from bot.llm.client.info import ServerInfo
from bot.narrator.request import Message, Request


class LlamaCpp(OpenAi):
    _props: Json

    async def describe(self, models: list[Json]) -> ServerInfo:
        props = self._props
        return ServerInfo(
            kind="llama.cpp",
            # Players see the name, and the folder it is in may hold the host's.
            model=PureWindowsPath(models[0]["id"]).name.removesuffix(".gguf"),
            context=self._overrides.context_within(props["default_generation_settings"]["n_ctx"]),
            template=templates.servers_own(props.get("chat_template", "")),
            parallel=min(self._overrides.parallel or props["total_slots"], props["total_slots"]),
            slots=0,
            keeps_caches=True,
            grammar=True,
            metered=False,
        )

    async def fingerprint(self) -> object:
        self._props = props = await self._http.get(f"{self._http.root}/props")
        return props["model_path"], props["default_generation_settings"]["n_ctx"], props["total_slots"]

    async def count(self, messages: Sequence[Message]) -> int:
        root = self._http.root
        rendered = await self._http.post(f"{root}/apply-template", {"messages": wire(messages), **NO_THINKING})
        counted = await self._http.post(f"{root}/tokenize", {"content": rendered["prompt"], "add_special": True})
        return len(counted["tokens"])

    def _extras(self, request: Request) -> Json:
        story = {"repeat_penalty": REPEAT_PENALTY, "repeat_last_n": REPEAT_RANGE, **DRY}
        return {
            **NO_THINKING,
            "cache_prompt": True,
            "min_p": MIN_P,
            "top_p": 1.0,
            "top_k": 100,
            **(story if request.creative else {"repeat_penalty": 1.0, "dry_multiplier": 0.0}),
            **({"grammar": request.grammar} if request.grammar else {}),
        }
