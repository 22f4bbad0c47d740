"""The files of an embedding model, as the hub gives them and once converted."""

import json
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path

POOLING_FILE = "1_Pooling/config.json"
SOURCE_FILES = ("config.json", POOLING_FILE, "tokenizer.json", "model.safetensors")
MANIFEST_FILE = "retenu-model.json"


@dataclass(frozen=True)
class Manifest:
    """What the conversion says of a model. It is written last."""

    checksum: int  # also tells which model made an index
    dimensions: int
    max_tokens: int
    uses_first_token: bool  # as a text's vector; otherwise the mean of all tokens

    def write(self, folder: Path) -> None:
        (folder / MANIFEST_FILE).write_text(json.dumps(asdict(self)))

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        return cls(**json.loads((folder / MANIFEST_FILE).read_bytes()))


def checksum(folder: Path) -> int:
    """Damaged weights would load without an error, and give wrong vectors."""
    crc = 0
    for name in ("model.bin", "tokenizer.json"):
        with (folder / name).open("rb") as file:
            while block := file.read(1 << 20):
                crc = zlib.crc32(block, crc)
    return crc
