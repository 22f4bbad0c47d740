"""What a source reader is given."""

from dataclasses import dataclass
from typing import BinaryIO


@dataclass(frozen=True)
class Raw:
    """The bytes of a source, as an open file with no path: readers run confined."""

    file: BinaryIO
    name: str = ""
    url: str | None = None
    content_type: str | None = None

    def read(self, size: int = -1) -> bytes:
        """The first `size` bytes, or all of them."""
        self.file.seek(0)
        return self.file.read(size)
