"""A folder of Markdown notes, with each source's text in `sources/`."""

import contextlib
import functools
import hashlib
import os
import re
from pathlib import Path
from urllib.parse import quote

from retenu.filer.destinations import Filed
from retenu.filer.names import folded, legal_name, numbered
from retenu.filer.note import Note, link
from retenu.filer.properties import front_matter
from retenu.spool.attempts import ABSENT
from retenu.spool.home import Home
from retenu.spool.outcome import Outcome
from retenu.spool.settings import Settings
from retenu.system import durable, files
from retenu.system.errors import Failure
from retenu.system.text import inert

_SOURCES = "sources"
_ID = re.compile(rb"^retenu_id: *[\"']?([0-9a-f]{12})", re.M)
_HEAD_BYTES = 1 << 16


class Vault:
    def __init__(self, home: Home) -> None:
        self.root, self.folder = home.root, home.vault

    def check(self) -> None:
        try:
            durable.try_write(self.folder)
        except (FileNotFoundError, NotADirectoryError) as error:
            raise Failure(ABSENT, f"the vault is missing: {error}", temporary=True) from None
        if os.path.lexists(self.folder / _SOURCES):
            durable.try_write(self.folder / _SOURCES)

    def file(self, note: Note, resumed: bool) -> Filed:
        id, sources = note.outcome.id, self.folder / _SOURCES
        if resumed and (found := self._notes_by_id.get(id)):
            durable.discard(durable.scratch(self.folder, id))
            durable.sync_folder(found.parent)
            return Filed(self._location(found), self._markdown(note, found.stem))
        durable.make_folder(sources)
        text = note.card.document.text.encode()
        name = self._free_name(legal_name(note.outcome.title), text)
        try:
            # As .txt: a vault's plugins would act on Markdown.
            durable.publish(sources / f"{name}.txt", text, key=id)
        except FileExistsError:
            durable.sync_folder(sources)
        path, markdown = self.folder / f"{name}.md", self._markdown(note, name)
        durable.publish(path, markdown.encode(), key=id)
        return Filed(self._location(path), markdown)

    def look_up(self, outcome: Outcome) -> tuple[str | None, str]:
        path = self.root / (outcome.note or "")
        if not path.is_relative_to(self.folder) and outcome.id not in self._notes_by_id:
            return outcome.note, ""  # in an earlier vault, where we do not look
        with contextlib.suppress(OSError):
            if files.sha256_at(path) == outcome.note_sha256:
                return outcome.note, ""
            if _id_of(path) in (outcome.id, None):
                return outcome.note, "edited"
        found = self._notes_by_id.get(outcome.id)
        return (self._location(found), "moved") if found else (None, "deleted")

    def _free_name(self, name: str, text: bytes) -> str:
        notes = set(map(folded, os.listdir(self.folder)))
        kept = set(map(folded, os.listdir(self.folder / _SOURCES)))
        digest = hashlib.sha256(text).hexdigest()

        def is_free(name: str) -> bool:
            if folded(f"{name}.md") in notes:
                return False
            with contextlib.suppress(OSError):  # our own text, from an attempt cut short
                return files.sha256_at(self.folder / _SOURCES / f"{name}.txt") == digest
            return folded(f"{name}.txt") not in kept

        return next(filter(is_free, numbered(name)))

    def _markdown(self, note: Note, name: str) -> str:
        kept = f"{_SOURCES}/{name}.txt"
        earlier = note.outcome.earlier_note or ""
        path = self.root / earlier
        if earlier and "://" not in earlier and path.is_relative_to(self.folder):
            earlier = link(path.stem, quote(os.fsencode(path.relative_to(self.folder))))
        else:
            earlier = inert(earlier)
        return front_matter(note.properties()) + note.body(link(kept, quote(kept)), earlier)

    def _location(self, path: Path) -> str:
        return str(path.relative_to(self.root) if path.is_relative_to(self.root) else path)

    @functools.cached_property
    def _notes_by_id(self) -> dict[str | None, Path]:
        """Read only when a note is not where we left it; nothing but the ids is kept."""
        found: dict[str | None, Path] = {}
        for folder, folders, names in os.walk(self.folder):
            folders[:] = [name for name in folders if not name.startswith(".")]
            for path in (Path(folder, name) for name in sorted(names) if name.endswith(".md")):
                with contextlib.suppress(OSError):
                    found.setdefault(_id_of(path), path)
        return found


def _id_of(path: Path) -> str | None:
    with files.open_regular(path) as file:
        match = _ID.search(file.read(_HEAD_BYTES))
    return match[1].decode() if match else None


def connect(settings: Settings) -> Vault:
    return Vault(Home.of(settings))
