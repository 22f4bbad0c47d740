"""The functions that run confined. Only `embed` sees any text, and it has no network."""

import functools
import os
from pathlib import Path
from typing import Any

from retenu.owner.recall.meaning.model_files import SOURCE_FILES, Manifest, checksum
from retenu.system import model_hub
from retenu.system.errors import Code, Failure

NICENESS = 10  # a tenth of a busy core. At 19, a new note would wait minutes for its vectors


def download(name: str, folder: str) -> None:
    with model_hub.downloading("EMBEDDING_MODEL", name, Path(folder)):
        from huggingface_hub import hf_hub_download

        for file in SOURCE_FILES:
            hf_hub_download(name, file, local_dir=folder, token=False)


def convert(source: str, target: str) -> None:
    from retenu.owner.recall.meaning.convert import convert

    try:
        convert(Path(source), Path(target))
    except Exception as error:  # `tokenizers` raises plain Exceptions
        if isinstance(error, OSError) and not isinstance(error, FileNotFoundError):
            raise
        message = f"EMBEDDING_MODEL cannot be converted: {type(error).__name__}: {error}"
        raise Failure(Code.BAD_SETTING, message) from error


def embed(folder: str, texts: list[str], low_priority: bool) -> str:
    """The texts' vectors, one after the other, as signed bytes in hexadecimal."""
    if low_priority:
        os.nice(max(0, NICENESS - os.nice(0)))
    import numpy as np

    manifest, tokenizer, encoder = _load(folder)
    vectors = []
    for text in texts:  # one at a time: a batch is no faster on one core, and needs padding
        ids = tokenizer.encode(text.encode(errors="replace").decode()).ids
        states = np.array(encoder.forward_batch([ids]).last_hidden_state)[0]
        vector = states[0] if manifest.uses_first_token else states.mean(axis=0)
        vectors.append(np.rint(vector * 127 / np.abs(vector).max()).astype(np.int8))
    return np.concatenate(vectors).tobytes().hex()


@functools.cache
def _load(folder: str) -> tuple[Manifest, Any, Any]:
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    import ctranslate2  # type: ignore[import-untyped]
    from tokenizers import Tokenizer

    manifest = Manifest.read(Path(folder))
    if checksum(Path(folder)) != manifest.checksum:
        raise Failure(Code.MODEL_FAILED, f"the model in {folder} is damaged")
    tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
    tokenizer.no_padding()
    tokenizer.enable_truncation(manifest.max_tokens)
    return manifest, tokenizer, ctranslate2.Encoder(folder, compute_type="int8", intra_threads=1)
