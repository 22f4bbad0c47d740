"""Decides whether a deposit is new, a repeat or a revision."""

import contextlib

from retenu.filer.archive import Archive
from retenu.filer.ledger import Ledger, Row
from retenu.filer.likeness import nearly_the_same
from retenu.spool.outcome import TEXT, Outcome


def compare(new: Outcome, text: str, ledger: Ledger, archive: Archive) -> tuple[str, Row | None]:
    """The outcome's word, and the earlier deposit that it repeats or revises."""
    if same := ledger.with_text(new.fingerprint or ""):
        return "duplicate", same[0]
    same_link = ledger.with_link(new.links)
    # Two files are never merged by likeness: two invoices differ by a few words.
    for row in same_link + (ledger.resembling(text) if new.is_web_page else []):
        with contextlib.suppress(
            FileNotFoundError
        ):  # `verify` reports it; a new note loses nothing
            kept = (archive.folder(row.outcome) / TEXT).read_bytes().decode(errors="replace")
            if nearly_the_same(text, kept):
                return "duplicate", row
    return ("revision", same_link[0]) if same_link else ("filed", None)
