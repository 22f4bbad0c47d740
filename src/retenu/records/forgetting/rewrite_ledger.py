"""The ledger's part in forgetting and restoring. A row keeps its number, and so its place."""

from collections.abc import Iterable
from pathlib import Path

from retenu.records import scan_archive
from retenu.records.forgetting.tombstone import without_mention
from retenu.records.ledger import Ledger
from retenu.records.outcome import Outcome
from retenu.text.tags import tag_key


def replace_rows(ledger: Ledger, archive: Path, outcomes: Iterable[Outcome]) -> None:
    """In one transaction, with all that is indexed of them. Ids that it lacks are skipped."""
    with ledger.database:
        for outcome in outcomes:
            if ledger.get(outcome.id):
                folder = scan_archive.folder_of(archive, outcome)
                ledger.replace(outcome, scan_archive.text_to_index(folder, outcome))
        _index_tags_again(ledger, archive)


def erase(ledger: Ledger, archive: Path, tombstones: list[Outcome]) -> None:
    """Put tombstones in place of their rows, and leave no former byte in the file."""
    ids = {each.id for each in tombstones}
    later = (row.outcome for row in ledger.everything() if row.outcome.has_own_note)
    mentions = [without_mention(each) for each in later if each.earlier in ids]
    # The tombstones come last: a note that mentions one may be among them.
    replace_rows(ledger, archive, [*mentions, *tombstones])
    ledger.database.execute("VACUUM")


def _index_tags_again(ledger: Ledger, archive: Path) -> None:
    """These tables do not say which note a tag came from."""
    execute = ledger.database.execute
    execute("DELETE FROM tags")
    execute("DELETE FROM owner_tags")
    for _, outcome in reversed(ledger.everything()):
        folder = scan_archive.folder_of(archive, outcome)
        ledger.add_owner_tags(outcome, scan_archive.owner_tags(folder, outcome))
        for tag in outcome.tags_and_keywords if outcome.has_own_note else ():
            execute("INSERT OR IGNORE INTO tags VALUES (?, ?)", (tag_key(tag), tag))
