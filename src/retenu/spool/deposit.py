"""A deposit, and how an entry of the inbox is read as deposits. Both sides use this."""

import hashlib
import json
import os
import re
import stat
import unicodedata
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from retenu.spool.door_names import DoorName
from retenu.spool.links.lists import Links, read_enough, read_links
from retenu.spool.links.recognise_url import as_url, not_a_web_link, without_password
from retenu.spool.links.remarks import join_reasons
from retenu.system import untrusted_files
from retenu.system.errors import Code, Failure, as_failure
from retenu.system.text import one_line

FORMAT = 2
PLAIN_FORMAT = 1  # only a redo needs format 2, so that an older version holds nothing else
STANDARD_INPUT = "standard input"  # the name of what was piped to `add`
DEPOSIT_FILE = "deposit.json"
DEPOSIT_FOLDER = re.compile(r"([0-9a-f]{12})\.deposit")
_MAX_HASHED_BYTES = 16 << 20
MAX_RECORD_BYTES = 1 << 20
_MAX_REPEATED_LETTERS = 32 << 20


class Redo(NamedTuple):
    """What makes a deposit a redo. Its files are copies from its note's archive folder."""

    note: str  # the note's id
    file_name: str  # the name that the original had when it was deposited


@dataclass(frozen=True)
class Deposit:
    id: str
    entry: str  # its name in the inbox
    door: str
    at: str  # ISO 8601, with the offset
    source: str  # the link as typed, or the file's name
    file: str | None = None  # under the inbox
    url: str | None = None  # with a file: where that page was saved from
    listed: bool = False  # one link of a file of links, which `file` then names
    siblings: int = 0  # how many other links that file has
    why: str = ""
    tags: tuple[str, ...] = ()
    again: bool = False
    highlight: str = ""  # what the owner had selected in the source
    is_passage: bool = False  # its file is that selection alone, and `url` names the source
    known_fingerprint: str | None = None  # the fingerprint that this source had when last filed
    fault: tuple[Code, str] | None = None  # the code and message of an entry we cannot read
    redo: Redo | None = None

    @property
    def is_link(self) -> bool:
        return self.listed or (self.file is None and self.url is not None)

    @property
    def name(self) -> str:
        return one_line(without_password(self.source), 200)


def short_id(*parts: str | bytes) -> str:
    return hashlib.sha256(b"\0".join(map(os.fsencode, parts))).hexdigest()[:12]


def moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).astimezone().isoformat(timespec="microseconds")


def readable_name(name: str) -> str:
    """A file's name as text, even if an old system wrote it in another encoding."""
    data = os.fsencode(name)
    try:
        return unicodedata.normalize("NFC", data.decode())
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def read_entry(inbox: Path, entry: str, found_as: str | None = None) -> list[Deposit]:
    """The deposits in one entry: none if it is gone or is a folder of the owner's."""
    path = inbox / (found_as or entry)
    try:
        status = path.lstat()
    except FileNotFoundError:
        return []
    folder_name = DEPOSIT_FOLDER.fullmatch(entry)
    is_folder = stat.S_ISDIR(status.st_mode)
    if is_folder and not folder_name:
        return []
    id = folder_name[1] if is_folder and folder_name else short_id(entry, str(status.st_mtime_ns))
    deposit = Deposit(id, entry, DoorName.INBOX, moment(status.st_ctime), readable_name(entry))
    try:
        if is_folder:
            deposit = _read_deposit_file(path, deposit)
            name = deposit.file and os.path.basename(deposit.file)
            return _read_file(path / name, deposit) if name and not deposit.redo else [deposit]
        return _read_file(path, replace(deposit, file=entry))
    except untrusted_files.NotRegular as error:
        failure = Failure(Code.UNSUPPORTED, str(error))
    except (OSError, Failure) as error:
        marker = path / DEPOSIT_FILE if is_folder else path
        if isinstance(error, FileNotFoundError) and not os.path.lexists(marker):
            return []
        failure = as_failure(error)
    return [replace(deposit, fault=(failure.code, failure.message))]


