"""Opens the ledger for the filer and for the owner's commands, and gives its errors a code."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from retenu.home import Home
from retenu.records.outcome import UnreadableOutcome
from retenu.records.schema import FORMAT, stored_format
from retenu.system import durable
from retenu.system.errors import Code, Failure

BUSY_TIMEOUT_SECONDS = 30

# Any other error from SQLite means that the ledger is damaged.
_CODE_BY_SQLITE_ERROR = {
    "FULL": Code.DISK_FULL,
    "PERM": Code.PERMISSION,
    "IOERR": Code.IO_ERROR,
    "BUSY": Code.IO_ERROR,
    "CANTOPEN": Code.IO_ERROR,
    "READONLY": Code.IO_ERROR,
}


@contextlib.contextmanager
def sqlite_errors_as_failures(path: Path) -> Iterator[None]:
    """Turn an error from the database at `path` into a Failure with a code."""
    try:
        yield
    except (sqlite3.DatabaseError, UnreadableOutcome) as error:
        # SQLITE_IOERR_WRITE, for example, gives IOERR.
        name = getattr(error, "sqlite_errorname", "SQLITE_ERROR").split("_")[1]
        if name in ("CANTOPEN", "READONLY"):
            # SQLite hides the cause. Trying to write here raises the system's own error.
            if path.exists():
                path.open("r+b").close()
            durable.try_write(path.parent)
        code = _CODE_BY_SQLITE_ERROR.get(name, Code.LEDGER_DAMAGED)
        raise Failure(code, f"{path}: {error}", temporary=True) from None


@contextlib.contextmanager
def open_ledger(home: Home) -> Iterator[sqlite3.Connection | None]:
    """Yield None if nothing was ever filed. Raise if there is an archive but no ledger."""
    with contextlib.ExitStack() as stack:
        stack.enter_context(sqlite_errors_as_failures(home.ledger))
        # The filer creates the ledger before the first archive folder. Looking in the opposite
        # order means that a first filing in progress is never mistaken for a lost ledger.
        had_archive = _archive_has_folders(home)
        version, database = 0, None
        with contextlib.suppress(FileNotFoundError):
            os.stat(home.ledger)
            uri = f"{home.ledger.as_uri()}?mode=rw"
            database = sqlite3.connect(uri, uri=True, timeout=BUSY_TIMEOUT_SECONDS)
            stack.callback(database.close)
            version = stored_format(database)
        if version > FORMAT:
            raise Failure(Code.NEWER_FORMAT, f"{home.ledger} has format {version}, not {FORMAT}")
        if not version and had_archive:
            message = f"{home.ledger} is missing or empty, but the archive is not"
            raise Failure(Code.LEDGER_DAMAGED, message, temporary=True)
        yield database if version else None


def _archive_has_folders(home: Home) -> bool:
    with os.scandir(home.archive) as days:
        for day in days:
            if day.name[:4].isdigit() and day.is_dir():
                with os.scandir(day) as folders:
                    if any(folder.is_dir() for folder in folders):
                        return True
    return False
