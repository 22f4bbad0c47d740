"""Opens the ledger, for the filer to write and the owner to read. The reader never does."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from retenu.home import Home
from retenu.records.outcome import Unreadable
from retenu.system import durable
from retenu.system.errors import Code, Failure

FORMAT = 2  # format 1 has the same `outcomes` and `links`, so the owner reads either
HAS_NOTE = "kind IN ('filed', 'revision')"
_FAULTS = {"FULL": Code.DISK_FULL, "PERM": Code.PERMISSION}
_FAULTS |= dict.fromkeys(("IOERR", "BUSY", "CANTOPEN", "READONLY"), Code.IO_ERROR)


@contextlib.contextmanager
def named_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.DatabaseError, Unreadable) as error:
        kind = getattr(error, "sqlite_errorname", "SQLITE_ERROR").split("_")[1]
        if kind in ("CANTOPEN", "READONLY"):  # SQLite does not say why: have the system say it
            if path.exists():
                path.open("r+b").close()
            durable.try_write(path.parent)
        raise Failure(
            _FAULTS.get(kind, Code.LEDGER_DAMAGED), f"{path}: {error}", temporary=True
        ) from None


@contextlib.contextmanager
def open_ledger(home: Home) -> Iterator[sqlite3.Connection | None]:
    """None if nothing was ever filed. A ledger lost beside an archive is never taken for that."""
    with contextlib.ExitStack() as stack:
        stack.enter_context(named_errors(home.ledger))
        had_archive = _holds_anything(home)  # first: the filer makes the ledger before any of it
        version, database = 0, None
        with contextlib.suppress(FileNotFoundError):
            os.stat(home.ledger)
            database = sqlite3.connect(f"{home.ledger.as_uri()}?mode=rw", uri=True, timeout=30)
            stack.callback(database.close)
            (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            raise Failure(Code.NEWER_FORMAT, f"{home.ledger} has format {version}, not {FORMAT}")
        if not version and had_archive:
            message = f"{home.ledger} is missing or empty, but the archive is not"
            raise Failure(Code.LEDGER_DAMAGED, message, temporary=True)
        yield database if version else None


def _holds_anything(home: Home) -> bool:
    with os.scandir(home.archive) as days:
        for day in days:
            if day.name[:4].isdigit() and day.is_dir():
                with os.scandir(day) as folders:
                    if any(folder.is_dir() for folder in folders):
                        return True
    return False
