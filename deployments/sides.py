"""The code that a worker needs of its side.

Each side is imported inside its function, so that a worker never loads the other side's code.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from prefect import Flow

from retenu.doctor.ask_worker import Check
from retenu.home import Home
from retenu.sandbox.forkserver import ForkServer
from retenu.settings import Settings
from retenu.spool.drain.lane import Lane


@dataclass(frozen=True)
class Side:
    step_server: ForkServer  # starts the confined steps
    flow: Flow[..., Any]
    make_lane: Callable[..., Lane]  # takes a deployment's parameters
    run_checks: Callable[[Settings], Iterable[Check]]
    watched_folders: list[Path]


def _reader(home: Home) -> Side:
    from retenu.flows.reader import lane, reader
    from retenu.reader import doctor, sandbox_rights

    folders = [home.exchange, home.requests, home.inbox, home.failures("reader")]
    return Side(sandbox_rights.server(), reader, lane, doctor.run_checks, folders)


def _filer(home: Home) -> Side:
    from retenu.filer import doctor, sandbox_rights
    from retenu.flows.filer import filer, lane

    folders = [home.exchange, home.requests, home.changes]
    return Side(sandbox_rights.server(), filer, lane, doctor.run_checks, folders)


LOAD_SIDE: dict[str, Callable[[Home], Side]] = {"reader": _reader, "filer": _filer}
