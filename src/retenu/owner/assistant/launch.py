"""Starts the confined server, and keeps its log where the server cannot reach it."""

import contextlib
import os
import socket
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from retenu.home import Home
from retenu.owner.assistant import embedding, read_log
from retenu.owner.assistant.config import Config
from retenu.owner.private_folder import index_folder, private_folder
from retenu.owner.recall.meaning.embedder import Embedder
from retenu.owner.recall.meaning.model import Model
from retenu.owner.web_page.access import address
from retenu.records.history import History
from retenu.sandbox import channel, confine
from retenu.settings import Settings
from retenu.system.errors import Code, Failure
from retenu.system.process import bare_environment


def configure(settings: Settings, tags: Sequence[str] = (), *, sealed: bool = False) -> Config:
    """Lists all that the server may open. Only a folder that exists now can be granted."""
    home = Home.of(settings).prepare()
    read: tuple[Path, ...] = (home.ledger.parent, home.archive)
    model = _model(settings)
    if model and model.folder.is_dir():
        read += (model.folder,)
    elif "EMBEDDING_MODEL" not in settings.given:
        model = None
    write = (index_folder(home),)  # a search first adds the new notes to the index
    confine.refuse_if_exposed([home.vault, home.inbox, private_folder(home)], (*read, *write))
    page = address(settings, settings.page_port)
    return Config(
        home=home, tags=tuple(tags), sealed=sealed, page=page, model=model, read=read, write=write
    )


def _model(settings: Settings) -> Model | None:
    try:
        return Model.of(settings)
    except Failure as failure:
        sys.stderr.write(f"retenu: this server searches by words only: {failure.message}\n")
        return None


def run(config: Config) -> int:
    """Serve on standard input and output until the client leaves. Returns the exit code."""
    # Opening the ledger undoes a write that a crash cut short, which the server may not do.
    with contextlib.suppress(Failure, OSError), History.open(config.home):
        pass
    ours, theirs = socket.socketpair()
    with theirs:
        arguments = [str(os.getpid()), str(theirs.fileno())]
        server = subprocess.Popen(
            [sys.executable, "-X", "utf8", "-m", __package__, *arguments],
            # SQLite sorts large results in a temporary file.
            env=bare_environment() | {"SQLITE_TMPDIR": str(index_folder(config.home))},
            cwd="/",
            pass_fds=[theirs.fileno()],
        )
    try:
        with ours, contextlib.suppress(EOFError, ConnectionError):
            channel.send(ours, channel.CALL, config.model_dump_json())
            _answer_requests(config, ours)
    except BaseException:
        server.kill()
        raise
    finally:
        server.wait()
    return 1 if server.returncode else 0


def _answer_requests(config: Config, server: socket.socket) -> None:
    """Embed texts for the server. Log each call that it reports, and say whether that worked."""
    embedder = Embedder(config.model) if config.model else None
    while True:
        try:
            request = channel.receive(server)
            if request.kind == embedding.EMBED:
                embedding.send_vectors(server, embedder, request.body)
                continue
            read_log.append(config.home, request.body)
        except ValueError:
            raise Failure(Code.CRASHED, "the server sent an invalid request") from None
        except ConnectionError:
            raise
        except OSError as error:
            sys.stderr.write(f"retenu: a call was refused, as it cannot be logged: {error}\n")
            channel.send(server, channel.FAILURE, None)
        else:
            channel.send(server, channel.RESULT, None)
