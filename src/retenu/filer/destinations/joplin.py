"""Files notes in a Joplin notebook.

Tags, attachments and the kept copy are sent before the note, so the owner never sees half a note.
"""

import itertools
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from retenu.filer.destinations import (
    Filed,
    NoteChange,
    NoteUpdate,
    Section,
    Updated,
    joplin_forgetting,
)
from retenu.filer.destinations.appending import missing_part
from retenu.filer.destinations.joplin_api import Api, Item
from retenu.filer.destinations.joplin_kept_items import (
    SourceItems,
    joplin_id,
    note_id_of,
    note_markdown,
    note_sha256,
)
from retenu.filer.destinations.joplin_update_kept_items import KeptItems
from retenu.filer.destinations.note_folder import folder_names
from retenu.filer.note.compose import Note
from retenu.filer.note.file_names import folded
from retenu.filer.note.locator_links import NoteLinks, link
from retenu.records.outcome import Outcome
from retenu.settings import Settings
from retenu.system.errors import Code, Failure
from retenu.system.text import one_line
from retenu.text.escape import escape_markdown
from retenu.text.folder_pattern import SOURCES

_NOTE_LINK = "joplin://x-callback-url/openNote?id="
_READ_FIELDS = "title,body,deleted_time"


class Joplin:
    def __init__(self, api: Api, notebook: str, pattern: tuple[str, ...] = ()) -> None:
        self._pattern = pattern
        self.api, self.notebook = api, notebook

    def check(self) -> None:
        self.api.get("folders", "id")  # any call that needs the token

    def file(self, note: Note, resumed: bool) -> Filed:
        outcome, sources = note.outcome, SourceItems(note)
        id, body = joplin_id(outcome, "note"), _body(note, sources)
        if not (resumed and self.api.get(f"notes/{id}", "id")):
            top = self._notebook_id(outcome, self.notebook)
            sources.send(self.api, self._notebook_id(outcome, SOURCES, top))
            self._create_note(note, id, body, top)
        return _filed(outcome, id, body, sources.hashes())

    def look_up(self, outcome: Outcome) -> tuple[str | None, NoteChange]:
        id = note_id_of(outcome)
        found = self.api.get(f"notes/{id}", "title,body,parent_id,source,deleted_time")
        if not found or found["deleted_time"]:
            return None, NoteChange.DELETED
        if note_sha256(found["title"], found["body"]) != outcome.note_sha256:
            return _NOTE_LINK + id, NoteChange.EDITED
        if found["source"] != _source_field(found["parent_id"]):
            return _NOTE_LINK + id, NoteChange.MOVED
        return _NOTE_LINK + id, NoteChange.UNCHANGED

    def changed_sources(self, outcome: Outcome) -> Iterator[tuple[str, NoteChange]]:
        """An attachment is only looked for, since its hash would take a download."""
        for item, sha256 in outcome.written.items():
            if item == f"notes/{note_id_of(outcome)}":
                continue
            is_note = item.startswith("notes/")
            found = self.api.get(item, "title,body,deleted_time" if is_note else "id")
            if not found or found.get("deleted_time"):
                yield f"Joplin's {item}", NoteChange.DELETED
            elif is_note and note_sha256(found["title"], found["body"]) != sha256:
                yield f"Joplin's {item}", NoteChange.EDITED

    def update(
        self, note: Note, previous: Outcome, section: Section, *, bring_back: bool = False
    ) -> Updated:
        outcome, id = note.outcome, note_id_of(previous)
        kept = KeptItems(self.api, note, previous)
        found = self.api.get(f"notes/{id}", _READ_FIELDS)
        if (not found or found["deleted_time"]) and not bring_back:
            markdown = note_markdown(outcome.title, _body(note, kept.choose(is_note_edited=False)))
            return Updated(NoteUpdate.GONE, Filed(_NOTE_LINK + id, markdown, previous.written))
        if not found:
            sources = kept.write(lambda: self._sources_notebook(outcome), is_note_edited=False)
            body = _body(note, sources)
            self._create_note(note, id, body, self._notebook_id(outcome, self.notebook))
            return Updated(NoteUpdate.REPLACED, _filed(outcome, id, body, kept.hashes(sources)))
        new = note_sha256(outcome.title, _body(note, kept.choose(is_note_edited=False)))
        is_edited = note_sha256(found["title"], found["body"]) not in (previous.note_sha256, new)
        sources = kept.write(lambda: self._sources_notebook(outcome), is_note_edited=is_edited)
        self._retag(outcome, previous, id)
        body, text = _body(note, sources), section.markdown(_links(note, sources))
        place = {}
        if found["deleted_time"]:
            place = {"deleted_time": 0, "parent_id": self._notebook_id(outcome, self.notebook)}
        # A save between this read and the write is lost, so nothing slow may come between them.
        found = self.api.get(f"notes/{id}", _READ_FIELDS) or found
        unedited = (previous.note_sha256, note_sha256(outcome.title, body))
        if note_sha256(found["title"], found["body"]) in unedited:
            how, fields = NoteUpdate.REPLACED, {"title": outcome.title, "body": body}
        else:
            content = found["body"].encode(errors="replace")
            addition = missing_part(content, text, section.key).decode() if text else ""
            how, fields = NoteUpdate.APPENDED, {"body": found["body"] + addition}
        if changed := {key: x for key, x in fields.items() if x != found[key]} | place:
            self.api.put(f"notes/{id}", changed)
        return Updated(how, _filed(outcome, id, body, kept.hashes(sources)))

    def take_out(self, outcome: Outcome, folder: Path) -> None:
        joplin_forgetting.take_out(self.api, outcome, folder)

    def put_back(self, outcome: Outcome, folder: Path) -> Outcome:
        joplin_forgetting.put_back(
            self.api,
            outcome,
            folder,
            lambda tags, id: self._tag(outcome, tags, id),
            lambda: self._notebook_id(outcome, self.notebook),
        )
        return outcome

    def _create_note(self, note: Note, id: str, body: str, notebook: str) -> None:
        self._tag(note.outcome, note.outcome.tags, id)
        for name in folder_names(self._pattern, note):
            notebook = self._notebook_id(note.outcome, name, notebook)
        self.api.create("notes", _note_item(note, id, body, notebook))

    def _sources_notebook(self, outcome: Outcome) -> str:
        return self._notebook_id(outcome, SOURCES, self._notebook_id(outcome, self.notebook))

    def _retag(self, outcome: Outcome, previous: Outcome, note_id: str) -> None:
        """Only the difference, so that what the owner did to the tags in Joplin stays."""
        before, after = set(map(folded, previous.tags)), set(map(folded, outcome.tags))
        self._tag(outcome, [tag for tag in outcome.tags if folded(tag) not in before], note_id)
        if dropped := before - after:
            for tag in list(self.api.list_all(f"notes/{note_id}/tags", "id,title")):
                if folded(tag["title"]) in dropped:
                    self.api.delete(f"tags/{tag['id']}/notes/{note_id}")

    def _tag(self, outcome: Outcome, tags: list[str], note_id: str) -> None:
        """Tag a note that does not exist yet. Joplin allows that, but then detects no repeats."""
        if not tags:
            return
        existing = {
            folded(tag["title"]): tag["id"] for tag in self.api.list_all("tags", "id,title")
        }
        applied = {tag["id"] for tag in self.api.list_all(f"notes/{note_id}/tags", "id")}
        for key, title in {folded(title): title for title in tags}.items():
            id = existing.get(key) or joplin_id(outcome, f"tag {key}")
            if key not in existing:
                self.api.create("tags", {"id": id, "title": title})
            if id not in applied:
                self.api.post(f"tags/{id}/notes", {"id": note_id})

    def _notebook_id(self, outcome: Outcome, title: str, parent: str = "") -> str:
        """Find or create the notebook. Of several with its name, prefer top-level, then oldest."""
        notebooks = self.api.list_all("folders", "id,title,parent_id,created_time")
        named = [each for each in notebooks if folded(each["title"]) == folded(title)]
        named = [each for each in named if not parent or each["parent_id"] == parent]
        if named:
            first = min(named, key=lambda each: (bool(each["parent_id"]), each["created_time"]))
            return str(first["id"])
        # An earlier attempt's notebook may have been renamed or trashed, and its id is then taken.
        ids = (joplin_id(outcome, f"notebook {number}") for number in itertools.count())
        id = next(id for id in ids if not self.api.get(f"folders/{id}", "id"))
        self.api.create("folders", {"id": id, "title": title, "parent_id": parent})
        return id


