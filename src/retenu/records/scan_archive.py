"""Reads the archive back, trusting nothing in it, while the filer may be adding to it."""

import contextlib
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from retenu.records.outcome import NAME, TEXT, Outcome, Unreadable
from retenu.system import durable, untrusted_files
from retenu.system.errors import Failure

_OURS = re.compile(r".* \([0-9a-f]{12}\)", re.S)
_TYPES: dict[str, type] = {"files": dict, "links": list, "tags": list, "changes": list}
_TYPES |= dict.fromkeys(("id", "deposit", "entry", "archive"), str)


def folders(archive: Path) -> Iterator[Path]:
    """Each deposit's folder, staged or final. What else the owner keeps there is left out."""
    for day in (archive / name for name in sorted(os.listdir(archive))):
        if day.name[:4].isdigit() and day.is_dir():
            for folder in (day / name for name in sorted(os.listdir(day))):
                named = is_staged(folder) or _OURS.fullmatch(folder.name)
                if folder.is_dir() and (named or os.path.lexists(folder / NAME)):
                    yield folder


def staged_folder(archive: Path, outcome: Outcome) -> Path:
    return durable.scratch((archive / outcome.archive).parent, outcome.id)


def folder_of(archive: Path, outcome: Outcome) -> Path:
    final = archive / outcome.archive
    return final if final.exists() else staged_folder(archive, outcome)


def is_staged(folder: Path) -> bool:
    return durable.is_scratch(folder.name)


def outcome_in(folder: Path) -> Outcome:
    """Raises OSError or Unreadable. If the folder was renamed, the outcome has its new name."""
    try:
        with untrusted_files.open_regular(folder / NAME) as file:
            outcome = Outcome.from_json(file.read())
    except Failure as failure:
        raise Failure(failure.code, f"{folder}: {failure.message}") from None
    if any(type(getattr(outcome, key)) is not kind for key, kind in _TYPES.items()):
        raise Unreadable("an outcome cannot be read: a field has the wrong type")
    if is_staged(folder):
        return outcome
    return replace(outcome, archive=f"{folder.parent.name}/{folder.name}")


def kept_text(folder: Path, outcome: Outcome) -> str:
    """Empty if it is missing or has changed. An error that may pass is raised."""
    with contextlib.suppress(FileNotFoundError, untrusted_files.NotRegular):
        if untrusted_files.sha256_at(folder / TEXT) == outcome.files.get(TEXT):
            return (folder / TEXT).read_bytes().decode()
    return ""


def text_to_index(folder: Path, outcome: Outcome) -> str:
    """Empty if the ledger does not index it, or if it cannot be read."""
    with contextlib.suppress(OSError):
        return kept_text(folder, outcome) if outcome.has_own_note else ""
    return ""
