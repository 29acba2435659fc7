"""Piper, on the CPU. It is under the GPL, so it is an extra that a host installs by choice."""

import asyncio
import io
import re
import wave
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from bot.llm.errors import ModelError
from bot.media.servers import Clip

_REPO = "rhasspy/piper-voices"
_DEFAULT = "en_US-ljspeech-medium"
_NAME = re.compile(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)")


def is_installed() -> bool:
    return find_spec("piper") is not None


class LocalVoice:
    def __init__(self, models: Path, name: str | None) -> None:
        self._home = models / _REPO.replace("/", "--")
        # The setting may still hold the name of a server's voice.
        self.name = name if name and _NAME.fullmatch(name) else _DEFAULT

    async def speak(self, text: str) -> Clip:
        return await asyncio.to_thread(self._speak, text)

    def _speak(self, text: str) -> Clip:
        try:
            voice = self._voice
            with wave.open(out := io.BytesIO(), "wb") as file:
                voice.synthesize_wav(text, file)
        except ModelError:
            raise
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise ModelError(f"The local voice failed ({type(error).__name__}).") from None
        return Clip(".wav", out.getvalue())

    @cached_property
    def _voice(self) -> Any:
        from huggingface_hub import hf_hub_download
        from piper import PiperVoice

        from bot.llm.engine.models import from_hub

        model = _NAME.sub(r"\2/\1/\3/\4/\g<0>.onnx", self.name)
        for file in (model, f"{model}.json"):
            if not (self._home / file).exists():
                with from_hub(_REPO):
                    hf_hub_download(_REPO, file, local_dir=self._home)
        return PiperVoice.load(self._home / model)
