"""Decides whether a deposit is new, a repeat or a revision. docs/duplicates.md has the rules."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple
from urllib.parse import urlsplit

from retenu.filer.archive import Archive
from retenu.filer.archived_card import load_archived_card
from retenu.filer.duplicates import revisions
from retenu.filer.duplicates.same_format import exact_words
from retenu.filer.duplicates.syndication import WebPage, same_page
from retenu.filer.duplicates.titles import same_title
from retenu.records import scan_archive
from retenu.records.ledger import Ledger, Row
from retenu.records.outcome import Outcome
from retenu.spool.card import Document
from retenu.spool.result_kinds import OutcomeKind
from retenu.system import untrusted_files
from retenu.system.errors import Failure
from retenu.system.text import one_line
from retenu.text.find_passage import find_passage
from retenu.text.fingerprint import FEW_WORDS
from retenu.text.markdown import LINK
from retenu.text.resemblance import resemble
from retenu.text.word_diff import cased_words, visible_lines, words

_MAX_HTML_BYTES = 5_000_000
_MAIL = ".eml"
_SUFFIX_ALIASES = {
    ".htm": ".html",
    ".markdown": ".md",
    ".text": ".txt",
    ".emlx": _MAIL,
    ".mbox": _MAIL,
}


class Match(NamedTuple):
    """`row` is the earlier note that the deposit repeats, revises or, if `filed`, resembles."""

    kind: OutcomeKind
    row: Row | None = None
    changes: tuple[list[str], ...] = ()


def compare(new: Outcome, document: Document, ledger: Ledger, archive: Archive) -> Match:
    same_link = ledger.with_link(new.links)
    if new.is_passage and (row := _source_of_passage(document.text, same_link, archive)):
        return Match(OutcomeKind.DUPLICATE, row)
    if new.sha256 and (row := ledger.note_for_bytes(new.sha256)):
        return Match(OutcomeKind.DUPLICATE, row)
    # First the earlier visits to the same link, then similar texts from anywhere else.
    revision = resembling = None
    for row, old_text in _with_texts(same_link, archive):
        old = replace(row.outcome, title=_source_title(row.outcome, archive))
        changes = _changes(new, document.text, old, old_text, archive)
        if old_text and not changes and not _links_differ(document.text, old_text):
            return Match(OutcomeKind.DUPLICATE, row)
        # A passage and its page, or two passages of one page, are not versions of each other.
        is_whole = not (new.is_passage or row.outcome.is_passage)
        if revision is None and (is_whole or resemble(document.text, old_text)):
            revision = Match(OutcomeKind.REVISION, row, tuple(changes) if old_text else ())
    candidates = ledger.with_text(new.fingerprint or "") + ledger.resembling(document.text)
    for row, old_text in _with_texts(same_link + candidates, archive):
        # A row of `same_link` has another address if this link was found to repeat it.
        is_elsewhere = not set(row.outcome.links) & set(new.links)
        if old_text and is_elsewhere and resemble(document.text, old_text):
            old = replace(row.outcome, title=_source_title(row.outcome, archive))
            if _is_copy(new, document, old, old_text, archive):
                return Match(OutcomeKind.DUPLICATE, row)
            resembling = resembling or row
    return revision or Match(OutcomeKind.FILED, resembling)


def _source_of_passage(passage: str, same_link: list[Row], archive: Archive) -> Row | None:
    """The latest note that has it. A whole page comes before a passage that was filed alone."""
    rows = sorted(same_link, key=lambda row: row.outcome.is_passage)
    having = (row for row, text in _with_texts(rows, archive) if find_passage(text, passage))
    return next(having, None)


def _source_title(outcome: Outcome, archive: Archive) -> str:
    """The title that it was filed with, before the owner gave it another."""
    if outcome.has_owners_title:
        with contextlib.suppress(FileNotFoundError, Failure):
            title = load_archived_card(archive.folder(outcome), outcome).document.title
            return one_line(title) or outcome.source
    return outcome.title


def _with_texts(rows: list[Row], archive: Archive) -> Iterator[tuple[Row, str]]:
    """Each row once, with its archived text. A damaged text is empty, and so matches nothing."""
    for row in {row.outcome.id: row for row in rows}.values():
        yield row, scan_archive.kept_text(archive.folder(row.outcome), row.outcome)


def _changes(
    new: Outcome, text: str, old: Outcome, old_text: str, archive: Archive
) -> list[list[str]]:
    def earlier_html() -> str:
        if old.is_web_page and (original := archive.original(old)):
            with (
                contextlib.suppress(FileNotFoundError),
                untrusted_files.open_regular(original) as file,
            ):
                return file.read(_MAX_HTML_BYTES).decode(errors="replace")
        return ""

    if changes := revisions.changes(old_text, text, earlier_html):
        return changes
    if not new.is_web_page and (changes := revisions.exact_changes(old_text, text)):
        return changes
    have_titles = _has_own_title(old) and _has_own_title(new)
    if have_titles and not same_title(old.title, new.title, _web_page(new, text).host):
        return [[old.title, new.title]]
    return []


def _is_copy(
    new: Outcome, document: Document, old: Outcome, old_text: str, archive: Archive
) -> bool:
    """Whether it is the earlier thing again, under another name, address or format."""
    text = document.text
    if _links_differ(text, old_text):
        return False
    if new.is_web_page and old.is_web_page:
        return same_page(_web_page(new, text), _web_page(old, old_text))
    if _format(new) == _format(old):
        if exact_words(text) != exact_words(old_text):
            return False
    elif _visible_words(text) != _visible_words(old_text):
        return False
    try:
        earlier = load_archived_card(archive.folder(old), old).document
    except (FileNotFoundError, Failure):
        return False
    if _format(new) == _format(old) == _MAIL and _headers(document) != _headers(earlier):
        return False
    # What was not read, such as two attachments of one name, may be what tells them apart.
    if _has_unread_text(document) and _has_unread_text(earlier):
        return False
    if _has_attachments(new, document) or _has_attachments(old, earlier):
        return False
    if _title_adds_words(new, text) and _title_adds_words(old, text):
        return same_title(new.title, old.title)
    return True


def _web_page(outcome: Outcome, text: str) -> WebPage:
    return WebPage(outcome.links[-1] if outcome.links else "", outcome.title, text)


def _visible_words(markdown: str) -> list[str]:
    return cased_words("\n".join(visible_lines(markdown)))


def _format(outcome: Outcome) -> str:
    """The suffix of its file or of its link. A name with no suffix is taken for plain text."""
    if outcome.is_web_page:
        return "web page"
    name = urlsplit(outcome.url).path if outcome.url else outcome.source
    suffix = PurePath(name).suffix.lower() or ".txt"
    return _SUFFIX_ALIASES.get(suffix, suffix)


def _links_differ(one: str, other: str) -> bool:
    """Link targets count only in a short text, and only if both formats keep them."""
    ours, theirs = ([link[0] for link in LINK.finditer(text)] for text in (one, other))
    if not ours or not theirs or ours == theirs:
        return False
    return len(LINK.sub("link", one).split(maxsplit=FEW_WORDS)) < FEW_WORDS


def _headers(mail: Document) -> tuple[object, ...]:
    return mail.title, mail.author, mail.published, mail.mail_key


def _has_unread_text(document: Document) -> bool:
    """A failed figure does not count: figures are not compared when they are kept either."""
    return len(document.unread) > document.unread_picture_lines


def _has_attachments(outcome: Outcome, document: Document) -> bool:
    # A card of format 1 lists an e-mail's attachments only among its unread parts.
    return bool(document.attachments or (_format(outcome) == _MAIL and _has_unread_text(document)))


def _has_own_title(outcome: Outcome) -> bool:
    """A source with no title is given the name of its file."""
    return words(outcome.title) != words(PurePath(outcome.source).stem) or outcome.is_web_page


def _title_adds_words(outcome: Outcome, text: str) -> bool:
    text_words = words("\n".join(visible_lines(text)))
    return _has_own_title(outcome) and not set(words(outcome.title)) <= set(text_words)
