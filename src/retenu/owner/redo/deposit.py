"""Hands the reader one note's original, as a deposit that names the note."""

import json
import os
import time

from retenu.home import Home
from retenu.records.history import History
from retenu.records.outcome import Outcome
from retenu.records.redo_files import RedoFiles, damaged
from retenu.spool import spent_redos
from retenu.spool.deposit import DEPOSIT_FILE, FORMAT, moment
from retenu.spool.door_names import DoorName
from retenu.system import durable, untrusted_files
from retenu.system.errors import Code, Failure


def deposit_redo(home: Home, note: Outcome, files: RedoFiles) -> str:
    """Return the deposit's id. It holds none of the owner's words: the filer has those."""
    home.check_inbox()
    id = os.urandom(6).hex()
    record = {
        "format": FORMAT,
        "door": DoorName.REDO,
        "at": moment(time.time()),
        "source": note.source,
        "file": files.original,
        "url": note.url,
        "why": "",
        "tags": [],
        "again": False,
        "known_text": None,
        "redo": files.redo._asdict(),
    }
    with durable.discarded_on_error(spent_redos.being_written(home, note.id, id)) as folder:
        folder.mkdir()
        for name, sha256 in files.hashes.items():
            try:
                file = untrusted_files.open_regular(files.folder / name)
            except (FileNotFoundError, untrusted_files.NotRegular):
                raise damaged(files.folder / name) from None
            with file:
                if durable.write(folder / name, file) != sha256:
                    raise damaged(files.folder / name)
        durable.write(folder / DEPOSIT_FILE, json.dumps(record, indent=1).encode())
        durable.sync_folder(folder)
        os.rename(folder, home.inbox / f"{id}.deposit")
    durable.sync_folder(home.inbox)
    if not is_note(home, note.id):
        spent_redos.discard(home, id)
        raise Failure(Code.UNKNOWN_ID, "it was forgotten meanwhile")
    return id


def is_note(home: Home, id: str) -> bool:
    with History.open(home) as history:
        outcome = history.get(id)
    return bool(outcome and outcome.has_own_note)
