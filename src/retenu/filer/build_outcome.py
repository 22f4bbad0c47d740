"""Fills in a deposit's outcome from its card, and from what was filed before it."""

import hashlib
from collections.abc import Callable
from dataclasses import replace

from retenu.filer.archive import Archive
from retenu.filer.destinations import Destination
from retenu.filer.duplicates import decide
from retenu.filer.note import choose_tags
from retenu.records.ledger import Ledger, Row
from retenu.records.outcome import Outcome
from retenu.spool.card import Card
from retenu.spool.deposit import Deposit
from retenu.spool.result_kinds import OutcomeKind
from retenu.system.text import one_line
from retenu.text.fingerprint import fingerprint
from retenu.text.tags import owners_tag, typed_tags
from retenu.text.url_key import link_key

_PASSAGE_NOT_FOUND = (
    "this passage is not in the text kept from that address, so it has its own note"
)


def describe(
    blank: Outcome, deposit: Deposit, card: Card, ledger: Ledger, auto_tags: str
) -> Outcome:
    tags, keywords = _tags(deposit, card, ledger, auto_tags)
    document = card.document
    urls = [url for url in (deposit.url, card.download and card.download.url) if url]
    return replace(
        blank,
        summary=one_line(card.synthesis.summary),
        tags=tags,
        keywords=keywords,
        owner_tags=typed_tags(deposit.tags),
        fingerprint=fingerprint(document.text),
        is_web_page=document.kind == "page" and bool(urls),
        is_passage=deposit.is_passage,
        links=list(dict.fromkeys(map(link_key, urls))),
        sha256=hashlib.sha256(card.download.content).hexdigest() if card.download else card.sha256,
    )


def _tags(deposit: Deposit, card: Card, ledger: Ledger, auto_tags: str) -> choose_tags.Tags:
    in_file = card.document.tags
    chosen = choose_tags.choose(deposit.tags, card.synthesis.tags, ledger.known_tag, in_file)
    own = typed_tags(deposit.tags)
    if not deposit.url:  # the front matter of a download is its site's, so it only proposes
        own += map(owners_tag, in_file)
    return choose_tags.divide(chosen, own, auto_tags, ledger.owners_spelling)


def check_for_duplicate(
    new: Outcome,
    card: Card,
    ledger: Ledger,
    archive: Archive,
    destination: Destination,
    resume: Callable[[Row], Outcome],
) -> Outcome:
    """`new` as a duplicate, a revision or a note that resembles another, if it is one."""
    kind, row, changes = decide.compare(new, card.document, ledger, archive)
    if not row:
        is_missed_passage = new.is_passage and ledger.with_link(new.links)
        return replace(new, remark=_PASSAGE_NOT_FOUND) if is_missed_passage else new
    earlier = resume(row)  # finishes its note, so that "already filed" is true
    same_destination = earlier.destination == new.destination
    note, change = destination.look_up(earlier) if same_destination else (earlier.note, "")
    new = replace(new, kind=kind, earlier=earlier.id, earlier_note=note or earlier.note)
    if kind != OutcomeKind.DUPLICATE:
        return replace(new, changes=list(changes))
    remark = f"that note was {change} since; `retenu add --again` files it anew" if change else ""
    return replace(new, note=new.earlier_note, destination=earlier.destination, remark=remark)
