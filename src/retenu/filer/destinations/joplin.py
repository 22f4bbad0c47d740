"""A Joplin notebook. Tags and attachments go first: the note, in one call, makes them visible."""

import hashlib
import itertools
from datetime import datetime
from pathlib import Path

from retenu.filer.destinations import Filed
from retenu.filer.destinations.joplin_api import Api, Item, Upload
from retenu.filer.note.compose import Note, link
from retenu.filer.note.file_names import folded, legal_name
from retenu.records.outcome import TEXT, Outcome
from retenu.settings import Settings
from retenu.system import untrusted_files
from retenu.system.errors import Code, Failure
from retenu.system.text import one_line
from retenu.text.escape import escape_markdown

_LINK = "joplin://x-callback-url/openNote?id="
# Joplin goes by the suffix: it gives a playlist a player, and a script to whatever runs it.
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
        id = _id(outcome, "note")
        if not (resumed and self.api.get(f"notes/{id}", "id")):
            self._attach(outcome, "text", (TEXT, note.card.document.text.encode()))
            if original := _original(note):
                with untrusted_files.open_regular(original) as file:
                    self._attach(outcome, "original", (f"original{_suffix(original)}", file))
            self._tag(outcome, id)
            self.api.create("notes", _item(note, id, body, self._notebook_id(outcome)))
        return Filed(_LINK + id, _markdown(outcome.title, body))

    def look_up(self, outcome: Outcome) -> tuple[str | None, str]:
        id = _id(outcome, "note")
        found = self.api.get(f"notes/{id}", "title,body,parent_id,source,deleted_time")
        if not found or found["deleted_time"]:
            return None, "deleted"
        markdown = _markdown(found["title"], found["body"]).encode(errors="replace")
        if hashlib.sha256(markdown).hexdigest() != outcome.note_sha256:
            return _LINK + id, "edited"
        return _LINK + id, "" if found["source"] == _stamp(found["parent_id"]) else "moved"

    def _attach(self, outcome: Outcome, part: str, upload: Upload) -> None:
        title = legal_name(outcome.title) + Path(upload[0]).suffix
        self.api.create("resources", {"id": _id(outcome, part), "title": title}, upload)

    def _tag(self, outcome: Outcome, note_id: str) -> None:
        """Joplin tags an id that has no note yet, but would then tag it twice if asked twice."""
        if not outcome.tags:
            return
        known = {folded(tag["title"]): tag["id"] for tag in self.api.every("tags", "id,title")}
        given = {tag["id"] for tag in self.api.every(f"notes/{note_id}/tags", "id")}
        for key, title in {folded(title): title for title in outcome.tags}.items():
            id = known.get(key) or _id(outcome, f"tag {key}")
            if key not in known:
                self.api.create("tags", {"id": id, "title": title})
            if id not in given:
                self.api.post(f"tags/{id}/notes", {"id": note_id})

    def _notebook_id(self, outcome: Outcome) -> str:
        notebooks = self.api.every("folders", "id,title,parent_id,created_time")
        named = [each for each in notebooks if folded(each["title"]) == folded(self.notebook)]
        if named:
            first = min(named, key=lambda each: (bool(each["parent_id"]), each["created_time"]))
            return str(first["id"])
        # The one that an earlier attempt made may have been renamed, or put in the trash.
        ids = (_id(outcome, f"notebook {number}") for number in itertools.count())
        id = next(id for id in ids if not self.api.get(f"folders/{id}", "id"))
        self.api.create("folders", {"id": id, "title": self.notebook})
        return id


def _id(outcome: Outcome, part: str) -> str:
    """Two homes may share a Joplin and give two deposits one id: time and text tell them apart."""
    seed = f"retenu {outcome.id} {outcome.at} {outcome.fingerprint} {part}"
    return hashlib.sha256(seed.encode()).hexdigest()[:32]


def _item(note: Note, id: str, body: str, notebook_id: str) -> Item:
    return {
        "id": id,
        "parent_id": notebook_id,
        "title": note.outcome.title,
        "body": body,
        "author": one_line(note.card.document.author or ""),
        "source_url": one_line(note.outcome.url or ""),
        "source": _stamp(notebook_id),
        "user_created_time": int(datetime.fromisoformat(note.outcome.at).timestamp() * 1000),
    }


def _stamp(notebook_id: str) -> str:
    """For the field that says what made a note. It lets us tell later that the note was moved."""
    return f"retenu {notebook_id}"


def _body(note: Note) -> str:
    outcome, document, original = note.outcome, note.card.document, _original(note)
    name, earlier = legal_name(outcome.title), outcome.earlier_note or ""
    revised = earlier.removeprefix(_LINK)
    attached = link(name + _suffix(original), f":/{_id(outcome, 'original')}") if original else None
    body = note.body(
        kept=link(f"{name}.txt", f":/{_id(outcome, 'text')}"),
        earlier=escape_markdown(earlier)
        if revised == earlier
        else link(revised[:12], f":/{revised}"),
        original=attached,
    )
    byline = " · ".join(str(part) for part in (document.author, document.published) if part)
    return f"{escape_markdown(byline)}\n\n{body}" if byline else body


def _markdown(title: str, body: str) -> str:
    return f"# {escape_markdown(title)}\n\n{body}"


def _original(note: Note) -> Path | None:
    return note.original if note.card.document.kind == "document" else None


def _suffix(original: Path) -> str:
    return original.suffix if original.suffix in _HARMLESS_SUFFIXES else ".bin"


def connect(settings: Settings) -> Joplin:
    if not settings.joplin_token:  # DESTINATION has changed since
        raise Failure(
            Code.DESTINATION_REFUSED,
            "its note belongs in Joplin, but JOPLIN_TOKEN is no longer set",
        )
    return Joplin(Api(settings.joplin_url, settings.joplin_token), settings.joplin_notebook)
