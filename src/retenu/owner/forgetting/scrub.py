"""Takes the words of forgotten deposits out of the owner's indexes and logs.

The filer may not open these, so the owner's own processes do it when they see the ledger change.
"""

import contextlib
import os
import re
import sys
import threading
import time
from pathlib import Path

from retenu.home import Home
from retenu.owner.private_folder import private_folder
from retenu.records.history import History
from retenu.settings import SIDES
from retenu.system import durable, untrusted_files
from retenu.system.errors import Failure, as_failure

_POLL_SECONDS = 1
_RETRY_SECONDS = 60
# In a log, a deposit's name follows its id.
_LABEL = re.compile(rb"\b([0-9a-f]{12}) ([^\n]*)")


def scrub(home: Home) -> None:
    """Does nothing unless a deposit was forgotten or restored since the last call."""
    # It holds the version that was scrubbed, then a line for each tombstone of that time.
    marker = home.state("owner") / "scrubbed"
    scrubbed = marker.read_text("latin-1").split("\n") if marker.exists() else ["0"]
    with History.open(home) as history:
        version = history.forgetting_version()
        if str(version) == scrubbed[0]:
            return
        forgotten = {f"{x.id} {x.forgotten_at}": x for x in history.forgotten()}
    # These are slow to import, and seldom needed.
    from retenu.owner.assistant.read_log import blank_queries
    from retenu.owner.forgetting.forgotten_words import ForgottenWords
    from retenu.owner.recall import drop_forgotten

    ids = {each.id for each in forgotten.values()}
    new = [forgotten[line] for line in forgotten.keys() - scrubbed]
    blank_queries(home, ids, ForgottenWords(home, new).may_be_in)
    drop_forgotten(home, ids)
    for log in _logs(home):
        _blank_names(log, ids | {each.deposit for each in forgotten.values()})
    private_folder(home)
    content = "\n".join([str(version), *forgotten]).encode()
    durable.publish(marker, content, key=os.urandom(6).hex(), replace=True)


def scrub_in_background(home: Home) -> None:
    threading.Thread(target=_follow_ledger, args=(home,), daemon=True).start()


def _follow_ledger(home: Home) -> None:
    from retenu.owner.recall import recent

    seen, last_version = "", 0
    while True:
        try:
            if (stamp := _settled_stamp(home.ledger)) and stamp != seen:
                scrub(home)
                with History.open(home) as history:
                    version = history.forgetting_version()
                if version != last_version:
                    recent(home, limit=1)  # fills the emptied index, so that no search waits
                seen, last_version = stamp, version
        except (Failure, OSError) as error:
            print(f"retenu: cannot scrub the indexes: {as_failure(error)}", file=sys.stderr)
            time.sleep(_RETRY_SECONDS)
        time.sleep(_POLL_SECONDS)


def _settled_stamp(path: Path) -> str | None:
    """None if the file is missing, or so fresh that a second write could leave the same stamp."""
    with contextlib.suppress(FileNotFoundError):
        status = path.stat()
        if abs(time.time() - status.st_ctime) > _POLL_SECONDS:
            return untrusted_files.stamp(status)
    return None


def _logs(home: Home) -> list[Path]:
    logs = list(home.state("logs").glob("*"))
    for side in SIDES:
        logs += [*home.state(side).glob("runs/*"), *home.state(side).glob("*.untold")]
    return logs


def _blank_names(log: Path, ids: set[str]) -> None:
    """Overwrite in place, since a process may be appending to the file."""
    with contextlib.suppress(FileNotFoundError, untrusted_files.NotRegular):
        with untrusted_files.open_regular(log) as file:
            content, inode = file.read(), os.fstat(file.fileno())
        names = [
            match.span(2)
            for match in _LABEL.finditer(content)
            if match[2].strip() and any(word.decode() in ids for word in _ids_in(match[0]))
        ]
        if not names:
            return
        # A side may have put a link here meanwhile, to have the owner overwrite another file.
        with open(os.open(log, os.O_WRONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "wb") as out:
            if os.path.samestat(inode, os.fstat(out.fileno())) and inode.st_nlink == 1:
                for start, end in names:
                    os.pwrite(out.fileno(), b" " * (end - start), start)
                os.fsync(out.fileno())


def _ids_in(line: bytes) -> list[bytes]:
    return re.findall(rb"\b[0-9a-f]{12}\b", line)
