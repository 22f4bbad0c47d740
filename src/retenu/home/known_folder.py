"""Tells a folder that was in use from a stand-in, such as the mount point of an absent disk.

Nothing is written in the folder itself, where a sync tool could drop a marker or spread it. A
record in the home keeps the folder's inode number and the mount point of its disk.
"""

import contextlib
import hashlib
import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from retenu.system import durable, untrusted_files
from retenu.system.errors import Code, Failure
from retenu.system.text import one_line


@dataclass(frozen=True)
class FolderRecord:
    inodes: list[int]  # of every folder accepted at this path, so that an earlier one may return
    mount_point: str | None  # none if the folder is on the home's own disk
    witness: str  # the inode and times of a file beside the record; copying the home changes them


class KnownFolder:
    """One of a home's folders. `name` is what `retenu accept` calls it."""

    code = Code.FOLDER_ABSENT

    def __init__(self, name: str, path: Path, root: Path, records: Path) -> None:
        self.name, self.path, self.root = name, path, root
        # One record for each path, so a changed setting starts afresh and a moved home does not.
        place = path.relative_to(root) if path.is_relative_to(root) else path
        key = hashlib.sha256(os.fsencode(place)).hexdigest()[:12]
        self._record_file = records / f"{name}-{key}.json"
        self._witness_file = records / f"{name}.witness"

    def check(self) -> None:
        """Raise if the folder is missing or is a stand-in. Otherwise remember it as it is now."""
        try:
            inode = os.stat(self.path).st_ino
        except (FileNotFoundError, NotADirectoryError) as error:
            raise self._absent(f"is missing: {error}") from None
        record, mount_point = self._read_record(), self._mount_point()
        is_known = (
            record is not None
            and inode in record.inodes
            and bool(mount_point) == bool(record.mount_point)
        )
        # In a copied or restored home every number has changed, and the record proves nothing.
        trusted = record if record and not self._was_copied(record) else None
        if is_known and trusted:
            return
        if not is_known and (reason := self._stand_in_reason(trusted, mount_point)):
            raise self._absent(f"{self.path} is not the folder that was in use: {reason}")
        with contextlib.suppress(OSError):  # a side's own account may only read the record
            self._remember(trusted)

    def accept(self) -> None:
        """Use the folder that is there now, or a new one."""
        if not self.path.is_dir():
            durable.make_folder(self.path)
        record = self._read_record()
        self._remember(record if record and not self._was_copied(record) else None)

    def may_be_made(self) -> bool:
        """Whether a missing folder is simply yet to be made, and not one that has gone away."""
        record = self._read_record()
        if record is None:
            return not self.was_used()
        # Some backups leave out empty folders.
        is_restored = self._was_copied(record) and self.path.parent == self.root
        return is_restored and not self.was_used()

    def was_used(self) -> bool:
        """Whether the rest of the home shows that lasting files were put in this folder."""
        return False

    def shows_use(self) -> bool:
        """Whether those files, or some of them, are in the folder that is there now."""
        return not self._is_empty()

    def is_suspect_when_replaced(self) -> bool:
        """Whether a folder with a new inode number is a stand-in, and not a restored copy."""
        return self._is_outside_home() and self._is_empty()

    def has_records(self) -> bool:
        """Whether any folder was ever remembered under this name, at whatever path."""
        return self._witness_file.exists()

    def _stand_in_reason(self, record: FolderRecord | None, mount_point: str | None) -> str | None:
        if record and record.mount_point and _is_beneath(mount_point, record.mount_point):
            return f"no disk is mounted at {one_line(record.mount_point)}"
        if self.was_used() and not self.shows_use():
            return "it holds nothing of what was filed there"
        # On FAT and network disks, inode numbers change at each mount.
        can_trust_inodes = not mount_point
        if record and can_trust_inodes and self.is_suspect_when_replaced():
            return "another folder has taken its place"
        return None

    def _is_outside_home(self) -> bool:
        return not self.path.resolve().is_relative_to(self.root.resolve())

    def _is_empty(self) -> bool:
        """Sync tools and file managers leave hidden files anywhere, so only our own count."""
        names = [name for name in os.listdir(self.path) if not durable.is_scratch(name)]
        return all(name.startswith(".") and not name.startswith(".retenu-") for name in names)

    def _mount_point(self) -> str | None:
        if os.stat(self.path).st_dev == os.stat(self.root).st_dev:
            return None
        path = self.path.resolve()
        return str(next(each for each in (path, *path.parents) if os.path.ismount(each)))

    def _was_copied(self, record: FolderRecord) -> bool:
        try:
            return untrusted_files.stamp(self._witness_file.stat()) != record.witness
        except FileNotFoundError:
            return True

    def _read_record(self) -> FolderRecord | None:
        """A record that is lost or damaged is made again, as in a home that never had one."""
        try:
            with untrusted_files.open_regular(self._record_file) as file:
                fields = json.load(file)
            mount_point = fields["mount_point"] and str(fields["mount_point"])
            return FolderRecord(list(fields["inodes"]), mount_point, fields["witness"])
        except (OSError, ValueError, TypeError, KeyError):
            return None

    def _remember(self, before: FolderRecord | None) -> None:
        with contextlib.suppress(FileExistsError):
            durable.write(self._witness_file, b"")
        mount_point = self._mount_point()
        earlier = before.inodes if before and before.mount_point == mount_point else []
        inodes = sorted({*earlier, os.stat(self.path).st_ino})
        record = FolderRecord(inodes, mount_point, untrusted_files.stamp(self._witness_file.stat()))
        content, key = json.dumps(asdict(record)).encode(), os.urandom(6).hex()
        durable.publish(self._record_file, content, key=key, replace=True)
        with untrusted_files.open_regular(self._record_file) as file:
            os.fchmod(file.fileno(), 0o644)  # for the sides' accounts, whatever the owner's umask

    def _absent(self, what: str) -> Failure:
        advice = f"Bring it back, or start a new one there with `retenu accept {self.name}`"
        return Failure(self.code, f"the {self.name} {what}. {advice}", temporary=True)


def _is_beneath(mount_point: str | None, earlier: str) -> bool:
    """Whether a folder now lies on the disk that the one at `earlier` used to cover."""
    return mount_point is None or Path(mount_point) in Path(earlier).parents
