"""Turning SmolLM's published weights into a GGUF file. Slow to import, so only imported when needed."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy bfloat16)
import numpy as np
from gguf import GGMLQuantizationType as Quant
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track
from safetensors import safe_open

# These are small or lose the most from rounding, so they keep eight bits.
_DELICATE = ("embed", "k_proj", "v_proj")
_ROWS_AT_ONCE = 4096


class Recipe(NamedTuple):
    weights: tuple[str, ...]
    template: str
    """The file that has the chat template."""
    pre_tokenizer: str
    quant: Quant

    @property
    def sources(self) -> tuple[str, ...]:
        return ("config.json", "tokenizer.json", self.template, *self.weights)


_SMOLLM2 = Recipe(("model.safetensors",), "tokenizer_config.json", "smollm", Quant.Q8_0)
_SMOLLM3 = Recipe(
    ("model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"),
    "chat_template.jinja",
    "smaug-bpe",
    Quant.Q4_0,
)


def recipe_for(name: str) -> Recipe:
    return _SMOLLM3 if name.lower().startswith("smollm3") else _SMOLLM2


def convert(source: Path, name: str, target: Path) -> None:
    """Writes a GGUF file from the folder `source`, which holds the sources of the model's recipe."""
    config, recipe = _read(source / "config.json"), recipe_for(name)
    out = gguf.GGUFWriter(target, config["model_type"])
    out.add_name(name)
    out.add_file_type(gguf.LlamaFileType[f"MOSTLY_{recipe.quant.name}"])
    out.add_vocab_size(config["vocab_size"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_block_count(config["num_hidden_layers"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])
    _add_tokenizer(out, source, config, recipe)
    try:
        _write_tensors(out, [source / file for file in recipe.weights], config, recipe.quant)
    finally:
        out.close()


def _read(file: Path) -> dict[str, Any]:
    return dict(json.loads(file.read_text("utf-8")))


def _add_tokenizer(out: gguf.GGUFWriter, source: Path, config: dict[str, Any], recipe: Recipe) -> None:
    tokenizer = _read(source / "tokenizer.json")
    added = tokenizer["added_tokens"]
    vocab = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in added}
    kinds = {t["content"]: gguf.TokenType.CONTROL if t["special"] else gguf.TokenType.USER_DEFINED for t in added}
    tokens = sorted(vocab, key=vocab.get)
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre(recipe.pre_tokenizer)
    out.add_token_list(tokens)
    out.add_token_types([kinds.get(token, gguf.TokenType.NORMAL) for token in tokens])
    out.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]])
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_add_bos_token(False)
    file = source / recipe.template
    out.add_chat_template(_read(file)["chat_template"] if file.suffix == ".json" else file.read_text("utf-8"))


def _write_tensors(out: gguf.GGUFWriter, files: Sequence[Path], config: dict[str, Any], quant: Quant) -> None:
    """Writes the tensors one at a time, since a machine that can just run the model cannot hold it twice."""
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    tensors = []
    for file in files:
        with safe_open(file, "numpy") as weights:
            for name in weights.keys():  # noqa: SIM118  (it cannot be iterated)
                shape = weights.get_slice(name).get_shape()
                delicate = any(part in name for part in _DELICATE)
                kind = Quant.F32 if len(shape) == 1 else Quant.Q8_0 if delicate else quant
                stored = gguf.quant_shape_to_byte_shape(shape, kind)
                renamed = names[name.removesuffix(".weight")] + ".weight"
                out.add_tensor_info(renamed, stored, np.dtype(np.uint8), math.prod(stored), kind)
                tensors.append((file, name, kind))
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_ti_data_to_file()
    for file, name, kind in track(tensors, "Converting", console=Console(stderr=True)):
        with safe_open(file, "numpy") as weights:
            weight = weights.get_tensor(name)
        if ".q_proj." in name:
            weight = _interleave_rope_halves(weight, config["num_attention_heads"])
        elif ".k_proj." in name:
            weight = _interleave_rope_halves(weight, config["num_key_value_heads"])
        blocks = (weight[start : start + _ROWS_AT_ONCE] for start in range(0, len(weight), _ROWS_AT_ONCE))
        out.write_tensor_data(np.concatenate([gguf.quantize(rows.astype(np.float32), kind) for rows in blocks]))


def _interleave_rope_halves(weight: NDArray[Any], heads: int) -> NDArray[Any]:
    """The weights with each head's rotary pairs adjacent, as GGUF wants. Transformers keeps them as two halves."""
    return weight.reshape(heads, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)
