"""Finds what goes with a deposit when it is forgotten, and where its words would stay."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path

from retenu.home import Home
from retenu.records import scan_archive
from retenu.records.forgetting.manifest import Manifest
from retenu.records.outcome import TEXT_FILE, Outcome
from retenu.spool.result_kinds import OutcomeKind
from retenu.system import untrusted_files
from retenu.system.errors import Failure
from retenu.text.resemblance import resemble

_LINKS_FILE_PREFIX = "links"
_UNREADABLE = (OSError, ValueError, TypeError, KeyError, RecursionError)


def belongings(home: Home, main: Outcome, outcomes: list[Outcome]) -> list[Outcome]:
    """`main`, then its repeats, and the dismissed deposits and set-aside cards of its source."""
    others = [each for each in outcomes if each.id != main.id]
    found = [main]
    found += [
        each for each in others if each.kind == OutcomeKind.DUPLICATE and each.earlier == main.id
    ]
    found += [
        each
        for each in others
        if each.kind == OutcomeKind.DISMISSED and any(_same_source(each, one) for one in found)
    ]
    ours = {each.deposit for each in found}
    theirs = {each.deposit for each in others if each.kind != OutcomeKind.ASIDE} - ours
    cards = (each for each in others if each.kind == OutcomeKind.ASIDE)
    return found + [
        each for each in cards if each.deposit not in theirs and _is_card_of(home, each, found)
    ]


def words_left_elsewhere(home: Home, going: list[Outcome], outcomes: list[Outcome]) -> list[str]:
    """A sentence for each thing that holds words of `going`, but is another deposit's."""
    ids = {each.id for each in going}
    staying = (each for each in outcomes if each.id not in ids)
    sentences = [sentence for each in staying for sentence in _words_in(home, each, going)]
    for folder in sorted(home.forgotten.glob("[!.]*")):
        if folder.name != going[0].id and _holds_words(folder, going):
            sentences.append(f"{folder}, which you forgot earlier, has words of it too")
    return sentences


def _holds_words(folder: Path, going: list[Outcome]) -> bool:
    with contextlib.suppress(Failure):  # `restore` reports a damaged one
        if manifest := Manifest.read(folder):
            return any(
                other.earlier == ours.id or _same_source(other, ours) or _same_list(other, ours)
                for other in (*manifest.outcomes, *manifest.mentions)
                for ours in going
            )
    return False


def _same_list(holder: Outcome, link: Outcome) -> bool:
    """Whether `holder` was archived with the file of links that `link` came in."""
    has_list = any(name.startswith(_LINKS_FILE_PREFIX) for name in holder.files)
    return has_list and (holder.entry, holder.at) == (link.entry, link.at)


def _words_in(home: Home, other: Outcome, going: list[Outcome]) -> Iterator[str]:
    folder = scan_archive.folder_of(home.archive, other)
    if other.has_own_note:
        places = f"{other.note_in(home.root)} and {folder}"
        if other.earlier == going[0].id:
            how = "names it and quotes what changed"
            how = how if other.kind == OutcomeKind.REVISION else "resembles it and names it"
            yield f"the note {other.id} {how}, in {places}"
        elif any(_same_source(other, each) for each in going):
            yield f"the note {other.id} has the same source, in {places}"
    for name in other.files:
        if name.startswith(_LINKS_FILE_PREFIX) and _lists_any(other, folder / name, going):
            yield f"your file of links lists it, and is kept with {other.id} as {folder / name}"


def _same_source(one: Outcome, other: Outcome) -> bool:
    return not _marks(one).isdisjoint(_marks(other))


def _marks(outcome: Outcome) -> set[str]:
    originals = (sha256 for name, sha256 in outcome.files.items() if name.startswith("original"))
    marks = {outcome.deposit, outcome.url, outcome.fingerprint, *outcome.links, *originals}
    return {mark for mark in marks if mark}


def _lists_any(holder: Outcome, path: Path, going: list[Outcome]) -> bool:
    links = [each for each in going if each.url]
    if any(_same_list(holder, each) for each in links):
        return True
    with contextlib.suppress(OSError), untrusted_files.open_regular(path) as file:
        content = file.read() if links else b""
        return any(each.source.encode(errors="replace") in content for each in links)
    return False


def _is_card_of(home: Home, aside: Outcome, going: list[Outcome]) -> bool:
    if any(name.startswith(_LINKS_FILE_PREFIX) for name in aside.files):
        return False
    if any(each.deposit == aside.deposit for each in going):
        return True
    # A file that was renamed or edited after it was read left a card under another id.
    ours, theirs = _text(home, going[0]), _text(home, aside)
    return bool(ours and theirs) and (ours == theirs or resemble(ours, theirs))


def _text(home: Home, outcome: Outcome) -> str:
    """A card of format 1 is one JSON file, with its text inside."""
    folder = scan_archive.folder_of(home.archive, outcome)
    text_file = outcome.current_file(TEXT_FILE)
    for name in (text_file, *(name for name in outcome.files if name.endswith(".json"))):
        with contextlib.suppress(*_UNREADABLE), untrusted_files.open_regular(folder / name) as file:
            text = file.read().decode()
            return text if name == text_file else str(json.loads(text)["document"]["text"])
    return ""
