"""What is remembered of a note. Recall reads the archive here, and nowhere else."""

import json
from dataclasses import dataclass

from retenu.home import Home
from retenu.owner.recall.scope import EVERYTHING, Scope
from retenu.records.history import History
from retenu.records.outcome import CARD_FILE, TEXT_FILE, Outcome
from retenu.records.read_archive import current_path
from retenu.spool.card import Document, Synthesis
from retenu.spool.quote_position import Locator
from retenu.system import untrusted_files
from retenu.system.errors import Code, Failure


@dataclass(frozen=True)
class Memory:
    outcome: Outcome
    document: Document
    synthesis: Synthesis

    @property
    def text(self) -> str:
        """The kept text, as Markdown. Passages and quotes are offsets into it."""
        return self.document.text

    def locator(self) -> Locator:
        return Locator(self.document, self.synthesis.lang or self.document.lang)


def remembered(home: Home, id: str, scope: Scope = EVERYTHING) -> Memory:
    """The note with this id, or the one that it repeats. Out of scope is the same as unknown."""
    with History.open(home) as history:
        outcome = history.get(id) or history.of_deposit(id)
        if outcome and not outcome.has_own_note and scope.allows(outcome):
            outcome = history.get(outcome.earlier or "")
    if not outcome or not outcome.has_own_note or not scope.allows(outcome):
        raise Failure(Code.UNKNOWN_ID, "no note has this id")
    return load(home, outcome)


def load(home: Home, outcome: Outcome) -> Memory:
    """Without a sound card, the ledger's summary stands in; `retenu verify` reports the damage."""
    text = _read(home, outcome, TEXT_FILE).decode(errors="replace")
    try:
        # Both formats of card have these two fields. Format 1 also repeats the text there.
        card = json.loads(_read(home, outcome, CARD_FILE))
        document = Document.model_validate(card["document"] | {"text": ""})
        synthesis = Synthesis.model_validate(card["synthesis"])
    except (ValueError, TypeError, KeyError):
        document = Document.model_construct(kind="document", title=outcome.title, text="")
        synthesis = Synthesis.model_construct(method="excerpts", summary=outcome.summary)
    return Memory(outcome, document.model_copy(update={"text": text}), synthesis)


def _read(home: Home, outcome: Outcome, name: str) -> bytes:
    try:
        with untrusted_files.open_regular(current_path(home, outcome, name)) as file:
            return file.read()
    except (FileNotFoundError, untrusted_files.NotRegular):
        return b""
