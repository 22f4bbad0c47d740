"""Reads and writes POSIX access lists, as Linux keeps them in two extended attributes."""

import errno
import os
import stat
import struct
from collections.abc import Collection, Mapping

READ, WRITE, ENTER = 4, 2, 1

_ALL_RIGHTS = READ | WRITE | ENTER

_ACCESS = "system.posix_acl_access"  # the rights on the file itself
_DEFAULT = "system.posix_acl_default"  # the rights that new files in a folder inherit

# An attribute is a version number followed by entries, each with a tag, rights and a uid or gid.
_VERSION = struct.pack("<I", 2)
_ENTRY = struct.Struct("<HHI")

# The tags of entries that have an id.
_NAMED_USER = 0x02
_NAMED_GROUP = 0x08

# The tag and id of the entries that occur only once.
_NO_ID = 0xFFFFFFFF
_USER = (0x01, _NO_ID)
_GROUP = (0x04, _NO_ID)
_MASK = (0x10, _NO_ID)
_OTHERS = (0x20, _NO_ID)

_Entries = dict[tuple[int, int], int]  # rights, by tag and id


def grant(file: int, rights: Mapping[int, int], *, private: bool, inherited: bool) -> None:
    """Give these users exactly these rights. Other accounts keep theirs, unless `private`.

    With `inherited`, files created in the folder get the same rights, whatever the umask.
    """
    is_folder = stat.S_ISDIR(os.fstat(file).st_mode)
    # On a file, the bit that lets one enter a folder would make it executable.
    allowed = _ALL_RIGHTS if is_folder else READ | WRITE
    ours = {(_NAMED_USER, uid): bits & allowed for uid, bits in rights.items()}
    entries = _read_access_list(file)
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
        names_nobody = kept.keys() == {_USER, _GROUP, _OTHERS}
        if name == _DEFAULT and names_nobody:
            os.removexattr(file, name)
        elif kept != entries:
            _write(file, name, kept)


def writers(path: str) -> set[int]:
    """The uids that the file's access list names and allows to write."""
    entries = _read(path, _ACCESS)
    return {id for (tag, id), rights in entries.items() if tag == _NAMED_USER and rights & WRITE}


def is_supported(path: str) -> bool:
    try:
        os.getxattr(path, _ACCESS)
    except OSError as error:
        return error.errno != errno.ENOTSUP
    return True


def _read_access_list(file: int) -> _Entries:
    """The file's access list, or the equivalent of its mode if it has none."""
    mode = os.fstat(file).st_mode
    return _read(file, _ACCESS) or {_USER: mode >> 6 & 7, _GROUP: mode >> 3 & 7, _OTHERS: mode & 7}


def _read(file: int | str, name: str) -> _Entries:
    """The entries with the mask applied, so that widening the mask later adds no right."""
    data = _read_attribute(file, name)[len(_VERSION) :]
    entries = {(tag, id): rights for tag, rights, id in _ENTRY.iter_unpack(data)}
    mask = entries.pop(_MASK, _ALL_RIGHTS)
    return {key: bits if key in (_USER, _OTHERS) else bits & mask for key, bits in entries.items()}


def _write(file: int, name: str, entries: _Entries) -> None:
    if any(tag in (_NAMED_USER, _NAMED_GROUP) for tag, _ in entries):
        mask = 0
        for key in entries.keys() - {_USER, _OTHERS}:
            mask |= entries[key]
        entries = entries | {_MASK: mask}
    data = _VERSION + b"".join(
        _ENTRY.pack(tag, bits, id) for (tag, id), bits in sorted(entries.items())
    )
    # A write updates the file's ctime, which would make a deposit look modified.
    if data != _read_attribute(file, name):
        os.setxattr(file, name, data)


def _read_attribute(file: int | str, name: str) -> bytes:
    try:
        return os.getxattr(file, name)
    except OSError as error:
        if error.errno not in (errno.ENODATA, errno.ENOTSUP):
            raise
        return b""
