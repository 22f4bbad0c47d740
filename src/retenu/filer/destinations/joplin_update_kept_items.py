"""Brings the copy and attachments of a note in Joplin up to date."""

import hashlib
import itertools
import re
from collections.abc import Callable

from retenu.filer.destinations.joplin_api import Api
from retenu.filer.destinations.joplin_kept_items import (
    SourceItems,
    joplin_id,
    note_id_of,
    note_sha256,
)
from retenu.filer.note.compose import Note
from retenu.records.outcome import TEXT_FILE, Outcome

_ANCHOR = re.compile(r'<a id="at-(\d+)')


def kept_items(outcome: Outcome) -> dict[str, str]:
    """The hash of each item that was written beside the note. The copy in use comes last."""
    if outcome.written:
        note = f"notes/{note_id_of(outcome)}"
        return {item: sha256 for item, sha256 in outcome.written.items() if item != note}
    # Format 1 attached the text, and perhaps the original.
    hashes = {"text": outcome.files.get(TEXT_FILE), "original": outcome.source_sha256}
    return {f"resources/{joplin_id(outcome, role)}": x for role, x in hashes.items() if x}


class KeptItems:
    def __init__(self, api: Api, note: Note, previous: Outcome) -> None:
        self._api, self._note, self._before = api, note, kept_items(previous)
        text_sha256 = hashlib.sha256(note.card.document.text.encode()).hexdigest()
        self._is_same_text = previous.files.get(previous.current_file(TEXT_FILE)) == text_sha256

    def choose(self, *, is_note_edited: bool) -> SourceItems:
        """The present copy, or a new one if replacing it would undo an edit or break a link."""
        copies = [x.removeprefix("notes/") for x in self._before if x.startswith("notes/")]
        fresh = (joplin_id(self._note.outcome, f"copy {n}") for n in itertools.count(len(copies)))
        ids = itertools.chain(copies[-1:], fresh)
        return next(filter(None, (self._if_usable(id, is_note_edited) for id in ids)))

    def write(self, notebook_id: Callable[[], str], *, is_note_edited: bool) -> SourceItems:
        while True:
            items = self.choose(is_note_edited=is_note_edited)
            items.send_attachments(self._api, unless_there=True)
            copy = f"notes/{items.copy['id']}"
            found = self._api.get(copy, "title,body")
            if not found:
                self._api.create("notes", items.copy | {"parent_id": notebook_id()})
                return items
            sha256 = note_sha256(found["title"], found["body"])
            if items.hashes()[copy] in (sha256, self._before.get(copy)):
                return items
            if sha256 == self._before.get(copy):
                self._api.put(copy, items.copy)
                return items

    def hashes(self, items: SourceItems) -> dict[str, str]:
        """Earlier items stay listed, since they go when the note goes."""
        current = items.hashes()
        earlier = (x for x in self._before if x not in current and self._api.get(x, "id"))
        return {item: self._before[item] for item in earlier} | current

    def _if_usable(self, id: str, is_note_edited: bool) -> SourceItems | None:
        found = self._api.get(f"notes/{id}", "title,body,deleted_time")
        # Earlier anchors stay, since an edited note or one of the owner's may link to them.
        cited = map(int, _ANCHOR.findall(found["body"])) if found and self._is_same_text else ()
        items = SourceItems(self._note, id, self._attachment_id, cited)
        if not found:
            return items
        now, before = note_sha256(found["title"], found["body"]), self._before.get(f"notes/{id}")
        may_replace = now == before and (self._is_same_text or not is_note_edited)
        is_usable = may_replace or items.hashes()[f"notes/{id}"] in (now, before)
        return items if is_usable and not found["deleted_time"] else None

    def _attachment_id(self, role: str, sha256: str) -> str:
        """An attachment is never changed: other bytes get another id."""
        same = [item for item, known in self._before.items() if known == sha256]
        if same and same[-1].startswith("resources/"):
            return same[-1].removeprefix("resources/")
        return joplin_id(self._note.outcome, f"{role} {sha256}")
