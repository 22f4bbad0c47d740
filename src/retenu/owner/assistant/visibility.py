"""Decides which notes exist for an assistant, and which tags are the owner's own."""

import json
from collections import defaultdict
from collections.abc import Iterator

from retenu.home import Home
from retenu.owner.recall.scope import PRIVATE, Scope, tag_keys
from retenu.records import read_archive
from retenu.records.history import History
from retenu.records.outcome import Outcome
from retenu.spool.deposit import DEPOSIT_FILE
from retenu.spool.result_kinds import OutcomeKind
from retenu.text.tags import typed_tags


class Visibility:
    """The ledger at one moment. A note that is filed later is not visible through it."""

    def __init__(self, home: Home, required_tags: tuple[str, ...]) -> None:
        self._home = home
        with History.open(home) as history:
            outcomes = history.since(0)
        self._repeats: dict[str | None, list[Outcome]] = defaultdict(list)
        for outcome in outcomes:
            if outcome.kind == OutcomeKind.DUPLICATE:
                self._repeats[outcome.earlier].append(outcome)
        hidden = _private_ids(outcomes)
        self.notes = {
            note.id: note
            for note in outcomes
            if note.has_own_note
            and note.id not in hidden
            and self.has_owner_tags(note, required_tags)
        }

    def owner_tags(self, note: Outcome) -> list[str]:
        """Those given with the deposit or with a repeat of it. No source can choose these."""
        deposits = (note, *self._repeats.get(note.id, ()))
        return list(dict.fromkeys(tag for each in deposits for tag in self._typed_with(each)))

    def has_owner_tags(self, note: Outcome, tags: tuple[str, ...]) -> bool:
        return not tags or Scope(tags).required_keys <= tag_keys(self.owner_tags(note))

    def _typed_with(self, outcome: Outcome) -> list[str]:
        if outcome.owner_tags is not None:
            return outcome.owner_tags
        try:
            record = json.loads("".join(read_archive.lines(self._home, outcome, DEPOSIT_FILE)))
            return typed_tags(record["tags"])
        except (ValueError, TypeError, KeyError):  # a dropped file has no such record
            return []


def _private_ids(outcomes: list[Outcome]) -> set[str]:
    """The deposits tagged private, with every repeat, copy and version of them."""
    having: dict[str, list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        for identity in _identities(outcome):
            having[identity].append(outcome)
    tags = {tag for outcome in outcomes for tag in outcome.tags}
    private_tags = {tag for tag in tags if PRIVATE in tag_keys([tag])}
    to_hide = [outcome for outcome in outcomes if private_tags.intersection(outcome.tags)]
    hidden = set()
    while to_hide:
        outcome = to_hide.pop()
        hidden.add(outcome.id)
        for identity in _identities(outcome):
            to_hide += having.pop(identity, ())
    return hidden


def _identities(outcome: Outcome) -> Iterator[str]:
    """Two deposits that share one of these are the same source, or versions of it."""
    yield outcome.id
    if outcome.earlier and outcome.kind in (OutcomeKind.DUPLICATE, OutcomeKind.REVISION):
        yield outcome.earlier
    if outcome.fingerprint:
        yield outcome.fingerprint
    yield from outcome.links
