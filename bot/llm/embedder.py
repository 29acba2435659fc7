"""all-MiniLM-L6-v2, a small English model that turns a sentence into a vector of its meaning.

It is six BERT layers, which numpy runs in a few milliseconds. ONNX Runtime would add a dependency that has no wheel
for Intel Macs and that sends telemetry by default. The weights are read, not mapped, which halves the memory in use.
"""

import json
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bot.llm.meaning import WIDTH

Floats = NDArray[np.float32]

_LAYERS = 6
_HEADS = 12
_MOST_PIECES = 96
# A unit vector is stored as signed bytes. Few of its parts come near a half.
_SCALE = 254
_BLOCK = 256
_PIECE = re.compile(r"[^\W_]+|\S")


class Embedder:
    def __init__(self, vocabulary: Path, weights: Path) -> None:
        self._ids = {piece: number for number, piece in enumerate(vocabulary.read_text("utf-8").split("\n"))}
        self._file = weights
        with weights.open("rb") as file:
            size = int.from_bytes(file.read(4), "little")
            file.seek(8)
            header = json.loads(file.read(size))
        tensors = {name: entry for name, entry in header.items() if entry.get("dtype") == "F32"}
        starts = {name: 8 + size + entry["data_offsets"][0] for name, entry in tensors.items()}
        # Half of the model is this table, and a story uses few of its rows, so it stays on disk.
        self._words_at = starts.pop("embeddings.word_embeddings.weight")
        self._weights = {name: self._read(start, *tensors[name]["shape"]) for name, start in starts.items()}

    def _read(self, start: int, *shape: int) -> Floats:
        return np.fromfile(self._file, np.float32, math.prod(shape), offset=start).reshape(shape)

    def embed(self, text: str) -> bytes:
        ids = [self._ids[piece] for piece in ["[CLS]", *islice(self._pieces(text), _MOST_PIECES), "[SEP]"]]
        state = np.stack([self._read(self._words_at + 4 * WIDTH * number, WIDTH) for number in ids])
        state += self._weights["embeddings.position_embeddings.weight"][: len(ids)]
        state = self._norm("embeddings", state + self._weights["embeddings.token_type_embeddings.weight"][0])
        for layer in range(_LAYERS):
            state = self._layer(f"encoder.layer.{layer}", state)
        mean = state.mean(axis=0)
        return bytes(np.clip(np.rint(_SCALE * mean / np.linalg.norm(mean)), -127, 127).astype(np.int8))

    def nearest(self, text: str, vectors: memoryview, also: Sequence[int], limit: int) -> dict[int, float]:
        rows = np.frombuffer(vectors, np.int8).reshape(-1, WIDTH)
        wanted = np.frombuffer(self.embed(text), np.int8).astype(np.float32) / _SCALE**2
        cosines = np.concatenate([rows[at : at + _BLOCK] @ wanted for at in range(0, len(rows), _BLOCK)])
        best = np.argpartition(-cosines, min(limit, len(rows)) - 1)[:limit]
        return {int(place): float(cosines[place]) for place in [*best, *also]}

    def _pieces(self, text: str) -> Iterator[str]:
        plain = "".join(c for c in unicodedata.normalize("NFD", text.lower()) if not unicodedata.combining(c))
        for word in _PIECE.findall(plain):
            mark = ""
            while end := next((n for n in range(min(len(word), 20), 0, -1) if mark + word[:n] in self._ids), 0):
                yield mark + word[:end]
                word, mark = word[end:], "##"

    def _layer(self, name: str, state: Floats) -> Floats:
        query, key, value = (
            self._dense(f"{name}.attention.self.{part}", state).reshape(len(state), _HEADS, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) / (WIDTH / _HEADS) ** 0.5
        attention = np.exp(scores - scores.max(axis=2, keepdims=True))
        attended = (attention / attention.sum(axis=2, keepdims=True) @ value).swapaxes(0, 1).reshape(state.shape)
        state = self._norm(f"{name}.attention.output", state + self._dense(f"{name}.attention.output.dense", attended))
        wide = self._dense(f"{name}.intermediate.dense", state)
        gelu = 0.5 * wide * (1 + np.tanh(0.7978846 * wide * (1 + 0.044715 * wide * wide)))
        return self._norm(f"{name}.output", state + self._dense(f"{name}.output.dense", gelu))

    def _dense(self, name: str, state: Floats) -> Floats:
        return state @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _norm(self, name: str, state: Floats) -> Floats:
        centred = state - state.mean(axis=1, keepdims=True)
        scaled: Floats = centred / np.sqrt(centred.var(axis=1, keepdims=True) + 1e-12)
        return scaled * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]
