"""Updates a filed note through its destination, as the filer does."""

import hashlib
from dataclasses import replace

from retenu.filer import destinations
from retenu.filer.archive import Archive
from retenu.filer.archived_card import load_archived_card
from retenu.filer.destinations import Section
from retenu.filer.note.compose import Note


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


class FiledNote:
    def __init__(self, owner, outcome=None):
        self.owner, self.outcome, self._count = owner, outcome or owner.outcomes()[0], 0
        archive = Archive(owner.home.archive)
        self.card = load_archived_card(archive.folder(self.outcome))
        self._original = archive.original(self.outcome)

    def destination(self):
        return destinations.connect(self.owner.settings.destination, self.owner.settings)

    def attempt(self, *, bring_back=False, text=None, **words):
        """`text` is added to the source's, as a better parser might. Nothing is recorded."""
        outcome, card = replace(self.outcome, **words), self.card
        if text:
            text = f"{card.document.text}\n\n{text}"
            document = card.document.model_copy(update={"text": text})
            card = card.model_copy(update={"document": document})
            files = outcome.files | {"text.txt": sha256(text)}
            outcome = replace(outcome, files=files, fingerprint=sha256(text))
        note = Note(outcome, card, self._original)
        section = Section(f"change-{self._count}", lambda links: f"## Added\n\n{outcome.why}")
        return note, self.destination().update(note, self.outcome, section, bring_back=bring_back)

    def update(self, **change):
        """It is done twice, as after a crash, and must end the same way."""
        note, updated = self.attempt(**change)
        assert self.attempt(**change)[1] == updated
        location, markdown, written = updated.filed
        self.outcome = replace(
            note.outcome, note=location, note_sha256=sha256(markdown), written=written
        )
        self.card, self._count = note.card, self._count + 1
        return updated.how
