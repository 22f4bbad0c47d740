"""Convert a BERT or XLM-RoBERTa sentence model for CTranslate2, whose own converter needs PyTorch.

This runs in a confined step.
"""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs  # type: ignore[import-untyped]
from numpy.typing import NDArray
from tokenizers import Tokenizer

from retenu.owner.recall.meaning.model_files import POOLING_FILE, Manifest, checksum

Weights = dict[str, NDArray[np.float32]]
_MAX_TOKENS = 512


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    kind = config.get("model_type")
    if kind not in ("bert", "xlm-roberta") or config.get("hidden_act") != "gelu":
        raise ValueError(f"it is a {kind} model, and only BERT and XLM-RoBERTa can be converted")
    weights = _read_safetensors(source / "model.safetensors")
    # RoBERTa numbers its positions from just after the padding token's id.
    first_position = config["pad_token_id"] + 1 if kind == "xlm-roberta" else 0
    spec = specs.TransformerEncoderModelSpec(_encoder(config, weights, first_position))
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    # Tokens are passed by id, so their names are not needed, and would only take memory.
    spec.register_vocabulary([str(id) for id in range(spec.get_vocabulary_size())])
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    Tokenizer.from_file(str(source / "tokenizer.json"))  # raises if it is damaged
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
    pooling = json.loads((source / POOLING_FILE).read_bytes())
    Manifest(
        checksum=checksum(target),
        dimensions=config["hidden_size"],
        max_tokens=min(config["max_position_embeddings"] - first_position, _MAX_TOKENS),
        uses_first_token=bool(pooling.get("pooling_mode_cls_token")),
    ).write(target)


def _read_safetensors(path: Path) -> Weights:
    """The file holds the size of a JSON index, the index, then the arrays."""
    with path.open("rb") as file:
        start = 8 + int.from_bytes(file.read(8), "little")
        index = json.loads(file.read(min(start, path.stat().st_size) - 8))
    weights = {}
    for name, entry in index.items():
        stored_as = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}.get(entry.get("dtype"))
        if stored_as is None:
            continue
        offset, count = start + entry["data_offsets"][0], int(np.prod(entry["shape"]))
        array = np.fromfile(path, stored_as, count, offset=offset).reshape(entry["shape"])
        if entry["dtype"] == "BF16":  # the upper half of a float32
            array = np.left_shift(array, 16, dtype=np.uint32).view(np.float32)
        short_name = name.removeprefix("bert.").removeprefix("roberta.")
        weights[short_name] = array.astype(np.float32, copy=False)
    return weights


def _encoder(config: dict[str, Any], weights: Weights, first_position: int) -> Any:
    def linear(target: Any, *names: str) -> None:
        target.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        target.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    def norm(target: Any, name: str) -> None:
        target.gamma = weights[f"{name}.LayerNorm.weight"]
        target.beta = weights[f"{name}.LayerNorm.bias"]

    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    # Every token is of type 0, so that type's vector can be added to the positions once.
    encoder.position_encodings.encodings = (
        weights["embeddings.position_embeddings.weight"][first_position:]
        + weights["embeddings.token_type_embeddings.weight"][0]
    )
    norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        name, attention = f"encoder.layer.{number}", layer.self_attention
        projections = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        linear(attention.linear[0], *projections)
        linear(attention.linear[1], f"{name}.attention.output.dense")
        norm(attention.layer_norm, f"{name}.attention.output")
        linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{name}.output.dense")
        norm(layer.ffn.layer_norm, f"{name}.output")
    return encoder
