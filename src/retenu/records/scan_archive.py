"""Finds and reads the archive's folders, which may be damaged or still being written."""

import contextlib
import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from retenu.records.outcome import (
    OUTCOME_FILE,
    TEXT_FILE,
    Outcome,
    UnreadableOutcome,
    outcome_file,
)
from retenu.spool.deposit import DEPOSIT_FILE
from retenu.system import durable, untrusted_files
from retenu.system.errors import Failure
from retenu.text.tags import typed_tags

_FOLDER_NAME = re.compile(r".* \([0-9a-f]{12}\)", re.S)  # "Title (id)"
_VERSION_NAME = re.compile(r"version-([1-9][0-9]*)")
_FIELD_TYPES: dict[str, type] = {
    "id": str,
    "deposit": str,
    "entry": str,
    "archive": str,
    "files": dict,
    "links": list,
    "tags": list,
    "keywords": list,
    "changes": list,
    "version": int,
    "reasons": list,
    "untagged": list,
}


def folders(archive: Path) -> Iterator[Path]:
    """Each deposit's folder, staged or final. Folders that the owner added are skipped."""
    for day in (archive / name for name in sorted(os.listdir(archive))):
        if day.name[:4].isdigit() and day.is_dir():
            for folder in (day / name for name in sorted(os.listdir(day))):
                has_our_name = is_staged(folder) or _FOLDER_NAME.fullmatch(folder.name)
                if folder.is_dir() and (has_our_name or os.path.lexists(folder / OUTCOME_FILE)):
                    yield folder


def staged_folder(archive: Path, outcome: Outcome) -> Path:
    """The hidden name that an outcome's folder has until its filing is complete."""
    return durable.scratch((archive / outcome.archive).parent, outcome.id)


def folder_of(archive: Path, outcome: Outcome) -> Path:
    """Where the outcome's folder is now: under its final name, or still staged."""
    final = archive / outcome.archive
    return final if final.exists() else staged_folder(archive, outcome)


def staging_folder(folder: Path) -> Path:
    """Exists in an archive folder from the start of a new version until the ledger has it."""
    return durable.scratch(folder, "version")


def newest_outcome_file(folder: Path) -> Path:
    """A version that has been deleted does not hide the later ones."""
    matches = filter(None, map(_VERSION_NAME.fullmatch, os.listdir(folder)))
    version = max((int(match[1]) for match in matches), default=1)
    return folder / outcome_file(version)


def is_staged(folder: Path) -> bool:
    return durable.is_scratch(folder.name)


def outcome_in(folder: Path) -> Outcome:
    """Read a folder's newest outcome.json, or raise OSError or UnreadableOutcome.

    The outcome's `archive` is set to the folder's present name, in case the owner renamed it.
    """
    try:
        with untrusted_files.open_regular(newest_outcome_file(folder)) as file:
            outcome = Outcome.from_json(file.read())
    except Failure as failure:
        raise Failure(failure.code, f"{folder}: {failure.message}") from None
    if any(type(getattr(outcome, key)) is not expected for key, expected in _FIELD_TYPES.items()):
        raise UnreadableOutcome("an outcome cannot be read: a field has the wrong type")
    if is_staged(folder):
        return outcome
    return replace(outcome, archive=f"{folder.parent.name}/{folder.name}")


def kept_text(folder: Path, outcome: Outcome) -> str:
    """The source's text, or an empty string if it is missing or altered. I/O errors are raised."""
    name = outcome.current_file(TEXT_FILE)
    with contextlib.suppress(FileNotFoundError, untrusted_files.NotRegular):
        if untrusted_files.sha256_at(folder / name) == outcome.files.get(name):
            return (folder / name).read_bytes().decode()
    return ""


def text_to_index(folder: Path, outcome: Outcome) -> str:
    """The source's text, or an empty string if it has no note of its own or cannot be read."""
    with contextlib.suppress(OSError):
        return kept_text(folder, outcome) if outcome.has_own_note else ""
    return ""


def owner_tags(folder: Path, outcome: Outcome) -> list[str]:
    """The tags typed with a deposit. In format 1, only its deposit.json tells them apart."""
    if outcome.owner_tags is not None or not outcome.tags:
        return outcome.owner_tags or []
    try:
        with untrusted_files.open_regular(folder / DEPOSIT_FILE) as file:
            return typed_tags(json.load(file)["tags"])
    except (OSError, ValueError, TypeError, KeyError):  # a dropped file has no such record
        return []
