"""Lists what the owner has deposited, and what is still arriving."""

import fcntl
import os
import re
import signal
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

from retenu.spool.deposit import Deposit, read_entry
from retenu.system import files

QUIET_SECONDS = 1.0

_DOWNLOADING = (".part", ".crdownload", ".download", ".partial", ".opdownload", ".aria2")
_NOT_A_DEPOSIT = re.compile(
    r"[.~].* | .*(~|\.(tmp|swp|icloud|filepart|!sync|!qb)|:Zone\.Identifier) | \#.*\#"
    r"| Thumbs\.db | desktop\.ini | Icon\r",
    re.X | re.I | re.S,
)


@dataclass
class Scan:
    deposits: list[Deposit] = field(default_factory=list)  # oldest first
    stamps: dict[str, str] = field(default_factory=dict)  # by entry
    settling: set[str] = field(default_factory=set)  # entries that changed a moment ago
    open: set[str] = field(default_factory=set)  # entries that a program is still writing
    folders: list[str] = field(default_factory=list)  # left alone


class Inbox:
    """Remembers what it has read, so that a rescan costs one `lstat` an entry."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._known: dict[str, tuple[str, list[Deposit]]] = {}

    def scan(self) -> Scan:
        scan, known = Scan(), {}
        with os.scandir(self.folder) as listing:
            entries = {entry.name: entry for entry in listing}
        for name, entry in entries.items():
            if _NOT_A_DEPOSIT.fullmatch(name) or name.lower().endswith(_DOWNLOADING):
                continue
            try:
                status = entry.stat(follow_symlinks=False)
            except FileNotFoundError:
                continue
            stamp = scan.stamps[name] = files.stamp(status)
            known_stamp, deposits = self._known.get(name, ("", []))
            if stamp != known_stamp:
                deposits = read_entry(self.folder, name)
                if entry.is_file(follow_symlinks=False):
                    if _has_writer(entry.path) or any(name + e in entries for e in _DOWNLOADING):
                        scan.open.add(name)
                    elif abs(time.time() - status.st_ctime) < QUIET_SECONDS:
                        scan.settling.add(name)
            if not deposits and entry.is_dir():
                scan.folders.append(name)
            elif name not in scan.open and name not in scan.settling and not _faulty(deposits):
                known[name] = stamp, deposits
            scan.deposits += deposits
        self._known = known
        scan.deposits.sort(key=lambda deposit: (deposit.at, deposit.entry))
        return scan


def _faulty(deposits: list[Deposit]) -> bool:
    """A fault may pass with no change to the entry, unless it lies in one of its links."""
    return any(deposit.fault and not deposit.listed for deposit in deposits)


def _has_writer(path: str) -> bool:
    """Linux refuses a read lease while a file is open for writing. Elsewhere we cannot tell."""
    if sys.platform != "linux":
        return False
    try:
        with files.open_regular(Path(path)) as file:
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # the default, SIGIO, would kill us
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        # Network folders refuse every lease in the same words, so believe it of fresh files only.
        return isinstance(error, BlockingIOError) and _is_fresh(path)
    return False


def _is_fresh(path: str) -> bool:
    try:
        return time.time() - os.lstat(path).st_ctime < 60
    except OSError:
        return False
