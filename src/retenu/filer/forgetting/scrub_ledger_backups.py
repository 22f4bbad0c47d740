"""Scrubs the files beside the ledger: its backups, and the cache of moved notes."""

import contextlib
import sqlite3
from pathlib import Path

from retenu.home import Home
from retenu.records import schema
from retenu.records.forgetting.rewrite_ledger import erase
from retenu.records.ledger import Ledger
from retenu.records.open_ledger import sqlite_errors_as_failures
from retenu.records.outcome import Outcome
from retenu.system import durable
from retenu.system.copy_tree import copy_file
from retenu.system.errors import Code, Failure

_DAMAGED = "damaged ledgers"  # in a folder under `forgotten/`


def scrub(home: Home, tombstones: list[Outcome], forgotten: Path) -> None:
    folder = home.ledger.parent
    for backup in folder.glob("before-*.sqlite"):
        if not _erase_in_backup(home, backup, tombstones):
            _move_out(backup, forgotten / _DAMAGED)
    for journal in folder.glob("before-*.sqlite-journal"):
        if journal.stat().st_size:  # SQLite did not use it, so it is damaged too
            _move_out(journal, forgotten / _DAMAGED)
        journal.unlink(missing_ok=True)
    # The scratch files are ledgers that an interrupted rebuild left.
    for pattern in ("notes.cache*", ".retenu-rebuild.tmp*", ".retenu-old.tmp"):
        for path in folder.glob(pattern):
            durable.discard(path)
    durable.sync_folder(folder)


def put_back(home: Home, forgotten: Path) -> None:
    """File by file: `copy_tree` would flush `state/`, which the step may not open."""
    for path in (forgotten / _DAMAGED).glob("before-*"):
        copy_file(path, home.ledger.with_name(path.name))


def _erase_in_backup(home: Home, path: Path, tombstones: list[Outcome]) -> bool:
    """False if it is too damaged for that, as the ledger that a rebuild replaces may be."""
    try:
        with sqlite_errors_as_failures(path), contextlib.closing(sqlite3.connect(path)) as database:
            backup = Ledger(database)
            if backup.corruption() or not 0 < schema.stored_format(database) <= schema.FORMAT:
                return False
            backup.migrate(home.archive)
            erase(backup, home.archive, tombstones)
    except Failure as failure:
        if failure.code != Code.LEDGER_DAMAGED:
            raise
        return False
    return True


def _move_out(path: Path, folder: Path) -> None:
    durable.make_folder(folder)
    copy_file(path, folder / path.name)
    path.unlink()
