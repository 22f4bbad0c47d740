"""What the reader can really do, for `retenu doctor`."""

import shutil
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from retenu.reader import steps
from retenu.reader.extras import install_command, tesseract_advice
from retenu.spool import rights
from retenu.spool.checkup import Check
from retenu.spool.home import Home
from retenu.spool.settings import Settings
from retenu.system import canaries, gate


def checks(settings: Settings) -> Iterator[Check]:
    home = Home.of(settings)
    yield rights.groups("reader")
    yield rights.can_read("reader", home.inbox, "the inbox")
    yield rights.can_read("reader", home.requests, "the requests")
    yield rights.can_write("reader", home.exchange, "the exchange")
    yield rights.can_write("reader", home.failures("reader"), "its records")
    yield rights.confinement("reader", settings, _leaks(settings, home))
    yield _tool("scans", shutil.which("tesseract"), "Tesseract", tesseract_advice())
    yield _tool("video links", find_spec("yt_dlp"), "yt-dlp", install_command("video"))
    yield _tool("speech", find_spec("faster_whisper"), "faster-whisper", install_command("speech"))
    yield Check("summaries", True, _model(settings))


def _leaks(settings: Settings, home: Home) -> Iterator[str]:
    private = [Path.home(), home.root, home.vault, home.archive, home.ledger, home.inbox]
    private += [home.root / "filer.toml", home.root / "reader.toml", home.state("owner")]
    private += [home.state(name) / "password" for name in ("server", "reader-server")]
    for step in (steps.fetch(settings, False), steps.parse(settings, False)):
        yield from canaries.leaks(steps.server(), step, private, [home.exchange, home.vault])
    yield from canaries.leaks(steps.server(), steps.ask_model(settings), private, [home.exchange])


def _tool(purpose: str, found: object, name: str, install: str) -> Check:
    absent = f"optional, and {name} is not installed: {install}"
    return Check(purpose, True, f"{name} is installed" if found else absent)


def _model(settings: Settings) -> str:
    if not settings.llm_provider:
        return "excerpts: no model is set"
    host, port = gate.endpoint(steps.model_url(settings))
    model = f"{settings.llm_provider}/{settings.llm_model} at {host}:{port}"
    try:
        gate.anywhere(host, port).close()
    except OSError as error:
        return f"{model}, which does not answer now: {error}"
    return model
