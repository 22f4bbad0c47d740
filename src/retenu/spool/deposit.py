"""A deposit, and how one entry of the inbox becomes deposits, the same way for both sides."""

import hashlib
import json
import os
import re
import stat
import unicodedata
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from retenu.spool.links import MAX_LIST_BYTES, as_url, links_in, not_a_web_link
from retenu.system import files
from retenu.system.errors import Failure, as_failure
from retenu.system.text import one_line

FORMAT = 1
STANDARD_INPUT = "standard input"  # the name of what was piped to `add`
RECORD = "deposit.json"
RECORD_FOLDER = re.compile(r"([0-9a-f]{12})\.deposit")
_MAX_HASHED_BYTES = 16 << 20
_MAX_RECORD_BYTES = 1 << 20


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
    known_text: str | None = None  # the fingerprint that this source had when last filed
    fault: tuple[str, str] | None = None  # the code and message of an entry we cannot read

    @property
    def is_link(self) -> bool:
        return self.listed or (self.file is None and self.url is not None)

    @property
    def name(self) -> str:
        return one_line(re.sub(r"(?<=://)[^/]*@", "", self.source), 200)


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
    record = RECORD_FOLDER.fullmatch(entry)
    is_folder = stat.S_ISDIR(status.st_mode)
    if is_folder and not record:
        return []
    id = record[1] if is_folder and record else short_id(entry, str(status.st_mtime_ns))
    deposit = Deposit(id, entry, "inbox", moment(status.st_ctime), readable_name(entry))
    try:
        if is_folder:
            deposit = _read_record(path, deposit)
            name = deposit.file and os.path.basename(deposit.file)
            return _read_file(path / name, deposit) if name else [deposit]
        return _read_file(path, replace(deposit, file=entry))
    except files.NotRegular as error:
        failure = Failure("unsupported", str(error))
    except (OSError, Failure) as error:
        marker = path / RECORD if is_folder else path
        if isinstance(error, FileNotFoundError) and not os.path.lexists(marker):
            return []
        failure = as_failure(error)
    return [replace(deposit, fault=(failure.code, failure.message))]


def _read_file(path: Path, deposit: Deposit) -> list[Deposit]:
    dropped = deposit.file == deposit.entry
    with files.open_regular(path) as file:
        size = os.fstat(file.fileno()).st_size
        if size > (_MAX_HASHED_BYTES if dropped else MAX_LIST_BYTES):
            return [deposit]  # too long to read at every scan: its date stands for its bytes
        data = file.read()
    if not deposit.url and (links := links_in(data)):
        one = replace(deposit, listed=True, siblings=len(links) - 1)
        return [_one_link(one, link) for link in links]
    return [replace(deposit, id=short_id(deposit.entry, data)) if dropped else deposit]


def _one_link(listed: Deposit, link: str) -> Deposit:
    url, refusal = as_url(link), not_a_web_link()
    fault = None if url else (refusal.code, refusal.message)
    return replace(listed, id=short_id(listed.entry, link), source=link, url=url, fault=fault)


def _read_record(folder: Path, deposit: Deposit) -> Deposit:
    with files.open_regular(folder / RECORD) as file:
        data = file.read(_MAX_RECORD_BYTES)
    try:
        record = json.loads(data)
        if record["format"] > FORMAT:
            raise Failure("newer-format", f"{RECORD} has format {record['format']}, not {FORMAT}")
        name, url = record["file"], record["url"]
        is_beside = not name or name in os.listdir(folder)
        if not (name or url) or not is_beside or (url and as_url(url) != url):
            raise ValueError("it names neither a file beside it nor a web link")
        return replace(
            deposit,
            door=str(record["door"]),
            at=moment(datetime.fromisoformat(record["at"]).timestamp()),
            source=str(record["source"]),
            file=name and f"{deposit.entry}/{name}",
            url=url,
            why=str(record["why"]),
            tags=tuple(map(str, record["tags"])),
            again=record["again"] is True,
            known_text=record["known_text"] and str(record["known_text"]),
        )
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise Failure("corrupt", f"{RECORD} cannot be read: {error!r}") from None
