"""Takes all that belongs to a note out of the vault, and puts it back."""

import contextlib
import os
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from retenu.filer.destinations.appending import append_bytes, read_if_present
from retenu.filer.destinations.replacing import HIDDEN_SUFFIX
from retenu.filer.destinations.vault_kept_files import kept_files
from retenu.filer.destinations.vault_moves import (
    MOVING_SUFFIX,
    files_under,
    is_same,
    move,
    remove_empty,
)
from retenu.filer.destinations.vault_sources import PICTURES_SUFFIX, SUFFIXES
from retenu.home import Home
from retenu.home.signs_of_use import COPY_SUFFIX, copy_id, markdown_files, note_id
from retenu.records.outcome import Outcome
from retenu.system import durable, untrusted_files

_MERGE_HEADING = b"\n\n## This note as it was when it was forgotten\n\n"


def take_out(home: Home, outcome: Outcome, folder: Path) -> None:
    """It looks again until nothing is left, since the owner may move or save a file meanwhile."""
    kept = kept_files(home, outcome)
    while paths := _belongings(home, outcome, kept):
        for path in paths:
            with contextlib.suppress(FileNotFoundError):
                if durable.is_scratch(path.name):
                    durable.discard(path)
                    durable.sync_folder(path.parent)
                else:
                    move(path, folder / path.relative_to(home.vault), outcome.id)
    emptied = {home.vault / path.parent.relative_to(folder) for path in files_under(folder)}
    remove_empty(path for path in emptied if path.name.endswith(PICTURES_SUFFIX))
    for path in emptied:  # an interrupted attempt may not have flushed them
        for each in (folder / path.relative_to(home.vault), path):
            with contextlib.suppress(FileNotFoundError):
                durable.sync_folder(each)


def _belongings(home: Home, outcome: Outcome, kept: dict[Path, str]) -> list[Path]:
    """The note first, so that it never lacks its copy. Copies last: their id claims the rest."""
    id, notes, copies, hidden = outcome.id, [], [], []
    for parent, folders, names in os.walk(home.vault):
        paths = [Path(parent, name) for name in (*folders, *names)]
        hidden += [path for path in paths if path.name.startswith(f".retenu-{id}")]
        folders[:] = [name for name in folders if name == ".trash" or not name.startswith(".")]
        markdown = [path for path in paths if path.suffix == ".md"]
        notes += [path for path in markdown if note_id(path) == id]
        copies += [path for path in markdown if copy_id(path) == id]
    filed_at = home.root / (outcome.note or "")
    if filed_at.is_relative_to(home.vault) and _lost_its_id(filed_at, kept):
        notes.append(filed_at)
    others = [path for path in kept if _is_still_ours(path, id)]
    for copy in (path for path in copies if path.name.endswith(COPY_SUFFIX)):
        others += _files_named_after(copy, outcome)
    others = [path for path in others if path not in copies]
    return list(dict.fromkeys([*notes, *hidden, *others, *copies]))


def _lost_its_id(path: Path, kept: dict[Path, str]) -> bool:
    """A note whose properties were removed still links to its copy. The owner's own does not."""
    if note_id(path) or path.is_symlink() or not path.is_file():
        return False
    content = read_if_present(path) or b""
    return any(quote(os.fsencode(each.name)).encode() in content for each in kept)


def _is_still_ours(path: Path, id: str) -> bool:
    """If the owner removed the file, another note may have taken its name."""
    if path.is_symlink() or not path.is_file():
        return False
    named = path.parent if path.parent.name.endswith(PICTURES_SUFFIX) else path
    suffix = next((each for each in SUFFIXES if named.name.endswith(each)), None)
    if not suffix:  # the text of format 1, whose name no other note can take
        return True
    claimant = copy_id(named.with_name(named.name.removesuffix(suffix) + COPY_SUFFIX))
    return claimant in (id, None)


def _files_named_after(copy: Path, outcome: Outcome) -> list[Path]:
    """An update that was interrupted may have written files that no outcome lists."""
    name = copy.name.removesuffix(COPY_SUFFIX)
    paths = [x for x in files_under(copy.with_name(name + PICTURES_SUFFIX)) if not x.is_symlink()]
    documents = (copy.with_name(name + suffix) for suffix in SUFFIXES)
    originals = set(outcome.files.values())
    for path in documents:
        with contextlib.suppress(OSError):
            if untrusted_files.sha256_at(path) in originals:
                paths.append(path)
    return paths


def put_back(home: Home, outcome: Outcome, folder: Path) -> Outcome:
    id = outcome.id
    files = [x for x in files_under(folder) if not x.name.endswith((HIDDEN_SUFFIX, MOVING_SUFFIX))]
    notes = [path for path in files if note_id(path) == id]
    others = sorted((x for x in files if x not in notes), key=lambda path: copy_id(path) != id)
    # If another source has taken a name, all goes into a new folder, so that no link changes.
    apart = home.vault / f"Restored {id}"
    targets = {path: home.vault / path.relative_to(folder) for path in others}
    is_taken = any(_is_taken(target, path, id) for path, target in targets.items())
    base = apart if is_taken or apart.is_dir() else home.vault
    for path in others:
        move(path, base / path.relative_to(folder), id)
    for path in sorted(notes, key=lambda path: (".trash" in path.parts, len(path.name))):
        _put_note_back(home.vault, path, base / path.relative_to(folder), id)
    _settle_hidden_files(home.vault, folder, outcome)
    return outcome if base == home.vault else _relocated(home, outcome, base)


def _is_taken(target: Path, source: Path, id: str) -> bool:
    return os.path.lexists(target) and copy_id(target) != id and not is_same(source, target)


def _find_note(vault: Path, id: str) -> Path | None:
    return next((path for path in markdown_files(vault) if note_id(path) == id), None)


def _put_note_back(vault: Path, source: Path, target: Path, id: str) -> None:
    """An editor that had the note open may have saved it again. The two then become one."""
    present = None if ".trash" in target.relative_to(vault).parts else _find_note(vault, id)
    if not present:
        move(source, target, id)
        return
    content = read_if_present(source) or b""
    is_there = content in (read_if_present(present) or b"")
    append_bytes(present, b"" if is_there else _MERGE_HEADING + content)
    durable.sync_folder(present.parent)
    source.unlink()
    durable.sync_folder(source.parent)


def _settle_hidden_files(vault: Path, folder: Path, outcome: Outcome) -> None:
    """A hidden file that a move left behind is put back only if it holds a later save."""
    for path in files_under(folder):
        if path.name.endswith(MOVING_SUFFIX) and note_id(path) == outcome.id:
            target = vault / path.parent.relative_to(folder) / Path(outcome.note or "").name
            _put_note_back(vault, path, target, outcome.id)


def _relocated(home: Home, outcome: Outcome, base: Path) -> Outcome:
    def relocate(path: Path) -> str:
        path = base / path.relative_to(home.vault) if not path.is_relative_to(base) else path
        return str(path.relative_to(home.root) if path.is_relative_to(home.root) else path)

    written = {relocate(path): sha256 for path, sha256 in kept_files(home, outcome).items()}
    found = _find_note(base, outcome.id)
    note = relocate(found) if found else outcome.note
    if note and outcome.note_sha256:
        written[note] = outcome.note_sha256
    return replace(outcome, note=note, written=written)
