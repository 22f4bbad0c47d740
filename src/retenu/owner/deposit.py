"""Makes a deposit: a folder with its record, which appears in the inbox whole or not at all."""

import contextlib
import json
import os
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import BinaryIO

from retenu.home import Home
from retenu.records.history import History
from retenu.spool.deposit import (
    DEPOSIT_FILE,
    MAX_RECORD_BYTES,
    PLAIN_FORMAT,
    Deposit,
    moment,
    read_entry,
    readable_name,
)
from retenu.spool.door_names import DoorName
from retenu.spool.links.link_or_path import link_or_path
from retenu.spool.links.lists import Link
from retenu.spool.links.recognise_url import as_url, not_a_web_link
from retenu.spool.links.remarks import join_reasons
from retenu.spool.size_limit import within_limit
from retenu.system import durable
from retenu.system.errors import Code, Failure, as_failure
from retenu.text.url_key import link_key


@dataclass(frozen=True)
class Door:
    """Makes deposits for one way in, giving each the owner's reason and tags."""

    home: Home
    name: DoorName
    why: str = ""
    tags: tuple[str, ...] = ()
    again: bool = False
    highlight: str = ""
    is_passage: bool = False
    id: str | None = None  # for a door that makes one deposit, whose id is known beforehand

    def link_or_file(self, source: str) -> list[Deposit]:
        """Deposit what the owner typed: a link, or a file's path."""
        target = link_or_path(source)
        if isinstance(target, Link):
            return self.link(target)
        with target.open("rb") as file:
            return self.file(file, target.name)

    def link(self, link: Link) -> list[Deposit]:
        url = as_url(link.typed)
        if not url:
            raise not_a_web_link()
        door = replace(self, why=join_reasons([self.why, link.why]), tags=self.tags + link.tags)
        return door._deposit(link.typed, url)

    def file(self, content: bytes | BinaryIO, name: str, url: str | None = None) -> list[Deposit]:
        """`url` is where a saved page came from: it is the source, and is never fetched."""
        name = readable_name(name)
        content = content if isinstance(content, bytes) else within_limit(content)
        return self._deposit(url or name, url, _stored_name(name), content)

    def passage(self, text: str, name: str, url: str) -> list[Deposit]:
        """It becomes a highlight if the page at `url` is filed and has it, and otherwise a note."""
        door = replace(self, highlight=text, is_passage=True)
        return door.file(text.encode(errors="replace"), name, url)

    def _deposit(
        self, source: str, url: str | None, name: str | None = None, content: bytes | BinaryIO = b""
    ) -> list[Deposit]:
        self.home.check_inbox()
        inbox, id = self.home.inbox, self.id or os.urandom(6).hex()
        entry = f"{id}.deposit"
        with durable.discarded_on_error(durable.scratch(inbox, os.urandom(6).hex())) as folder:
            _make_folder(folder)
            sha256 = durable.write(folder / name, content) if name else None
            record = {
                "format": PLAIN_FORMAT,
                "door": self.name,
                "at": moment(time.time()),
                "source": source,
                "file": name,
                "url": url,
                "why": self.why,
                "tags": self.tags,
                "again": self.again,
                "highlight": self.highlight,
                "is_passage": self.is_passage,
                "known_text": self._known_fingerprint(sha256, url),
            }
            durable.write(folder / DEPOSIT_FILE, _encoded(record))
            durable.sync_folder(folder)
            # Read it before the rename: afterwards the filer may archive it at any moment.
            deposits = read_entry(inbox, entry, found_as=folder.name)
            _refuse_if_too_large(deposits)
            os.rename(folder, inbox / entry)
        try:
            durable.sync_folder(inbox)
        except OSError as error:  # it cannot be undone: the reader may already have started
            message = "it is in the inbox and may yet be filed, but the disk did not confirm it"
            raise Failure(as_failure(error).code, f"{message}: {error}") from None
        return deposits

    def _known_fingerprint(self, sha256: str | None, url: str | None) -> str | None:
        """The fingerprint that this source had when last filed, so the reader can skip work."""
        # Errors can be ignored: the filer finds duplicates anyway, and reports a damaged ledger.
        with contextlib.suppress(Failure, OSError), History.open(self.home) as history:
            return history.known_fingerprint(sha256, url and link_key(url))
        return None


def _encoded(record: Mapping[str, object]) -> bytes:
    data = json.dumps(record, indent=1).encode()
    if len(data) > MAX_RECORD_BYTES:
        raise Failure(Code.TOO_LARGE, "its link, reason and tags are over 1 MB")
    return data


def _refuse_if_too_large(deposits: list[Deposit]) -> None:
    for deposit in deposits:
        if deposit.fault and deposit.fault[0] == Code.TOO_LARGE:
            raise Failure(*deposit.fault)


def _make_folder(folder: os.PathLike[str]) -> None:
    try:
        os.mkdir(folder)
    except OSError as error:  # report the inbox's path, not the temporary folder's
        raise OSError(error.errno, error.strerror, os.path.dirname(folder)) from None


def _stored_name(name: str) -> str:
    """A file name that is legal, short enough, and different from that of the record."""
    stem, suffix = os.path.splitext(name.replace("/", " ").replace("\0", ""))
    stem = stem.encode(errors="replace")[:200].decode(errors="ignore").strip(". ") or "file"
    stored = stem + (suffix if len(suffix) <= 10 else "")
    return f"_{stored}" if stored.lower() == DEPOSIT_FILE else stored
