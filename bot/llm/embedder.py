"""Turning a sentence into a vector of its meaning, with CTranslate2.

It runs the weights that the models' authors publish, has wheels for Intel Macs, and sends no telemetry.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import ctranslate2
import numpy as np
from tokenizers import Tokenizer, Truncation

_MOST_TOKENS = 98
# A unit vector is stored as signed bytes. Few of its parts come near a half.
_SCALE = 254


def _tokenizer(file: Path) -> Callable[[str], list[int]]:
    if file.suffix == ".json":
        tokenizer = Tokenizer.from_file(file)
        tokenizer.truncation, tokenizer.padding = Truncation(_MOST_TOKENS), None
        compiled = tokenizer.compile()
        return lambda text: list(compiled.encode(text).ids)
    from sentencepiece import SentencePieceProcessor

    pieces = SentencePieceProcessor.from_file(str(file))
    # The model's ids are one higher, and it has 0 for the start, 2 for the end and 3 for an unknown piece.
    return lambda text: [0, *(piece + 1 if piece else 3 for piece in pieces.encode(text)[: _MOST_TOKENS - 2]), 2]


class Embedder:
    def __init__(self, folder: Path, vocabulary: str) -> None:
        self._tokenize = _tokenizer(folder / vocabulary)
        # On a model this small, more threads only spin on cores that the narrator needs.
        self._encoder = ctranslate2.Encoder(str(folder), compute_type="auto", intra_threads=1)

    def embed(self, text: str) -> bytes:
        ids = self._tokenize(text.encode(errors="ignore").decode())
        mean = np.asarray(self._encoder.forward_batch([ids]).last_hidden_state)[0].mean(axis=0)
        return bytes(np.clip(np.rint(_SCALE * mean / np.linalg.norm(mean)), -127, 127).astype(np.int8))

    def nearest(self, text: str, vectors: memoryview, also: Sequence[int], limit: int) -> dict[int, float]:
        wanted = np.frombuffer(self.embed(text), np.int8).astype(np.float32) / _SCALE**2
        rows = np.frombuffer(vectors, np.int8).reshape(-1, len(wanted))
        # Unlike `@`, this neither copies the rows as floats nor wakes other threads.
        cosines = np.einsum("ij,j->i", rows, wanted)
        best = np.argpartition(-cosines, min(limit, len(rows)) - 1)[:limit]
        return {int(row): float(cosines[row]) for row in [*best, *also]}
