"""Feeds any number of redos to the queue, a few at a time, since each is a copy of its original."""

import contextlib
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from retenu.home import Home
from retenu.owner.private_folder import private_folder
from retenu.owner.recall.scope import Scope
from retenu.owner.redo.deposit import deposit_redo
from retenu.owner.status import Item, State, status
from retenu.records.history import History
from retenu.records.outcome import Outcome
from retenu.records.redo_files import damaged, redo_files
from retenu.spool.deposit import short_id
from retenu.spool.inbox import Inbox
from retenu.spool.retry_dismiss_requests import RequestKind, write_requests
from retenu.system.errors import Failure

# The most that redos may take up in the inbox, failed ones included. One always fits.
MAX_QUEUED, MAX_QUEUED_BYTES = 200, 256 << 20


class Handed(NamedTuple):
    note: Outcome
    failure: Failure | None = None  # why it could not be handed over


def notes_tagged(home: Home, tags: Sequence[str]) -> list[str]:
    """The ids of the notes that have all of these tags, newest first."""
    scope = Scope(tags=tuple(tags))
    with History.open(home) as history:
        outcomes = history.since(0)
    return [each.id for each in reversed(outcomes) if each.has_own_note and scope.allows(each)]


class Batch:
    """`name` tells this choice of notes from others, so that a repeat carries on."""

    def __init__(self, home: Home, note_ids: Sequence[str], name: str) -> None:
        self._home, self._inbox = home, Inbox(home.inbox)
        self._note_ids = set(note_ids)
        self._log = private_folder(home) / f"redo-{short_id(name)}"
        handed = set(self._log.read_text().split()) if self._log.exists() else set()
        self.to_hand_over = deque(id for id in dict.fromkeys(note_ids) if id not in handed)
        self.total = len(self._note_ids)
        self.handed_earlier = self.total - len(self.to_hand_over)
        self._sizes: dict[str, int] = {}  # by note id
        self._queue: dict[str, Item] = {}  # by note id

    @property
    def in_progress(self) -> list[Item]:
        return [item for item in self._queue.values() if item.state is State.QUEUED]

    @property
    def failed(self) -> list[Item]:
        return [item for item in self._queue.values() if item.state is not State.QUEUED]

    @property
    def done(self) -> int:
        """How many have left the queue, or could not enter it."""
        return self.total - len(self._queue.keys() | set(self.to_hand_over))

    def top_up(self) -> Iterator[Handed]:
        """Hand over as many notes as there is room for."""
        self.refresh()
        queued = set(self._queue)
        while self.to_hand_over:
            with History.open(self._home) as history:
                note = history.get(self.to_hand_over[0])
            handed = None
            if note and note.has_own_note:  # or else it was forgotten since it was chosen
                try:
                    if not self._hand_over(note, queued):
                        break
                    handed = Handed(note)
                except Failure as failure:
                    handed = Handed(note, failure)
            with self._log.open("a") as log:  # a line that is lost only repeats a redo
                log.write(self.to_hand_over.popleft() + "\n")
            if handed:
                yield handed
        if not self.to_hand_over:
            self._log.unlink(missing_ok=True)
        self.refresh()

    def refresh(self) -> None:
        items = status(self._home, self._inbox).items
        self._queue = {
            item.redoes: item
            for item in items
            if item.redoes and item.redoes in self._note_ids and not item.dismissed
        }

    def _hand_over(self, note: Outcome, queued: set[str]) -> bool:
        """Return False if there is no room for it yet."""
        if item := self._queue.get(note.id):
            if item.state is not State.QUEUED:
                write_requests(self._home.requests, RequestKind.RETRY, [item.id])
            return True
        files = redo_files(self._home.archive, note)
        try:
            self._sizes[note.id] = files.size()
        except FileNotFoundError as error:
            raise damaged(error.filename) from None
        size = sum(self._size(id) for id in (*queued, note.id))
        if queued and (len(queued) >= MAX_QUEUED or size > MAX_QUEUED_BYTES):
            return False
        deposit_redo(self._home, note, files)
        queued.add(note.id)
        return True

    def _size(self, note_id: str) -> int:
        """Of a redo that an earlier command may have queued."""
        if note_id not in self._sizes:
            self._sizes[note_id] = 0
            with contextlib.suppress(FileNotFoundError):
                folder = self._home.inbox / f"{self._queue[note_id].id}.deposit"
                self._sizes[note_id] = sum(path.stat().st_size for path in folder.iterdir())
        return self._sizes[note_id]
