"""What the archive and the ledger keep of a forgotten deposit: ids and dates, and no word."""

import contextlib
from dataclasses import replace
from pathlib import Path

from retenu.records import scan_archive
from retenu.records.outcome import Outcome, UnreadableOutcome
from retenu.spool.result_kinds import OutcomeKind
from retenu.text.tags import PRIVATE, is_private


def tombstone(outcome: Outcome, main_id: str, forgotten_at: int) -> Outcome:
    day = outcome.archive.partition("/")[0]
    is_same_source = outcome.kind in (OutcomeKind.DUPLICATE, OutcomeKind.REVISION)
    return Outcome(
        id=outcome.id,
        deposit=outcome.deposit,
        entry="",
        kind=OutcomeKind.FORGOTTEN,
        at=outcome.at,
        door="",
        source="",
        title="",
        # No title gives this name, since a title never starts with a dash.
        archive=f"{day}/- forgotten ({outcome.id})",
        # With these two, the other versions of a private source stay hidden from assistants.
        was_version_of=outcome.earlier if is_same_source else None,
        tags=[PRIVATE] if any(map(is_private, outcome.tags_and_keywords)) else [],
        owner_tags=[],
        archived_at=outcome.archived_at,
        forgotten_with=main_id,
        forgotten_at=forgotten_at,
    )


def without_mention(outcome: Outcome) -> Outcome:
    """A later note's outcome, without the earlier note's path and the passages that changed."""
    return replace(outcome, earlier_note=None, changes=[])


def with_mention(outcome: Outcome, before: Outcome) -> Outcome:
    return replace(outcome, earlier_note=before.earlier_note, changes=before.changes)


def being_moved(folders_without_row: list[Path], in_ledger: list[Outcome]) -> dict[Path, str]:
    """The folders that an unfinished `forget` or `restore` explains, each with its id."""
    kinds, found = {each.id: each.kind for each in in_ledger}, {}
    for folder in folders_without_row:
        with contextlib.suppress(OSError, UnreadableOutcome):
            outcome = scan_archive.outcome_in(folder)
            pair = {outcome.kind, kinds.get(outcome.id, outcome.kind)}
            if len(pair) == 2 and OutcomeKind.FORGOTTEN in pair:
                found[folder] = outcome.id
    return found
