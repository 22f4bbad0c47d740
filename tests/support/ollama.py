"""A real Ollama server on a free loopback port, from what tests/parts/ollama.sh installed."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx

from retenu.system.process import die_with_parent

PART = Path(__file__).resolve().parents[2] / ".parts/ollama"
PROGRAM = PART / "env/bin/ollama"
MODEL = "smol"


@contextmanager
def ollama_server() -> Iterator[str]:
    """Yields the server's address."""
    if not PROGRAM.exists():
        raise FileNotFoundError(f"{PROGRAM} is absent: run tests/parts/ollama.sh")
    with socket.create_server(("127.0.0.1", 0)) as free:
        url = f"http://127.0.0.1:{free.getsockname()[1]}"
    with tempfile.TemporaryDirectory() as home, open(PART / "server.log", "wb") as log:
        server = subprocess.Popen(
            [PROGRAM, "serve"],
            env=_environment(url, home),
            stdout=log,
            stderr=log,
            start_new_session=True,
            preexec_fn=partial(die_with_parent, os.getpid(), signal.SIGTERM),
        )
        try:
            _wait_for(server, url)
            yield url
        finally:
            if server.poll() is None:
                os.killpg(server.pid, signal.SIGKILL)  # the group holds the model's runner too
            server.wait()


def _environment(url: str, home: str) -> dict[str, str]:
    return {
        "PATH": os.defpath,
        "HOME": home,
        "OLLAMA_HOST": url,
        "OLLAMA_MODELS": str(PART / "models"),
        "OLLAMA_NO_CLOUD": "1",
    }


def _wait_for(server: subprocess.Popen[bytes], url: str) -> None:
    deadline = time.monotonic() + 60
    while server.poll() is None and time.monotonic() < deadline:
        try:
            httpx.get(f"{url}/api/version", trust_env=False).raise_for_status()
        except httpx.HTTPError:
            time.sleep(0.1)
        else:
            return
    raise RuntimeError(f"Ollama did not start: see {PART / 'server.log'}")


if __name__ == "__main__":  # runs one `ollama` command against a server of its own
    with ollama_server() as address, tempfile.TemporaryDirectory() as scratch:
        subprocess.run([PROGRAM, *sys.argv[1:]], env=_environment(address, scratch), check=True)
