"""Fetching and running the embedding model, away from the event loop and without holding up the start."""

import asyncio
import logging
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from bot.llm.errors import ModelError

if TYPE_CHECKING:
    from bot.llm.embedder import Embedder

log = logging.getLogger(__name__)

REPO = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_REPO = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WIDTH = 384
"""The number of bytes in a vector."""
_WEIGHTS = "model.safetensors"
# The two forms of the multilingual vocabulary give the same tokens, but the first takes 50 MB and the second 340.
_VOCABULARY = {
    REPO: "tokenizer.json",
    MULTILINGUAL_REPO: "sentencepiece.bpe.model" if find_spec("sentencepiece") else "tokenizer.json",
}
_LIBRARIES = ("ctranslate2", "tokenizers")


class EmbeddingModel:
    """The model for recall by meaning. Until its files are on the disk it is not `ready`, and recall goes by words."""

    def __init__(self, models: Path, repo: str = REPO) -> None:
        self._repo = repo
        self._home = models / repo.replace("/", "--")
        self._converted = self._home / "converted"
        self._thread = ThreadPoolExecutor(1, "embedding")
        self._installed = all(map(find_spec, _LIBRARIES))
        self._may_download = False
        self.ready = self._installed and self._converted.exists()

    @cached_property
    def multilingual(self) -> "EmbeddingModel":
        """The larger model, for stories that are not in English. Its download starts when it is first asked for."""
        model = EmbeddingModel(self._home.parent, MULTILINGUAL_REPO)
        if self._may_download:
            model.fetch_in_background()
        return model

    def fetch(self) -> None:
        """Downloads the model, and blocks until it is here or cannot be had."""
        if not self._installed:
            log.warning("Recall goes by words alone: one of %s is not installed.", ", ".join(_LIBRARIES))
            return
        from bot.llm.engine.models import from_hub

        try:
            with from_hub(self._repo):
                self._home.mkdir(parents=True, exist_ok=True)
                with FileLock(self._home / "fetch.lock"):
                    # Another process may have finished it while this one waited for the lock.
                    if not self._converted.exists():
                        self._download()
        except ModelError as error:
            log.warning("%s Until the next start, recall goes by words alone.", error)
        except (ImportError, ValueError) as error:
            self._give_up(error)
        else:
            self.ready = True

    def _download(self) -> None:
        from huggingface_hub import hf_hub_download
        from huggingface_hub.utils.tqdm import disable_progress_bars

        from bot.llm.embedder import convert

        # Its bars and notes on each retry would land in the middle of a scene in the terminal.
        disable_progress_bars()
        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        vocabulary, unfinished = _VOCABULARY[self._repo], self._home / "unfinished"
        for name in (vocabulary, _WEIGHTS):
            hf_hub_download(self._repo, name, local_dir=self._home)
        convert(self._home / _WEIGHTS, unfinished)
        (self._home / vocabulary).replace(unfinished / vocabulary)
        unfinished.replace(self._converted)
        (self._home / _WEIGHTS).unlink()

    def fetch_in_background(self) -> None:
        """Downloads the model on a thread that does not keep the process alive, since the Hub may never answer."""
        self._may_download = True
        if not self.ready:
            threading.Thread(target=self.fetch, name="fetch", daemon=True).start()

    @cached_property
    def _embedder(self) -> "Embedder | None":
        try:
            from bot.llm.embedder import Embedder

            return Embedder(self._converted, _VOCABULARY[self._repo])
        except (ImportError, OSError, RuntimeError, ValueError) as error:
            self._give_up(error)
            return None

    def _give_up(self, error: Exception) -> None:
        self.ready = False
        if isinstance(error, ImportError):
            log.warning("Recall goes by words alone: %s", error)
        else:
            log.warning("Recall goes by words alone: %s is damaged. Delete it to have it fetched again.", self._home)

    async def embed(self, text: str) -> bytes:
        """The text's vector, which is empty if the model turns out to be damaged."""
        return await asyncio.wrap_future(
            self._thread.submit(lambda: self._embedder.embed(text) if self._embedder else b"")
        )

    async def nearest(self, text: str, vectors: memoryview, also: Sequence[int], limit: int) -> dict[int, float]:
        """The cosine to the text, by place in `vectors`, of the nearest few and of those in `also`."""
        return await asyncio.wrap_future(
            self._thread.submit(lambda: self._embedder.nearest(text, vectors, also, limit) if self._embedder else {})
        )
