"""Rewriting a MiniLM model's weights in CTranslate2's format. Its own converter would need PyTorch."""

from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import common_spec, transformer_spec
from safetensors import SafetensorError, safe_open

_HEADS = 12
_ROWS_AT_ONCE = 4096


def convert(source: Path, target: Path) -> None:
    """Raises ValueError if the weights are damaged."""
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
        """As bytes with a scale for each row, and a block at a time, since the largest is 384 MB as floats."""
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
