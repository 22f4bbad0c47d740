"""What an installation has touched, so that undoing it needs no settings file."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from retenu.system import durable

PATH = Path("/etc/retenu/installed.json")


@dataclass(frozen=True)
class Manifest:
    owner: int  # a uid
    home: str
    folders: list[str]  # those in which the sides were given rights
    units: list[str]

    @classmethod
    def read(cls) -> "Manifest | None":
        try:
            return cls(**json.loads(PATH.read_bytes()))
        except FileNotFoundError:
            return None

    def write(self) -> None:
        durable.make_folder(PATH.parent)
        data = json.dumps(asdict(self), indent=1).encode()
        durable.publish(PATH, data, key="manifest", replace=True)
