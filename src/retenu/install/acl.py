"""Reads and writes POSIX access lists, as Linux keeps them in two extended attributes."""

import errno
import os
import stat
import struct
from collections.abc import Collection, Mapping

READ, WRITE, ENTER = 4, 2, 1

_ACCESS, _DEFAULT = "system.posix_acl_access", "system.posix_acl_default"
_VERSION, _ENTRY = struct.pack("<I", 2), struct.Struct("<HHI")
_NO_ID, _NAMED_USER, _NAMED_GROUP = 0xFFFFFFFF, 2, 8
_USER, _GROUP, _MASK, _OTHERS = ((tag, _NO_ID) for tag in (1, 4, 16, 32))

_Entries = dict[tuple[int, int], int]  # rights, by tag and id


def grant(file: int, rights: Mapping[int, int], *, private: bool, inherited: bool) -> None:
    """Give these users exactly these rights. Others keep theirs, unless it is `private`.

    What is `inherited` goes to all that is made in the folder, whatever the maker's umask.
    """
    is_folder = stat.S_ISDIR(os.fstat(file).st_mode)
    ours = {(_NAMED_USER, uid): r if is_folder else r & ~ENTER for uid, r in rights.items()}
    entries = _access(file)
    if private:
        entries = {_USER: entries[_USER], _GROUP: 0, _OTHERS: 0}
    _write(file, _ACCESS, entries | ours)
    if is_folder and inherited:
        _write(file, _DEFAULT, (_read(file, _DEFAULT) or entries) | ours)
    elif is_folder and private:
        _write(file, _DEFAULT, entries)


def revoke(file: int, users: Collection[int]) -> None:
    ours = {(_NAMED_USER, uid) for uid in users}
    for name in (_ACCESS, _DEFAULT):
        entries = _read(file, name)
        kept = {key: rights for key, rights in entries.items() if key not in ours}
        if entries and name == _DEFAULT and len(kept) == 3:
            os.removexattr(file, name)
        elif kept != entries:
            _write(file, name, kept)


def writers(path: str) -> set[int]:
    """The users whom its access list names and lets write."""
    entries = _read(path, _ACCESS)
    return {id for (tag, id), rights in entries.items() if tag == _NAMED_USER and rights & WRITE}


def is_supported(path: str) -> bool:
    try:
        os.getxattr(path, _ACCESS)
    except OSError as error:
        return error.errno != errno.ENOTSUP
    return True


def _access(file: int) -> _Entries:
    mode = os.fstat(file).st_mode
    return _read(file, _ACCESS) or {_USER: mode >> 6 & 7, _GROUP: mode >> 3 & 7, _OTHERS: mode & 7}


def _read(file: int | str, name: str) -> _Entries:
    """With the mask applied, so that a wider one later gives nobody else anything."""
    data = _attribute(file, name)[len(_VERSION) :]
    entries = {(tag, id): rights for tag, rights, id in _ENTRY.iter_unpack(data)}
    mask = entries.pop(_MASK, 7)
    return {key: r if key in (_USER, _OTHERS) else r & mask for key, r in entries.items()}


def _write(file: int, name: str, entries: _Entries) -> None:
    if any(tag in (_NAMED_USER, _NAMED_GROUP) for tag, _ in entries):
        mask = 0
        for key in entries.keys() - {_USER, _OTHERS}:
            mask |= entries[key]
        entries = entries | {_MASK: mask}
    data = _VERSION + b"".join(_ENTRY.pack(tag, r, id) for (tag, id), r in sorted(entries.items()))
    if data != _attribute(file, name):  # any write makes a deposit look changed
        os.setxattr(file, name, data)


def _attribute(file: int | str, name: str) -> bytes:
    try:
        return os.getxattr(file, name)
    except OSError as error:
        if error.errno not in (errno.ENODATA, errno.ENOTSUP):
            raise
        return b""
