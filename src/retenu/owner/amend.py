"""Checks the words that the owner adds to a note, then asks the filer to add them."""

from dataclasses import replace

from retenu.home import Home
from retenu.owner.changes import request_change
from retenu.records import scan_archive
from retenu.records.amendments import amended, find_highlight
from retenu.records.history import History
from retenu.records.outcome import Outcome
from retenu.spool.change_requests import Amendment, ChangeKind, ChangeRequest, list_changes
from retenu.system.errors import Code, Failure
from retenu.system.text import one_line
from retenu.text.tags import owners_tag, same_tag, split_tags, typed_tags

MAX_TITLE_LENGTH = 300
_MAX_QUOTED = 80


def request_amendment(home: Home, id: str, words: Amendment) -> ChangeRequest | None:
    """None if the note has all these words already. If one is refused, none is added."""
    _check_words(words)
    home.check_archive()
    # Listed before the ledger is read, so that a request is seen in one or in the other.
    has_waiting_changes = any(change.note == id for change in list_changes(home.changes))
    with History.open(home) as history:
        note = history.get(id)
        if not note or not note.has_own_note:
            raise Failure(Code.UNKNOWN_ID, "no note has this id")
        if not has_waiting_changes:
            _check_untags(history, note, typed_tags(words.untags))
    folder = scan_archive.folder_of(home.archive, note)
    text = scan_archive.kept_text(folder, note) if words.highlights else ""
    _check_highlights(text, words.highlights)
    note = replace(note, owner_tags=scan_archive.owner_tags(folder, note))
    if not (has_waiting_changes or note.missed_changes) and amended(note, words, text) == note:
        return None
    return request_change(home, ChangeKind.AMEND, id, words)


def _check_words(words: Amendment) -> None:
    if words == Amendment():
        raise _refusal("give a title, a reason, a tag or a highlight")
    if words.title and not one_line(words.title):
        raise _refusal("the title is empty")
    if len(one_line(words.title)) > MAX_TITLE_LENGTH:
        raise _refusal(f"a title has at most {MAX_TITLE_LENGTH} characters")
    if not all(map(one_line, [*words.reasons, *words.highlights])):
        raise _refusal("a reason or a highlight is empty")
    for typed in (*words.tags, *words.untags):
        tags = split_tags([typed])
        if not tags or not all(map(owners_tag, tags)):
            raise _refusal(f"{_quoted(typed)} cannot be a tag")
    for tag in typed_tags(words.tags):
        if any(same_tag(tag, other) for other in typed_tags(words.untags)):
            raise _refusal(f"the tag {tag} is both added and removed")


def _check_untags(history: History, note: Outcome, untags: list[str]) -> None:
    """A mistyped tag must not pass for a removed one."""
    for tag in untags:
        if any(same_tag(tag, each) for each in (*note.tags_and_keywords, *note.untagged)):
            continue
        repeats = (x for x in history.since(0) if x.earlier == note.id and not x.has_own_note)
        if not any(same_tag(tag, each) for repeat in repeats for each in repeat.tags):
            has = f"it has {', '.join(note.tags)}" if note.tags else "it has none"
            raise _refusal(f"the note has no tag {tag}: {has}")


def _check_highlights(text: str, highlights: list[str]) -> None:
    if highlights and not text:
        message = "the kept text is missing or was altered, as `retenu verify` will show"
        raise _refusal(message)
    for selection in highlights:
        if not find_highlight(text, selection):
            raise Failure(Code.NOT_IN_SOURCE, f"{_quoted(selection)} is not in the kept text")


def _quoted(text: str) -> str:
    return f'"{one_line(text, _MAX_QUOTED)}"'


def _refusal(message: str) -> Failure:
    return Failure(Code.BAD_REQUEST, message)
