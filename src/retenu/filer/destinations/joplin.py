"""Files notes in a Joplin notebook.

Tags and attachments are sent first and the note last, so the owner never sees half a note.
"""

import hashlib
import itertools
from datetime import datetime
from pathlib import Path

from retenu.filer.destinations import Filed, NoteChange
from retenu.filer.destinations.joplin_api import Api, Item, Upload
from retenu.filer.note.compose import Note
from retenu.filer.note.file_names import folded, legal_name
from retenu.filer.note.locator_links import NoteLinks, find_targets, link
from retenu.records.outcome import TEXT_FILE, Outcome
from retenu.settings import Settings
from retenu.system import untrusted_files
from retenu.system.errors import Code, Failure
from retenu.system.text import one_line
from retenu.text.escape import escape_markdown

_NOTE_LINK = "joplin://x-callback-url/openNote?id="
# Joplin plays or opens an attachment according to its suffix, so any other suffix becomes .bin.
_HARMLESS_SUFFIXES = (
    *(".pdf", ".docx", ".pptx", ".xlsx", ".odt", ".odp", ".ods", ".rtf", ".epub", ".eml"),
    *(".txt", ".md", ".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".bmp", ".webp"),
)


class Joplin:
    def __init__(self, api: Api, notebook: str) -> None:
        self.api, self.notebook = api, notebook

    def check(self) -> None:
        self.api.get("folders", "id")  # any call that needs the token

    def file(self, note: Note, resumed: bool) -> Filed:
        outcome, body = note.outcome, _body(note)
        id = _joplin_id(outcome, "note")
        if not (resumed and self.api.get(f"notes/{id}", "id")):
            self._attach(outcome, "text", (TEXT_FILE, note.card.document.text.encode()))
            if original := _original_to_attach(note):
                with untrusted_files.open_regular(original) as file:
                    self._attach(outcome, "original", (f"original{_safe_suffix(original)}", file))
            self._tag(outcome, id)
            self.api.create("notes", _note_item(note, id, body, self._notebook_id(outcome)))
        return Filed(_NOTE_LINK + id, _markdown(outcome.title, body))

    def look_up(self, outcome: Outcome) -> tuple[str | None, NoteChange]:
        id = _joplin_id(outcome, "note")
        found = self.api.get(f"notes/{id}", "title,body,parent_id,source,deleted_time")
        if not found or found["deleted_time"]:
            return None, NoteChange.DELETED
        markdown = _markdown(found["title"], found["body"]).encode(errors="replace")
        if hashlib.sha256(markdown).hexdigest() != outcome.note_sha256:
            return _NOTE_LINK + id, NoteChange.EDITED
        if found["source"] != _source_field(found["parent_id"]):
            return _NOTE_LINK + id, NoteChange.MOVED
        return _NOTE_LINK + id, NoteChange.UNCHANGED

    def _attach(self, outcome: Outcome, role: str, upload: Upload) -> None:
        title = legal_name(outcome.title) + Path(upload[0]).suffix
        self.api.create("resources", {"id": _joplin_id(outcome, role), "title": title}, upload)

    def _tag(self, outcome: Outcome, note_id: str) -> None:
        """Tag a note that does not exist yet. Joplin allows that, but then detects no repeats."""
        if not outcome.tags:
            return
        existing = {
            folded(tag["title"]): tag["id"] for tag in self.api.list_all("tags", "id,title")
        }
        applied = {tag["id"] for tag in self.api.list_all(f"notes/{note_id}/tags", "id")}
        for key, title in {folded(title): title for title in outcome.tags}.items():
            id = existing.get(key) or _joplin_id(outcome, f"tag {key}")
            if key not in existing:
                self.api.create("tags", {"id": id, "title": title})
            if id not in applied:
                self.api.post(f"tags/{id}/notes", {"id": note_id})

    def _notebook_id(self, outcome: Outcome) -> str:
        """Find or create the notebook. Of several with its name, prefer top-level, then oldest."""
        notebooks = self.api.list_all("folders", "id,title,parent_id,created_time")
        named = [each for each in notebooks if folded(each["title"]) == folded(self.notebook)]
        if named:
            first = min(named, key=lambda each: (bool(each["parent_id"]), each["created_time"]))
            return str(first["id"])
        # An earlier attempt's notebook may have been renamed or trashed, and its id is then taken.
        ids = (_joplin_id(outcome, f"notebook {number}") for number in itertools.count())
        id = next(id for id in ids if not self.api.get(f"folders/{id}", "id"))
        self.api.create("folders", {"id": id, "title": self.notebook})
        return id


def _joplin_id(outcome: Outcome, role: str) -> str:
    """A Joplin id that is the same on every attempt, so that a retry creates nothing twice.

    Two homes that share a Joplin may use the same outcome id, hence the time and the fingerprint.
    """
    seed = f"retenu {outcome.id} {outcome.at} {outcome.fingerprint} {role}"
    return hashlib.sha256(seed.encode()).hexdigest()[:32]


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


def _body(note: Note) -> str:
    outcome, document, original = note.outcome, note.card.document, _original_to_attach(note)
    name = legal_name(outcome.title)
    attached = (
        link(name + _safe_suffix(original), f":/{_joplin_id(outcome, 'original')}")
        if original
        else None
    )
    links = NoteLinks(
        kept=link(f"{name}.txt", f":/{_joplin_id(outcome, 'text')}"),
        earlier=_link_to_note(outcome.earlier_note or ""),
        original=attached,
        targets=find_targets(document, outcome.url),
    )
    body = note.body(links)
    byline = " · ".join(str(part) for part in (document.author, document.published) if part)
    return f"{escape_markdown(byline)}\n\n{body}" if byline else body


def _link_to_note(location: str) -> str:
    """A Markdown link if that note is in Joplin, or else its location as plain text."""
    if not location.startswith(_NOTE_LINK):
        return escape_markdown(location)
    id = location.removeprefix(_NOTE_LINK)
    return link(id[:12], f":/{id}")


def _markdown(title: str, body: str) -> str:
    return f"# {escape_markdown(title)}\n\n{body}"


def _original_to_attach(note: Note) -> Path | None:
    return note.original if note.card.document.kind == "document" else None


def _safe_suffix(original: Path) -> str:
    return original.suffix if original.suffix in _HARMLESS_SUFFIXES else ".bin"


def connect(settings: Settings) -> Joplin:
    if not settings.joplin_token:  # the settings changed after this filing began
        raise Failure(
            Code.DESTINATION_REFUSED,
            "its note belongs in Joplin, but JOPLIN_TOKEN is no longer set",
        )
    return Joplin(Api(settings.joplin_url, settings.joplin_token), settings.joplin_notebook)
