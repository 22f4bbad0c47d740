"""A tiny BERT that knows three subjects in two languages. It is converted and run for real."""

import json

import numpy as np
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

SUBJECTS = [
    ["bees", "honey", "hive", "abeilles", "miel", "ruche"],
    ["bread", "dough", "oven", "pain", "farine", "levain"],
    ["stars", "comet", "telescope", "étoiles", "ciel", "lunette"],
]
SIZE, POSITIONS = 16, 128


def write_model(folder):
    """Its one layer does nothing, so a text's vector counts its words of each subject."""
    words = ["[UNK]", "[CLS]", *(word for subject in SUBJECTS for word in subject)]
    axes = np.eye(SIZE)[::2] - np.eye(SIZE)[1::2]  # their mean is 0, which a layer norm keeps
    vectors = [np.zeros(SIZE), axes[0]]
    vectors += [axes[1 + number] for number, subject in enumerate(SUBJECTS) for _ in subject]
    tokenizer = Tokenizer(models.WordLevel({word: id for id, word in enumerate(words)}, "[UNK]"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing("[CLS] $A", None, [("[CLS]", 1)])
    config = {
        "model_type": "bert",
        "hidden_act": "gelu",
        "hidden_size": SIZE,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
        "max_position_embeddings": POSITIONS,
        "layer_norm_eps": 1e-5,
    }
    (folder / "1_Pooling").mkdir(parents=True)
    (folder / "1_Pooling/config.json").write_text("{}")
    (folder / "config.json").write_text(json.dumps(config))
    tokenizer.save(str(folder / "tokenizer.json"))
    _write_safetensors(folder / "model.safetensors", _weights(np.array(vectors)))
    return folder


def _weights(word_vectors):
    weights = {
        "embeddings.word_embeddings.weight": word_vectors,
        "embeddings.position_embeddings.weight": np.zeros((POSITIONS, SIZE)),
        "embeddings.token_type_embeddings.weight": np.zeros((1, SIZE)),
    }
    layer = "encoder.layer.0"
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        weights[f"{name}.LayerNorm.weight"] = np.ones(SIZE)
        weights[f"{name}.LayerNorm.bias"] = np.zeros(SIZE)
    attention = [f"attention.self.{part}" for part in ("query", "key", "value")]
    for name in (*attention, "attention.output.dense", "intermediate.dense", "output.dense"):
        weights[f"{layer}.{name}.weight"] = np.zeros((SIZE, SIZE))
        weights[f"{layer}.{name}.bias"] = np.zeros(SIZE)
    return weights


def _write_safetensors(path, weights):
    index, data = {}, b""
    for name, array in weights.items():
        start, data = len(data), data + array.astype("<f4").tobytes()
        index[name] = {"dtype": "F32", "shape": array.shape, "data_offsets": [start, len(data)]}
    header = json.dumps(index).encode()
    path.write_bytes(len(header).to_bytes(8, "little") + header + data)
