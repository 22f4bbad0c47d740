"""Lists what the owner has deposited, and what is still arriving."""

import functools
import operator
import os
import re
import threading
import time
from collections.abc import Container
from dataclasses import dataclass, field
from pathlib import Path

from retenu.spool.deposit import DEPOSIT_FILE, DEPOSIT_FOLDER, Deposit, read_entry
from retenu.system import untrusted_files
from retenu.system.errors import Code
from retenu.system.leases import Writers, writers_of

QUIET_SECONDS = 1.0
# Network folders say that every file is open, so we believe it only of one that changed lately.
OPEN_SECONDS = 60

_DOWNLOADING = (".part", ".crdownload", ".download", ".partial", ".opdownload", ".aria2")
# What systems, sync tools and file managers keep for themselves. Nobody is told of these.
_SYSTEM_FILE = re.compile(
    r"""\._.* | \.retenu-.* | \.sync_.*\.db.* | \._?sync\.ffs_.* | .*:Zone\.Identifier
      | \.(DS_Store|localized|directory|nomedia|gitkeep|gitignore|keep|hidden|dropbox.*)
      | \.(stfolder|stignore|stversions|sync|git|Trash.*|fseventsd|Spotlight-V100|TemporaryItems)
      | \.(nextcloud|owncloud)sync\.log | \.(goutputstream-|fuse_hidden|nfs[0-9a-f]{8}).*
      | Thumbs\.db | desktop\.ini | Icon\r""",
    re.X | re.I | re.S,
)
# Editors' locks and backups, and copies in progress. An owner may choose such a name too.
_TEMPORARY_FILE = re.compile(
    r"""\.\#.* | \#.*\# | \.~lock\..* | ~\$.*\.(do[ct]|xl[st]|pp[ts]|rtf|od[tps])\w?
      | .*(~ | \.(tmp|swp|icloud|filepart|!sync|!qb)) | \..*\.sw[a-o]""",
    re.X | re.I | re.S,
)
# A name may begin with a dot and still be a document's, such as `.NET in depth.md`.
_DOCUMENT = re.compile(
    r""".+\.(md|markdown|txt|pdf|[mx]?html?|mht|docx?|pptx?|xlsx?|od[tps]|rtf|epub|eml|csv|url|webloc
      |desktop|srt|vtt|png|jpe?g|gif|tiff?|webp|bmp|mp[34]|m4[av]|wav|flac|ogg|opus|mkv|mov|webm)""",
    re.X | re.I | re.S,
)


@dataclass
class Scan:
    deposits: list[Deposit] = field(default_factory=list)  # oldest first
    stamps: dict[str, str] = field(default_factory=dict)  # by entry
    still_changing: set[str] = field(default_factory=set)  # entries that changed a moment ago
    open: set[str] = field(default_factory=set)  # entries that a program is still writing
    skipped: set[str] = field(default_factory=set)  # ids of deposits that were not read
    folders: list[str] = field(default_factory=list)  # left alone
    hidden: list[str] = field(default_factory=list)  # hidden or temporary files, left alone


class Inbox:
    """Remembers what it has read, so that a rescan costs one `lstat` an entry."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._known: dict[str, tuple[str, list[Deposit]]] = {}
        self._scanning = threading.Lock()

    @staticmethod
    @functools.lru_cache(4)
    def shared(folder: Path) -> "Inbox":
        """One for all the lanes of a process, so that each entry is read once."""
        return Inbox(folder)

    def scan(self, skip: Container[str] = ()) -> Scan:
        """A folder made by `add` is not opened if its id is in `skip`."""
        with self._scanning:
            return self._scan(skip)

    def _scan(self, skip: Container[str]) -> Scan:
        scan, known = Scan(), {}
        with os.scandir(self.folder) as listing:
            entries = {entry.name: entry for entry in listing}
        for name, entry in entries.items():
            if (id := folder_id(entry)) and id in skip:
                scan.skipped.add(id)
                if name in self._known:
                    known[name] = self._known[name]
                continue
            known_stamp, deposits = self._known.get(name, ("", []))
            if not known_stamp and _is_left_alone(entry, scan):
                continue
            try:
                status = entry.stat(follow_symlinks=False)
            except FileNotFoundError:
                continue
            stamp = scan.stamps[name] = untrusted_files.stamp(status)
            if id:
                stamp += _deposit_file_stamp(entry)
            if stamp != known_stamp:
                deposits = read_entry(self.folder, name)
                if entry.is_file(follow_symlinks=False):
                    age = abs(time.time() - status.st_ctime)
                    is_placeholder = any(name + suffix in entries for suffix in _DOWNLOADING)
                    if is_placeholder or (age < OPEN_SECONDS and _has_writer(entry.path)):
                        scan.open.add(name)
                    elif age < QUIET_SECONDS:
                        scan.still_changing.add(name)
            if not deposits and entry.is_dir():
                scan.folders.append(name)
            elif (
                name not in scan.open and name not in scan.still_changing and not _faulty(deposits)
            ):
                known[name] = stamp, deposits
            scan.deposits += deposits
        self._known = known
        scan.deposits.sort(key=operator.attrgetter("at", "entry"))
        return scan


def folder_id(entry: os.DirEntry[str]) -> str | None:
    """The id in the name of a folder that `add` made."""
    match = DEPOSIT_FOLDER.fullmatch(entry.name)
    return match[1] if match and entry.is_dir(follow_symlinks=False) else None


def _deposit_file_stamp(folder: os.DirEntry[str]) -> str:
    """An edit in place does not change the stamp of the folder."""
    try:
        return untrusted_files.stamp(os.lstat(f"{folder.path}/{DEPOSIT_FILE}"))
    except OSError:
        return ""


def _is_left_alone(entry: os.DirEntry[str], scan: Scan) -> bool:
    """A file that could be the owner's own is added to `scan.hidden`, for `status` to name."""
    name = entry.name
    if _SYSTEM_FILE.fullmatch(name):
        return True
    is_temporary = _TEMPORARY_FILE.fullmatch(name) or name.lower().endswith(_DOWNLOADING)
    is_hidden = name.startswith(".") and not _DOCUMENT.fullmatch(name)
    if (is_temporary or is_hidden) and not entry.is_dir():
        scan.hidden.append(name)
    return bool(is_temporary or is_hidden)


def _faulty(deposits: list[Deposit]) -> bool:
    """A fault may pass with no change to the entry, unless it lies in its size or in a link."""
    fault = deposits[0].fault if deposits and not deposits[0].listed else None
    return fault is not None and fault[0] != Code.TOO_LARGE


def _has_writer(path: str) -> bool:
    try:
        with untrusted_files.open_regular(Path(path)) as file:
            return writers_of(file) is Writers.SOME
    except OSError:
        return False
