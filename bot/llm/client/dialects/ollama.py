"""Ollama, which drops the oldest messages of a long prompt, and passes some models' requests to its cloud."""

import re

from bot.llm.client.dialects.manager import Model, ModelManager
from bot.llm.client.http_client import HttpClient, Json
from bot.llm.client.info import Overrides
from bot.llm.errors import ModelError

_CLOUD_TAG = re.compile(r":(?:[^:/]*-)?cloud$", re.IGNORECASE)


def is_cloud_name(model: str) -> bool:
    """Ollama sends such a name to its cloud even if it has never been pulled."""
    return bool(_CLOUD_TAG.search(model.strip()))


class Ollama(ModelManager):
    kind = "ollama"
    owner = "library"

    def __init__(self, link: HttpClient, overrides: Overrides, previous_model: str | None = None) -> None:
        super().__init__(link, overrides, previous_model)
        self._details: dict[tuple[str, str], Json] = {}

    async def _identify(self) -> None:
        await self._list("ps")

    async def _survey(self) -> list[Model]:
        running = {entry["name"]: entry.get("context_length", 0) for entry in await self._list("ps")}
        models = []
        # The server lists its newest download first.
        for entry in reversed(await self._list("tags")):
            name, details = entry["name"], await self._show(entry)
            abilities = details.get("capabilities") or ([] if "embed" in name else ["completion"])
            cloud = bool(entry.get("remote_host") or details.get("remote_host")) or is_cloud_name(name)
            trained = (
                size for key, size in (details.get("model_info") or {}).items() if key.endswith(".context_length")
            )
            model = Model(
                name,
                loaded=name in running,
                context=int(next(trained, 0) if cloud else running.get(name, 0)),
                chats="completion" in abilities,
                reasons="thinking" in abilities,
                cloud=cloud,
                alias=name.removesuffix(":latest"),
            )
            models.append(model)
        return models

    def _find(self, name: str) -> Model:
        model = super()._find(name)
        return model._replace(cloud=model.cloud or is_cloud_name(name))

    async def _list(self, which: str) -> list[Json]:
        return list((await self._http.get(f"{self._http.root}/api/{which}"))["models"] or [])

    async def _show(self, entry: Json) -> Json:
        key = entry["name"], entry.get("digest", "")
        if key not in self._details:
            try:
                self._details[key] = await self._http.post(f"{self._http.root}/api/show", {"model": entry["name"]})
            except ModelError:
                # A damaged download, or a cloud that is out of reach, must not hide the other models.
                self._details[key] = entry
        return self._details[key]