def _note_item(note: Note, id: str, body: str, notebook_id: str) -> Item:
    return {
        "id": id,
        "parent_id": notebook_id,
        "title": note.outcome.title,
        "body": body,
        "author": one_line(note.card.document.author or ""),
        "source_url": one_line(note.outcome.url or note.saved_from or ""),
        "source": _source_field(notebook_id),
        "user_created_time": int(datetime.fromisoformat(note.outcome.at).timestamp() * 1000),
    }


def _source_field(notebook_id: str) -> str:
    """The value of a note's `source` field. It records the notebook, to reveal a later move."""
    return f"retenu {notebook_id}"


def _filed(outcome: Outcome, id: str, body: str, sources: dict[str, str]) -> Filed:
    written = sources | {f"notes/{id}": note_sha256(outcome.title, body)}
    return Filed(_NOTE_LINK + id, note_markdown(outcome.title, body), written)


def _links(note: Note, sources: SourceItems) -> NoteLinks:
    return sources.links(_link_to_note(note.outcome.earlier_note or ""))


def _body(note: Note, sources: SourceItems) -> str:
    document = note.card.document
    body = note.body(_links(note, sources))
    byline = " · ".join(str(part) for part in (document.author, document.published) if part)
    return f"{escape_markdown(byline)}\n\n{body}" if byline else body


def _link_to_note(location: str) -> str:
    """A Markdown link if that note is in Joplin, or else its location as plain text."""
    if not location.startswith(_NOTE_LINK):
        return escape_markdown(location)
    id = location.removeprefix(_NOTE_LINK)
    return link(id[:12], f":/{id}")


def connect(settings: Settings) -> Joplin:
    if not settings.joplin_token:  # the settings changed after this filing began
        raise Failure(
            Code.DESTINATION_REFUSED,
            "its note belongs in Joplin, but JOPLIN_TOKEN is no longer set",
        )
    return Joplin(
        Api(settings.joplin_url, settings.joplin_token),
        settings.joplin_notebook,
        settings.note_folder,
    )
