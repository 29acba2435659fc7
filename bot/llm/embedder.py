"""all-MiniLM-L6-v2, a small English model that turns a sentence into a vector of its meaning.

It is six BERT layers, which numpy runs in a few milliseconds. ONNX Runtime would add a dependency that has no wheel
for Intel Macs and that sends telemetry by default. The embedded engine would need the weights converted, which takes as
much code as running them, and a library that a host with KoboldCpp can otherwise do without.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

WIDTH = 384
Floats = NDArray[np.float32]

_WORDS = "embeddings.word_embeddings.weight"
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
        with self._opened() as file:
            # Half of the model is its table of words, and a story uses few of its rows, so that stays on disk.
            self._weights: dict[str, Floats] = {name: file.get_tensor(name) for name in set(file.keys()) - {_WORDS}}

    def _opened(self) -> Any:
        try:
            return safe_open(self._file, "numpy")
        except SafetensorError as error:
            raise ValueError(error) from error

    def embed(self, text: str) -> bytes:
        ids = [self._ids[piece] for piece in ["[CLS]", *islice(self._pieces(text), _MOST_PIECES), "[SEP]"]]
        with self._opened() as file:
            words = file.get_slice(_WORDS)
            state = np.concatenate([words[number : number + 1] for number in ids])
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
