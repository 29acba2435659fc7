"""Turning SmolLM2's published weights into a Q8_0 GGUF file. Slow to import, so only imported when needed."""

import json
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy bfloat16)
import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track
from safetensors import safe_open

SOURCES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


def convert(source: Path, name: str, target: Path) -> None:
    """`source` is a folder that holds `SOURCES`."""
    config = _read(source / "config.json")
    out = gguf.GGUFWriter(target, "llama")
    out.add_name(name)
    out.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    out.add_vocab_size(config["vocab_size"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_block_count(config["num_hidden_layers"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])
    _add_tokenizer(out, source, config)
    _add_tensors(out, source, config)
    try:
        out.write_header_to_file()
        out.write_kv_data_to_file()
        out.write_tensors_to_file()
    finally:
        out.close()


def _read(file: Path) -> dict[str, Any]:
    return dict(json.loads(file.read_text("utf-8")))


def _add_tokenizer(out: gguf.GGUFWriter, source: Path, config: dict[str, Any]) -> None:
    tokenizer = _read(source / "tokenizer.json")
    vocab = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocab, key=vocab.get)
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokens)
    out.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    out.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]])
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_add_bos_token(False)
    out.add_chat_template(_read(source / "tokenizer_config.json")["chat_template"])


def _add_tensors(out: gguf.GGUFWriter, source: Path, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    console = Console(stderr=True)
    with safe_open(source / "model.safetensors", "numpy") as weights:
        for name in track(weights.keys(), "Converting", console=console):
            weight = weights.get_tensor(name).astype(np.float32)
            if ".q_proj." in name:
                weight = _interleave_rope_halves(weight, config["num_attention_heads"])
            elif ".k_proj." in name:
                weight = _interleave_rope_halves(weight, config["num_key_value_heads"])
            kind = gguf.GGMLQuantizationType.Q8_0 if weight.ndim == 2 else gguf.GGMLQuantizationType.F32
            renamed = names[name.removesuffix(".weight")] + ".weight"
            out.add_tensor(renamed, gguf.quantize(weight, kind), raw_dtype=kind)


def _interleave_rope_halves(weight: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """Transformers keeps each head's rotary pairs as two halves; GGUF wants them adjacent."""
    return weight.reshape(heads, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)
