"""Fetching and running the embedding model, away from the event loop and without holding up the start."""

import asyncio
import logging
import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from bot.llm.errors import ModelError

if TYPE_CHECKING:
    from bot.llm.embedder import Embedder

log = logging.getLogger(__name__)

REPO = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH = 384
"""Bytes in a vector."""
_FILES = ("vocab.txt", "model.safetensors")


class EmbeddingModel:
    """Until its files are on the disk it is not `ready`, and recall goes by words alone."""

    def __init__(self, models: Path) -> None:
        self._home = models / REPO.replace("/", "--")
        self._thread = ThreadPoolExecutor(1, "meaning")
        self.ready = all((self._home / name).exists() for name in _FILES)

    def fetch(self) -> None:
        """Blocks until the model is here or cannot be had."""
        from huggingface_hub import hf_hub_download
        from huggingface_hub.utils.tqdm import disable_progress_bars

        from bot.llm.engine.models import from_hub

        # Its bars and notes on each retry would land in the middle of a scene in the terminal.
        disable_progress_bars()
        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        try:
            with from_hub(REPO):
                for name in _FILES:
                    hf_hub_download(REPO, name, local_dir=self._home)
        except ModelError as error:
            log.warning("%s Until the next start, recall goes by words alone.", error)
        else:
            self.ready = True

    def fetch_in_background(self) -> None:
        """On a thread that does not keep the process alive, since the Hub may never answer."""
        if not self.ready:
            threading.Thread(target=self.fetch, name="fetch", daemon=True).start()

    @cached_property
    def _embedder(self) -> "Embedder | None":
        # On matrices this small, more threads only spin on cores that the narrator needs.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        from bot.llm.embedder import Embedder

        try:
            return Embedder(*(self._home / name for name in _FILES))
        except (OSError, ValueError, KeyError):
            log.warning("Recall goes by words alone: %s is damaged. Delete it to have it fetched again.", self._home)
            self.ready = False
            return None

    async def embed(self, text: str) -> bytes:
        """Empty if the model turns out to be damaged."""
        return await asyncio.wrap_future(
            self._thread.submit(lambda: self._embedder.embed(text) if self._embedder else b"")
        )

    async def nearest(self, text: str, vectors: memoryview, also: Sequence[int], limit: int) -> dict[int, float]:
        """The cosine to the text, by place in `vectors`, of the nearest few and of those in `also`."""
        return await asyncio.wrap_future(
            self._thread.submit(lambda: self._embedder.nearest(text, vectors, also, limit) if self._embedder else {})
        )
