"""The OpenAI-style image and speech endpoints."""

import asyncio
import base64
import io
from typing import NamedTuple

from bot.llm.client.http_client import HttpClient, Json, understood
from bot.llm.errors import ModelError, RequestRejected
from bot.media.prompts import PicturePrompt

_SECONDS = 600.0
_SIZE = 768, 512
_LONGEST_SIDE = 1024
# Hosted APIs refuse fields that they do not know, and sizes that they do not offer.
_LEFT_OUT = ((), ("negative_prompt", "size"), ("negative_prompt", "size", "response_format"))
_SUFFIXES = {b"RIFF": ".wav", b"ID3": ".mp3", b"\xff": ".mp3", b"OggS": ".ogg"}
_HEADER_BYTES = 100


class Clip(NamedTuple):
    suffix: str
    data: bytes


class Painter:
    def __init__(self, http: HttpClient, model: str | None = None) -> None:
        self.http = http
        self._model: Json = {"model": model} if model else {}

    async def paint(self, prompt: PicturePrompt) -> bytes:
        """A JPEG. Steps and guidance are left to the server, whose host knows what its model needs."""
        answer = await self._ask(
            {
                "prompt": prompt.wanted,
                "negative_prompt": prompt.unwanted,
                "size": "{}x{}".format(*_SIZE),
                "response_format": "b64_json",
                **self._model,
            }
        )
        with understood():
            data = base64.b64decode(answer["data"][0]["b64_json"])
        return await asyncio.to_thread(_only_pixels, data)

    async def _ask(self, body: Json) -> Json:
        for fields in _LEFT_OUT:
            try:
                kept = {name: value for name, value in body.items() if name not in fields}
                return await self.http.post(f"{self.http.api}/images/generations", kept, _SECONDS)
            except RequestRejected as error:
                refusal = error
        raise refusal


def _only_pixels(data: bytes) -> bytes:
    """Servers write the prompt into the file, and it names the topics that the table keeps out."""
    from PIL import Image

    try:
        image = Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "WEBP"]).convert("RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise ModelError("The server sent no picture.") from None
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    image.info.clear()
    image.save(out := io.BytesIO(), "JPEG", quality=82, optimize=True)
    return out.getvalue()


class Speaker:
    def __init__(self, http: HttpClient, voice: str | None, model: str | None = None) -> None:
        self.http = http
        # OpenAI and most of its imitators have a "fable". KoboldCpp takes its own default for a name that it lacks.
        self._fields = {"model": model or "tts-1", "voice": voice or "fable", "response_format": "mp3"}

    async def speak(self, text: str) -> Clip:
        body = {"input": text, **self._fields}
        data = await self.http.post_for_bytes(f"{self.http.api}/audio/speech", body, _SECONDS)
        suffix = next((suffix for start, suffix in _SUFFIXES.items() if data.startswith(start)), None)
        if suffix is None or len(data) < _HEADER_BYTES:
            raise ModelError("The server sent no sound.")
        return Clip(suffix, data)
