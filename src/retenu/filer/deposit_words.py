"""Puts the words that came with a deposit in a note: its own, or the one that it repeats.

Prefect logs an outcome's remark, so that says "a highlight" and never gives its text.
"""

from dataclasses import replace

from retenu.filer.archive import Archive
from retenu.filer.note_versions import Versions
from retenu.records import scan_archive
from retenu.records.amendments import amended, find_highlight
from retenu.records.outcome import AppliedChange, Highlight, NoteEffect, Outcome
from retenu.spool.change_requests import Amendment
from retenu.spool.deposit import Deposit
from retenu.text.fingerprint import fingerprint

REPEAT = "repeat"  # the kind of change that a duplicate makes

_EFFECTS = {
    NoteEffect.REPLACED: "amended with your {}",
    NoteEffect.APPENDED: "amended with your {}, at its end",
    NoteEffect.UNTOUCHED: "amended with your {}, which it showed already",
    NoteEffect.NOT_FOUND: "amended with your {}, in the archive and in search only",
}
_NOT_IN_TEXT = "the selection is not in the kept text, so it is quoted with no place"


def with_own_highlight(new: Outcome, deposit: Deposit, text: str) -> Outcome:
    """A new note's outcome. A passage that is filed as a note is not also its own highlight."""
    if deposit.is_passage or not deposit.highlight:
        return new
    new = _with_selection(new, deposit.highlight, text)
    return _remarked(new, _NOT_IN_TEXT) if new.highlights[-1].offset is None else new


def amend_repeated_note(
    repeat: Outcome, deposit: Deposit, note: Outcome, versions: Versions, archive: Archive
) -> Outcome:
    """Return `repeat` with a remark on what was added. Safe to call twice."""
    if not has_words(deposit) or not note.has_own_note:
        return repeat
    note = versions.current(note)
    if not note.has_applied(repeat.id):
        text = scan_archive.kept_text(archive.folder(note), note)
        new = amended(note, Amendment(reasons=[deposit.why], tags=list(deposit.tags)), text)
        if deposit.highlight and not _is_whole_text(deposit, repeat, text):
            new = _with_selection(new, deposit.highlight, text)
        if new == note:
            return repeat
        note = versions.record(new, AppliedChange(repeat.id, REPEAT, repeat.at))
    change = next(each for each in note.applied if each.id == repeat.id)
    repeat = _remarked(repeat, _EFFECTS[change.effect].format(_listed(change.what)))
    if "highlight" in change.what and note.highlights[-1].offset is None:
        repeat = _remarked(repeat, _NOT_IN_TEXT)
    return repeat


def has_words(deposit: Deposit) -> bool:
    return bool(deposit.why or deposit.tags or deposit.highlight)


def _is_whole_text(deposit: Deposit, repeat: Outcome, text: str) -> bool:
    return deposit.is_passage and repeat.fingerprint == fingerprint(text)


def _with_selection(outcome: Outcome, selection: str, text: str) -> Outcome:
    """The owner is no longer there to be told of a refusal, so what is not found is kept too."""
    highlight = find_highlight(text, selection) or Highlight(selection, None)
    if highlight in outcome.highlights:
        return outcome
    return replace(outcome, highlights=[*outcome.highlights, highlight])


def _remarked(outcome: Outcome, remark: str) -> Outcome:
    return replace(outcome, remark="; ".join(filter(None, [outcome.remark, remark])))


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
