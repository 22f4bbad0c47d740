"""Messages between a step and its parent: a kind, a length, JSON, and at most one descriptor."""

import json
import socket
import struct
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

_HEADER = struct.Struct("!cI")
_MAX_BYTES = 200 << 20

CALL, RESULT, FAILURE, CONNECT, CONNECTED, OS_ERROR = b"c", b"r", b"f", b"n", b"k", b"e"


class Message(NamedTuple):
    kind: bytes
    body: Any
    descriptors: list[int]


def send(
    channel: socket.socket, kind: bytes, body: object, descriptors: Sequence[int] = ()
) -> None:
    data = json.dumps(body).encode()
    header = _HEADER.pack(kind, len(data))
    if descriptors:
        socket.send_fds(channel, [header], descriptors)
    else:
        channel.sendall(header)
    channel.sendall(data)


def receive(
    channel: socket.socket, *, descriptors: int = 0, wait: Callable[[], None] = lambda: None
) -> Message:
    """Raises EOFError if the peer is gone, and ValueError if its message is malformed."""

    def read_exactly(size: int, data: bytes = b"") -> bytearray:
        buffer = bytearray(data)
        while len(buffer) < size:
            wait()
            chunk = channel.recv(min(size - len(buffer), 1 << 20))
            if not chunk:
                raise EOFError
            buffer += chunk
        return buffer

    start, received = socket.recv_fds(channel, 1, descriptors)[:2] if descriptors else (b"", [])
    kind, size = _HEADER.unpack(read_exactly(_HEADER.size, start))
    if size > _MAX_BYTES:
        raise ValueError(f"a message of {size} bytes")
    try:
        return Message(kind, json.loads(read_exactly(size)), received)
    except RecursionError:
        raise ValueError("a message nested too deep") from None
