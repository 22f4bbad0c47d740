"""Decides which notes exist for an assistant, and which tags are the owner's own."""

import contextlib
import functools
import json
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from retenu.home import Home
from retenu.owner.recall.scope import Scope, tag_keys
from retenu.records import read_archive
from retenu.records.history import History
from retenu.records.outcome import Outcome
from retenu.spool.deposit import DEPOSIT_FILE
from retenu.spool.result_kinds import OutcomeKind
from retenu.system.untrusted_files import stamp
from retenu.text.tags import is_private, typed_tags

# A file's times are coarse, so two changes closer than this might leave the same stamp.
_SETTLED_SECONDS = 2


class Visibility:
    """The ledger at one moment. A note that is filed later is not visible through it."""

    def __init__(self, home: Home, required_tags: tuple[str, ...]) -> None:
        self._home = home
        self.notes, self._repeats = _read_ledger(home, required_tags, _ledger_version(home))

    def owner_tags(self, note: Outcome) -> list[str]:
        """Those given with the deposit or with a repeat of it. No source can choose these."""
        return _owner_tags(self._home, note, self._repeats)


class _Notes(NamedTuple):
    visible: Mapping[str, Outcome]  # by id, oldest first
    repeats: Mapping[str | None, list[Outcome]]  # by the id of the note that they repeat


def _ledger_version(home: Home) -> object:
    """Equal to an earlier result only if the ledger is sure not to have changed since."""
    with contextlib.suppress(FileNotFoundError):
        status = home.ledger.stat()
        if time.time() - status.st_ctime > _SETTLED_SECONDS:
            return stamp(status)
    return object()


@functools.lru_cache(maxsize=1)  # a large ledger takes much longer to read than to search
def _read_ledger(home: Home, required_tags: tuple[str, ...], _version: object) -> _Notes:
    with History.open(home) as history:
        outcomes = history.since(0)
    repeats: dict[str | None, list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        if outcome.kind == OutcomeKind.DUPLICATE:
            repeats[outcome.earlier].append(outcome)
    hidden, required = _private_ids(outcomes), Scope(required_tags).required_keys
    visible = {
        note.id: note
        for note in outcomes
        if note.has_own_note
        and note.id not in hidden
        and (not required or required <= tag_keys(_owner_tags(home, note, repeats)))
    }
    return _Notes(visible, repeats)


def _owner_tags(
    home: Home, note: Outcome, repeats: Mapping[str | None, list[Outcome]]
) -> list[str]:
    deposits = (note, *repeats.get(note.id, ()))
    typed = (tag for each in deposits for tag in _typed_with(home, each))
    return list(dict.fromkeys(tag for tag in typed if not note.was_untagged(tag)))


def _typed_with(home: Home, outcome: Outcome) -> list[str]:
    if outcome.owner_tags is not None:
        return outcome.owner_tags
    try:
        record = json.loads("".join(read_archive.lines(home, outcome, DEPOSIT_FILE)))
        return typed_tags(record["tags"])
    except (ValueError, TypeError, KeyError):  # a dropped file has no such record
        return []


def _private_ids(outcomes: list[Outcome]) -> set[str]:
    """The deposits tagged private, with every repeat, copy and version of them."""
    having: dict[str, list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        for identity in _identities(outcome):
            having[identity].append(outcome)
    tags = {tag for outcome in outcomes for tag in outcome.tags_and_keywords}
    private_tags = set(filter(is_private, tags))
    untagged = {outcome.id: outcome for outcome in outcomes if outcome.untagged}

    def is_tagged_private(outcome: Outcome) -> bool:
        repeated = None if outcome.has_own_note else untagged.get(outcome.earlier or "")
        its_tags = private_tags.intersection(outcome.tags_and_keywords)
        return not all(repeated and repeated.was_untagged(tag) for tag in its_tags)

    to_hide = list(filter(is_tagged_private, outcomes))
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
    if outcome.was_version_of:
        yield outcome.was_version_of
    if outcome.fingerprint:
        yield outcome.fingerprint
    yield from outcome.links
