"""The server's process. It confines itself before it reads a word from the client."""

import signal
import socket
import sys
from functools import partial

from retenu.owner.assistant.config import Config
from retenu.owner.assistant.embedding import ask_for_vectors
from retenu.owner.recall.meaning.similarity import Meaning
from retenu.sandbox import channel, confine
from retenu.system.process import die_with_parent


def main() -> None:
    die_with_parent(int(sys.argv[1]), signal.SIGKILL)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    parent = socket.socket(fileno=int(sys.argv[2]))
    config = Config.model_validate_json(channel.receive(parent).body)
    confine.confine(list(map(str, config.read)), list(map(str, config.write)), (), links=False)

    # Imported only now: a library may start a thread, which would stay unconfined.
    from retenu.owner.assistant.read_log import Call
    from retenu.owner.assistant.server import serve

    def log(call: Call) -> bool:
        channel.send(parent, channel.CALL, call.model_dump())
        return channel.receive(parent).kind == channel.RESULT

    embed = partial(ask_for_vectors, parent)
    serve(config, log, Meaning(config.model, embed, is_asked_for=True) if config.model else None)


if __name__ == "__main__":
    main()
