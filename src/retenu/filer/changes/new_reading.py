"""Gives a note a new text or synthesis, and keeps the owner's words."""

from dataclasses import replace

from retenu.filer.archived_card import load_archived_card
from retenu.filer.filing import Filing
from retenu.filer.note import choose_tags
from retenu.records.outcome import AppliedChange, Outcome
from retenu.spool.card import DOWNLOAD_FILE, FORMAT, Card, card_files
from retenu.spool.deposit import DEPOSIT_FILE
from retenu.spool.door_names import DoorName
from retenu.system.text import one_line
from retenu.text.fingerprint import fingerprint
from retenu.text.tags import owners_tag, same_tag


def record_reading(
    filing: Filing, old: Outcome, earlier: Card, card: Card, change: AppliedChange
) -> Outcome:
    """`earlier` is the note's current card. Only `card`'s text, figures and synthesis are taken."""
    read = {"document": card.document, "synthesis": card.synthesis, "pictures": card.pictures}
    card = earlier.model_copy(update={"format": FORMAT, "source": earlier.source or "", **read})
    tags, keywords = _tags(filing, old, earlier, card)
    new = replace(
        old,
        title=old.title if old.has_owners_title else one_line(card.document.title) or old.title,
        summary=one_line(card.synthesis.summary),
        tags=tags,
        keywords=keywords,
        fingerprint=fingerprint(card.document.text),
    )
    if card == earlier:  # the template may have changed, or the note may be gone
        return filing.versions.record(new, change)
    files = card_files(card)
    files.pop(DOWNLOAD_FILE, None)  # the archive has it, as the original
    return filing.versions.record(new, change, files)


def _tags(filing: Filing, old: Outcome, earlier: Card, card: Card) -> choose_tags.Tags:
    ledger, in_file = filing.ledger, card.document.tags
    own = _owners_tags(filing, old, earlier)
    chosen = choose_tags.choose(own, card.synthesis.tags, ledger.known_tag, in_file)
    chosen = [tag for tag in chosen if not any(same_tag(tag, each) for each in old.untagged)]
    always = own if old.url else [*own, *map(owners_tag, in_file)]
    tags, keywords = choose_tags.divide(
        chosen, always, filing.settings.auto_tags, ledger.owners_spelling
    )
    return choose_tags.Tags(_in_order_of(old.tags, tags), _in_order_of(old.keywords, keywords))


def _owners_tags(filing: Filing, old: Outcome, earlier: Card) -> list[str]:
    """In format 1, a link of a list given to `add` has no record of which tags were typed."""
    if DEPOSIT_FILE not in old.files and old.door != DoorName.INBOX:
        first = load_archived_card(filing.archive.folder(old)) if old.version > 1 else earlier
        if first.format == 1:
            return old.tags
    return old.owner_tags or []


def _in_order_of(earlier: list[str], tags: list[str]) -> list[str]:
    """So that a note whose tags are the same is not rewritten."""
    return [tag for tag in dict.fromkeys((*earlier, *tags)) if tag in tags]