def _read_file(path: Path, deposit: Deposit) -> list[Deposit]:
    dropped = deposit.file == deposit.entry
    with untrusted_files.open_regular(path) as file:
        size = os.fstat(file.fileno()).st_size
        # A file that is too long to read at every scan keeps the id that its date gives it.
        is_hashed = dropped and size <= _MAX_HASHED_BYTES
        data = file.read(size) if is_hashed else read_enough(file)
    if is_hashed:
        deposit = replace(deposit, id=short_id(deposit.entry, data))
    if deposit.url:
        return [deposit]
    try:
        return _listed(deposit, read_links(data)) or [deposit]
    except Failure as failure:
        return [replace(deposit, fault=(failure.code, failure.message))]


def _listed(whole: Deposit, found: Links) -> list[Deposit]:
    """One deposit for each link. The words beside it join those given for the whole file."""
    given = len(whole.why) + sum(len(tag) + 1 for tag in whole.tags)
    if given * len(found.links) > _MAX_REPEATED_LETTERS:
        raise Failure(Code.TOO_LARGE, "its reason and tags are too long for so many links")
    shared = vars(whole) | {"listed": True, "siblings": len(found.links) - 1}
    refusal = not_a_web_link()
    deposits = []
    for link in found.links:
        url = as_url(link.typed)
        own = {"id": short_id(whole.entry, link.typed), "source": link.typed, "url": url}
        fields: dict[str, Any] = shared | own
        if link.why or link.tags:
            fields |= {"why": join_reasons([whole.why, link.why]), "tags": whole.tags + link.tags}
        if not url:
            fields["fault"] = (refusal.code, refusal.message)
        deposits.append(Deposit(**fields))
    # The scan skips a folder whose id is held, so that id must not be one link's among several.
    is_folder_of_several = whole.file != whole.entry and len(deposits) > 1
    if deposits and not found.is_strict and not is_folder_of_several:
        # Version 1 took this file for one text. Records and requests may still name that id.
        deposits[0] = replace(deposits[0], id=whole.id)
    return deposits


def _read_deposit_file(folder: Path, deposit: Deposit) -> Deposit:
    with untrusted_files.open_regular(folder / DEPOSIT_FILE) as file:
        data = file.read(MAX_RECORD_BYTES)
    try:
        record = json.loads(data)
        if record["format"] > FORMAT:
            raise Failure(
                Code.NEWER_FORMAT, f"{DEPOSIT_FILE} has format {record['format']}, not {FORMAT}"
            )
        name, url = record["file"], record["url"]
        if not all(isinstance(value, str | None) for value in (name, url)):
            raise TypeError("its file and its url must be text")
        is_beside = not name or name in os.listdir(folder)
        if not (name or url) or not is_beside or (url and as_url(url) != url):
            raise ValueError("it names neither a file beside it nor a web link")
        return replace(
            deposit,
            door=str(record["door"]),
            at=moment(datetime.fromisoformat(record["at"]).timestamp()),
            source=str(record["source"]),
            file=f"{deposit.entry}/{name}" if name else None,
            url=url,
            why=str(record["why"]),
            tags=tuple(map(str, record["tags"])),
            again=record["again"] is True,
            highlight=str(record.get("highlight", "")),
            is_passage=record.get("is_passage") is True,
            known_fingerprint=str(record["known_text"]) if record["known_text"] else None,
            redo=_redo_in(record),
        )
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise Failure(Code.CORRUPT, f"{DEPOSIT_FILE} cannot be read: {error!r}") from None


def _redo_in(record: dict[str, Any]) -> Redo | None:
    if record["format"] == PLAIN_FORMAT or not record.get("redo"):
        return None
    if not record["file"]:
        raise ValueError("a redo must have a file")
    return Redo(str(record["redo"]["note"]), str(record["redo"]["file_name"]))
