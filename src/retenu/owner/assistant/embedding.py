"""Lets the server search by meaning. It asks its parent for vectors, and starts no step itself:
whoever starts a step chooses what that step may open.
"""

import socket
from collections.abc import Sequence

from retenu.owner.recall.meaning.embedder import Embedder
from retenu.sandbox import channel
from retenu.system.errors import Code, Failure

EMBED = b"v"  # the kind of these requests


def ask_for_vectors(parent: socket.socket, texts: Sequence[str]) -> bytes:
    channel.send(parent, EMBED, list(texts))
    reply = channel.receive(parent)
    if reply.kind != channel.RESULT:
        raise Failure(Code.MODEL_FAILED, "the model gave no vectors")
    return bytes.fromhex(reply.body)


def send_vectors(server: socket.socket, embedder: Embedder | None, texts: object) -> None:
    """Raises ValueError for a request that a sound server would not make."""
    if not (embedder and isinstance(texts, list) and all(isinstance(text, str) for text in texts)):
        raise ValueError("an invalid request for vectors")
    try:
        vectors = embedder.embed(texts)
    except (Failure, OSError):
        channel.send(server, channel.FAILURE, None)
    else:
        channel.send(server, channel.RESULT, vectors.hex())
