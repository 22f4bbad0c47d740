"""Decides whether a deposit is new, a repeat or a revision. docs/duplicates.md has the rules."""

import contextlib
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from retenu.filer import check_card
from retenu.filer.archive import Archive
from retenu.filer.duplicates import revisions
from retenu.filer.duplicates.syndication import same_article, same_title
from retenu.records import scan_archive
from retenu.records.ledger import Ledger, Row
from retenu.records.outcome import CARD, Outcome
from retenu.spool.card import Document
from retenu.spool.kinds import OutcomeKind
from retenu.system import untrusted_files
from retenu.system.errors import Failure
from retenu.text.fingerprint import FEW_WORDS
from retenu.text.markdown import LINK
from retenu.text.resemblance import resemble
from retenu.text.word_diff import visible_lines, words

_MOST_HTML_BYTES = 5_000_000


class Match(NamedTuple):
    """`row` is the earlier note that the deposit repeats, revises or, if `filed`, resembles."""

    kind: OutcomeKind
    row: Row | None = None
    changes: tuple[list[str], ...] = ()


def compare(new: Outcome, document: Document, ledger: Ledger, archive: Archive) -> Match:
    if new.sha256 and (row := ledger.note_for_bytes(new.sha256)):
        return Match(OutcomeKind.DUPLICATE, row)
    same_link = ledger.with_link(new.links)
    revision = resembling = None
    for row, kept in _with_texts(same_link, archive):
        changes = _changes(new, document.text, row.outcome, kept, archive)
        if kept and not changes and not _links_differ(document.text, kept):
            return Match(OutcomeKind.DUPLICATE, row)
        revision = revision or Match(OutcomeKind.REVISION, row, tuple(changes) if kept else ())
    candidates = ledger.with_text(new.fingerprint or "") + ledger.resembling(document.text)
    for row, kept in _with_texts(same_link + candidates, archive):
        # A row of `same_link` has another address if this link was found to repeat it.
        is_elsewhere = not set(row.outcome.links) & set(new.links)
        if kept and is_elsewhere and resemble(document.text, kept):
            if _is_copy(new, document, row.outcome, kept, archive):
                return Match(OutcomeKind.DUPLICATE, row)
            resembling = resembling or row
    return revision or Match(OutcomeKind.FILED, resembling)


def _with_texts(rows: list[Row], archive: Archive) -> Iterator[tuple[Row, str]]:
    """Each once. A damaged text is empty: `verify` reports it, and a new note loses nothing."""
    for row in {row.outcome.id: row for row in rows}.values():
        yield row, scan_archive.kept_text(archive.folder(row.outcome), row.outcome)


def _changes(new: Outcome, text: str, old: Outcome, kept: str, archive: Archive) -> list[list[str]]:
    def earlier_html() -> str:
        if old.is_web_page and (original := archive.original(old)):
            with (
                contextlib.suppress(FileNotFoundError),
                untrusted_files.open_regular(original) as file,
            ):
                return file.read(_MOST_HTML_BYTES).decode(errors="replace")
        return ""

    if changes := revisions.changes(kept, text, earlier_html):
        return changes
    is_retitled = _has_own_title(old) and _has_own_title(new)
    return [[old.title, new.title]] if is_retitled and not same_title(old.title, new.title) else []


def _is_copy(new: Outcome, document: Document, old: Outcome, kept: str, archive: Archive) -> bool:
    """Whether it is the earlier thing again, under another name, address or format."""
    text = document.text
    if _links_differ(text, kept):
        return False
    shown, kept_shown = (words("\n".join(visible_lines(each))) for each in (text, kept))
    if new.is_web_page and old.is_web_page:
        is_same = shown == kept_shown or same_article(text, kept, new.title)
        is_titled = _has_own_title(new) and _has_own_title(old)
        return is_same and (not is_titled or same_title(new.title, old.title))
    if shown != kept_shown:
        return False
    try:
        earlier = check_card.parse((archive.folder(old) / CARD).read_bytes()).document
    except (FileNotFoundError, Failure):
        return False
    if _is_mail(new) and _is_mail(old) and _headers(document) != _headers(earlier):
        return False
    # What was not read, such as two attachments of one name, may be what tells them apart.
    if (document.unread and earlier.unread) or _has_attachments(document, earlier):
        return False
    both_say_more = all(_title_says_more(each, shown) for each in (new, old))
    return not both_say_more or same_title(new.title, old.title)


def _links_differ(one: str, other: str) -> bool:
    """In a few words, where a link leads may be the point. Only some formats keep that."""
    ours, theirs = ([link[0] for link in LINK.finditer(text)] for text in (one, other))
    if not ours or not theirs or ours == theirs:
        return False
    return len(LINK.sub("link", one).split(maxsplit=FEW_WORDS)) < FEW_WORDS


def _is_mail(outcome: Outcome) -> bool:
    return PurePath(outcome.source).suffix.lower() in (".eml", ".emlx", ".mbox")


def _headers(mail: Document) -> tuple[object, ...]:
    return mail.title, mail.author, mail.published


def _has_attachments(*documents: Document) -> bool:
    return any(part.startswith("the attachment") for each in documents for part in each.unread)


def _has_own_title(outcome: Outcome) -> bool:
    """A source with no title is given the name of its file."""
    return words(outcome.title) != words(PurePath(outcome.source).stem) or outcome.is_web_page


def _title_says_more(outcome: Outcome, text_words: list[str]) -> bool:
    return _has_own_title(outcome) and not set(words(outcome.title)) <= set(text_words)
