"""The reader's checks for `retenu doctor`: its rights, its confinement, its tools and its model."""

import shutil
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from retenu.doctor import checks
from retenu.doctor.ask_worker import Check
from retenu.home import Home
from retenu.reader import sandbox_rights
from retenu.sandbox import network_gate, self_test
from retenu.settings import Settings
from retenu.system.extras import install_command, tesseract_advice


def run_checks(settings: Settings) -> Iterator[Check]:
    home = Home.of(settings)
    yield checks.groups("reader")
    yield checks.can_read("reader", home.inbox, "the inbox")
    yield checks.can_read("reader", home.requests, "the requests")
    yield checks.can_write("reader", home.exchange, "the exchange")
    yield checks.can_write("reader", home.failures("reader"), "its records")
    yield checks.confinement("reader", settings, _leaks(settings, home))
    yield _optional_tool("scans", shutil.which("tesseract"), "Tesseract", tesseract_advice())
    yield _optional_tool("video links", find_spec("yt_dlp"), "yt-dlp", install_command("video"))
    yield _optional_tool(
        "speech", find_spec("faster_whisper"), "faster-whisper", install_command("speech")
    )
    yield Check("summaries", True, _describe_model(settings))


def _leaks(settings: Settings, home: Home) -> Iterator[str]:
    private = [Path.home(), home.root, home.vault, home.archive, home.ledger, home.inbox]
    private += [home.changes, home.forgotten]
    private += [home.root / "filer.toml", home.root / "reader.toml", home.state("owner")]
    private += [home.state(name) / "password" for name in ("server", "reader-server")]
    for step in (sandbox_rights.fetch(settings, False), sandbox_rights.parse(settings, False)):
        yield from self_test.leaks(
            sandbox_rights.server(), step, private, [home.exchange, home.vault]
        )
    yield from self_test.leaks(
        sandbox_rights.server(), sandbox_rights.ask_model(settings), private, [home.exchange]
    )


def _optional_tool(purpose: str, found: object, name: str, install: str) -> Check:
    absent = f"optional, and {name} is not installed: {install}"
    return Check(purpose, True, f"{name} is installed" if found else absent)


def _describe_model(settings: Settings) -> str:
    if not settings.llm_provider:
        return "excerpts: no model is set"
    host, port = network_gate.endpoint(sandbox_rights.model_url(settings))
    model = f"{settings.llm_provider}/{settings.llm_model} at {host}:{port}"
    try:
        network_gate.anywhere(host, port).close()
    except OSError as error:
        return f"{model}, which does not answer now: {error}"
    return model
