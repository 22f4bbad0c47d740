"""What Joplin holds beside a note: the kept copy as a second note, its pictures, the document."""

import hashlib
from collections.abc import Callable, Iterable

from retenu.filer.destinations.joplin_api import Api, Item
from retenu.filer.destinations.original import DOCUMENT_SUFFIXES, document_suffix
from retenu.filer.kept_copy.compose import CopyLinks, compose_copy
from retenu.filer.note.compose import Note
from retenu.filer.note.file_names import legal_name
from retenu.filer.note.locator_links import NoteLinks, find_targets, link
from retenu.records.outcome import Outcome
from retenu.system import untrusted_files
from retenu.text.escape import escape_markdown

# Joplin plays or opens an attachment according to its suffix, so any other suffix becomes .bin.
_HARMLESS_SUFFIXES = (*DOCUMENT_SUFFIXES, ".txt", ".md")


class SourceItems:
    def __init__(
        self,
        note: Note,
        copy_id: str | None = None,
        attachment_id: Callable[[str, str], str] | None = None,
        also_cited: Iterable[int] = (),
    ) -> None:
        """An update chooses the ids. `attachment_id` takes a role and the hash of the bytes."""
        self._note, outcome = note, note.outcome
        self._name, self._title = legal_name(outcome.title), f"{outcome.title} (source)"
        self._copy_id = copy_id or joplin_id(outcome, "copy")
        attachment_id = attachment_id or (lambda role, sha256: joplin_id(outcome, role))
        original_sha256 = outcome.files[note.original.name] if note.original else ""
        self._original_id = attachment_id("original", original_sha256)
        self._picture_ids = {
            file: attachment_id(file, hashlib.sha256(content).hexdigest())
            for file, content in note.card.pictures.items()
        }
        suffix = document_suffix(note)
        self._suffix = suffix if suffix is None or suffix in _HARMLESS_SUFFIXES else ".bin"
        self._original = self._suffix and link(self._name + self._suffix, f":/{self._original_id}")
        pictures = {file: f":/{id}" for file, id in self._picture_ids.items()}
        self._copy = compose_copy(
            note, CopyLinks(_add_anchor, pictures, self._original), also_cited
        )

    @property
    def copy(self) -> Item:
        return {"id": self._copy_id, "title": self._title, "body": self._copy.body}

    def send(self, api: Api, notebook_id: str) -> None:
        self.send_attachments(api)
        api.create("notes", self.copy | {"parent_id": notebook_id})

    def send_attachments(self, api: Api, *, unless_there: bool = False) -> None:
        def is_needed(id: str) -> bool:
            return not (unless_there and api.get(f"resources/{id}", "id"))

        for file, id in self._picture_ids.items():
            if is_needed(id):
                item = {"id": id, "title": f"{self._name} {file}"}
                api.create("resources", item, (file, self._note.card.pictures[file]))
        if self._suffix and self._note.original and is_needed(self._original_id):
            item = {"id": self._original_id, "title": self._name + self._suffix}
            with untrusted_files.open_regular(self._note.original) as content:
                api.create("resources", item, (f"original{self._suffix}", content))

    def hashes(self) -> dict[str, str]:
        note = self._note
        hashes = {f"notes/{self._copy_id}": note_sha256(self._title, self._copy.body)}
        for file, id in self._picture_ids.items():
            hashes[f"resources/{id}"] = hashlib.sha256(note.card.pictures[file]).hexdigest()
        if self._suffix and note.original:
            hashes[f"resources/{self._original_id}"] = note.outcome.files[note.original.name]
        return hashes

    def links(self, earlier: str) -> NoteLinks:
        copy = f":/{self._copy_id}"
        places = {offset: f"{copy}#{id}" for offset, id in self._copy.anchors.items()}
        # Pages lead to the copy, because Joplin shows a viewer under every link to a PDF.
        targets = find_targets(self._note.card.document, self._note.outcome.url, copy, places, None)
        return NoteLinks(link(f"{self._name} (source)", copy), earlier, self._original, targets)


def joplin_id(outcome: Outcome, role: str) -> str:
    """A Joplin id that is the same on every attempt, so that a retry creates nothing twice.

    Two homes that share a Joplin may use the same outcome id, hence the time and the fingerprint.
    """
    seed = f"retenu {outcome.id} {outcome.at} {outcome.fingerprint} {role}"
    return hashlib.sha256(seed.encode()).hexdigest()[:32]


def note_id_of(outcome: Outcome) -> str:
    """From the note's link, since a redo may have changed the fingerprint that it was made from."""
    return outcome.note.rpartition("=")[2] if outcome.note else joplin_id(outcome, "note")


def note_markdown(title: str, body: str) -> str:
    return f"# {escape_markdown(title)}\n\n{body}"


def note_sha256(title: str, body: str) -> str:
    return hashlib.sha256(note_markdown(title, body).encode(errors="replace")).hexdigest()


def _add_anchor(markdown: str, id: str, is_paragraph: bool) -> str:
    anchor = f'<a id="{id}"></a>'
    return anchor + markdown if is_paragraph else f"{anchor}\n\n{markdown}"
