"""Turning a sentence into a vector of its meaning, with CTranslate2.

It runs the weights that the models' authors publish, has wheels for Intel Macs, and sends no telemetry.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from ctranslate2.specs import common_spec, transformer_spec
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer, Truncation

_HEADS = 12
_ROWS_AT_ONCE = 4096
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


def convert(source: Path, target: Path) -> None:
    """Rewrites a MiniLM model's weights for CTranslate2, whose own converter would need PyTorch.

    Raises ValueError if the weights are damaged.
    """
    try:
        with safe_open(source, "numpy") as weights:
            encoder = _encoder(weights)
    except SafetensorError as error:
        raise ValueError(error) from error
    model = transformer_spec.TransformerEncoderModelSpec(encoder)
    # The model is given token ids, so its own list of tokens only has to be long enough.
    model.register_vocabulary([""] * model.get_vocabulary_size())
    model.config.unk_token, model.config.layer_norm_epsilon = "", 1e-12
    model.validate()
    target.mkdir(exist_ok=True)
    model.save(str(target))


def _encoder(weights: Any) -> Any:
    def matrix(spec: Any, *names: str) -> None:
        """Stores weights as bytes with a scale for each row, a block at a time, since floats would take 384 MB."""
        rows, scales = [], []
        for name in names:
            whole = weights.get_slice(f"{name}.weight")
            height = whole.get_shape()[0]
            for start in range(0, height, _ROWS_AT_ONCE):
                block = whole[start : min(start + _ROWS_AT_ONCE, height)]
                scales.append(127 / np.abs(block).max(axis=1).clip(min=1e-12))
                rows.append(np.rint(block * scales[-1][:, None]).astype(np.int8))
        spec.weight, spec.weight_scale = np.concatenate(rows), np.concatenate(scales)

    def linear(spec: Any, *names: str) -> None:
        matrix(spec, *names)
        spec.bias = np.concatenate([weights.get_tensor(f"{name}.bias") for name in names])

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = (weights.get_tensor(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))

    encoder = transformer_spec.TransformerEncoderSpec(
        sum(name.endswith("query.weight") for name in set(weights.keys())),
        _HEADS,
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=common_spec.EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    matrix(encoder.embeddings[0], "embeddings.word_embeddings")
    matrix(encoder.embeddings[1], "embeddings.token_type_embeddings")
    encoder.position_encodings.encodings = weights.get_tensor("embeddings.position_embeddings.weight")
    norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        name, attention = f"encoder.layer.{number}", layer.self_attention
        linear(attention.linear[0], *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        linear(attention.linear[1], f"{name}.attention.output.dense")
        norm(attention.layer_norm, f"{name}.attention.output")
        linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{name}.output.dense")
        norm(layer.ffn.layer_norm, f"{name}.output")
    return encoder
