"""All that the filer's steps may use. Anything that is not named here is refused."""

from dataclasses import replace

from retenu.home import Home
from retenu.sandbox import network_gate
from retenu.sandbox.forkserver import ForkServer
from retenu.sandbox.step import Step, warm
from retenu.settings import KEYS, Settings
from retenu.system.errors import Failure

_MODULE = "retenu.filer.steps"
_SECONDS = 1800


def server() -> ForkServer:
    return warm(_MODULE)


def step(settings: Settings, function: str = "work") -> Step:
    home = Home.of(settings)
    return Step(
        f"{_MODULE}:{function}",
        _SECONDS,
        Failure("io-error", "filing took more than 30 minutes", temporary=True),
        network_gate.only(settings.joplin_url) if settings.joplin_token else network_gate.closed,
        write=(home.vault, home.archive, home.ledger.parent),
        remove=(home.inbox, home.exchange),
    )


def upkeep(settings: Settings, function: str) -> Step:
    """Even to read the ledger, SQLite may have to undo a write that a crash cut short."""
    home = Home.of(settings)
    return replace(
        step(settings, function),
        seconds=24 * 3600,
        overtime=Failure("io-error", "going through the archive took more than a day"),
        read=(home.vault, home.archive, home.inbox, home.exchange),
        write=(home.ledger.parent,),
        remove=(),
    )


def settings_for_step(settings: Settings) -> dict[str, object]:
    given = {k: v for k, v in settings.given.items() if KEYS[k].side == "filer" or k == "INBOX"}
    return {"root": str(settings.root), "given": given}
