"""All that the filer's steps may use. Anything that is not named here is refused."""

import os
from dataclasses import replace
from typing import TypedDict

from retenu.home import Home
from retenu.sandbox import network_gate
from retenu.sandbox.forkserver import ForkServer
from retenu.sandbox.step import Step, fork_server
from retenu.settings import KEYS, Settings
from retenu.system.errors import Code, Failure

_MODULE = "retenu.filer.confined_steps"
_SECONDS = 1800


def server() -> ForkServer:
    return fork_server(_MODULE)


def step(settings: Settings) -> Step:
    home, template = Home.of(settings), settings.note_template
    return Step(
        _SECONDS,
        Failure(Code.IO_ERROR, "filing took more than 30 minutes", temporary=True),
        network_gate.only(settings.joplin_url) if settings.joplin_token else network_gate.closed,
        # Only a file: if the setting named a folder, all of it would be opened to the step.
        read=(home.changes, template) if template and os.path.isfile(template) else (home.changes,),
        # The requests, to call off the synthesis that a repeat or a forgotten note would get.
        write=(home.vault, home.archive, home.forgotten, home.ledger.parent, home.requests),
        remove=(home.inbox, home.exchange),
    )


def verify_step(settings: Settings) -> Step:
    """For `verify`. It may write the ledger, since SQLite may have to undo an interrupted write."""
    home = Home.of(settings)
    return replace(
        step(settings),
        seconds=24 * 3600,
        overtime=Failure(Code.IO_ERROR, "going through the archive took more than a day"),
        read=(home.vault, home.archive, home.inbox, home.exchange),
        write=(home.ledger.parent,),
        remove=(),
    )


class StepSettings(TypedDict):
    root: str
    given: dict[str, str]


def settings_for_step(settings: Settings) -> StepSettings:
    """The filer's own settings only, so that the reader's secret never reaches the step."""
    given = {
        key: value
        for key, value in settings.given.items()
        if KEYS[key].side == "filer" or key == "INBOX"
    }
    return {"root": str(settings.root), "given": given}
