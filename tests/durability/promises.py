"""What must be true of a home: at any instant, and once the work is done."""

import glob
import hashlib
import os
import re
import sqlite3
from contextlib import closing
from urllib.parse import unquote

from retenu.filer.verify.check import FindingKind, verify_home
from retenu.system.durable import is_scratch


def visible(folder):
    return sorted(name for name in os.listdir(folder) if not is_scratch(name))


def damage(owner):
    return [
        finding for finding in verify_home(owner.settings)[1] if finding.kind != FindingKind.INFO
    ]


def bytes_in(folder):
    return {path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def no_half_note(owner):
    for note in owner.notes():
        text = note.read_text()
        last = text.rstrip("\n").rpartition("\n")[2]
        whole = text.startswith("---\n") and "archive/" in last and text.endswith(")\n")
        assert whole, f"half a note: {text!r}"
        source = owner.home.vault / "sources" / f"{note.stem} (source).md"
        if (older := source.with_name(f"{note.stem}.txt")).exists():
            source = older
        assert source.is_file() and source.stat().st_size, f"{note.name} came before its source"
        for target in re.findall(r"\]\(([^:#)]+)[#)]", note.read_text()):
            assert (note.parent / unquote(target)).is_file(), f"{target} is missing"


def recorded(owner, outcome):
    """The hash of each file in the vault. An older outcome has only a note and a .txt."""
    note = owner.root / outcome.note
    if text := next((note.parent / "sources").glob(f"{glob.escape(note.stem)}.txt"), None):
        return {note: outcome.note_sha256, text: outcome.files["text.txt"]}
    return {owner.root / path: sha256 for path, sha256 in outcome.written.items()}


def all_is_filed(owner, kinds, originals=()):
    """Each deposit has its outcome, its archive and at most its one note, and nothing is left."""
    home, outcomes = owner.home, owner.outcomes()
    assert sorted(each.kind for each in outcomes) == sorted(kinds), outcomes
    written = [each for each in outcomes if each.has_own_note]
    assert owner.notes() == sorted(owner.root / each.note for each in written), owner.notes()
    files = (path for path in home.vault.rglob("*") if path.is_file())
    assert {
        path: hashlib.sha256(path.read_bytes()).hexdigest()
        for path in files
        if not any(map(is_scratch, path.parts))
    } == dict(item for each in written for item in recorded(owner, each).items())
    no_half_note(owner)
    for each in written:
        note, folder = owner.root / each.note, home.archive / each.archive
        assert note.read_bytes() == (folder / "note.md").read_bytes(), f"{note} is not whole"
    for each in outcomes:
        found = {
            path.name: hashlib.sha256(path.read_bytes()).hexdigest()
            for path in (home.archive / each.archive).glob("*")
            if path.name != "outcome.json"
        }
        assert found == each.files, f"{each.archive} is not whole"
    assert set(originals) <= bytes_in(home.archive), "an original is not in the archive"
    nothing_is_left(owner)


def nothing_is_left(owner):
    home = owner.home
    for folder in (home.inbox, home.exchange, home.requests, home.failures("filer")):
        assert not visible(folder), f"{folder.name} still holds {visible(folder)}"
    assert not list(home.state("reader").glob("stages/*")), "a stage's result is still kept"
    assert not list(home.archive.glob("*/.*")), "a folder is still staged"
    assert not damage(owner), damage(owner)
    if home.ledger.exists():
        with closing(sqlite3.connect(home.ledger)) as ledger:
            states = {state for (state,) in ledger.execute("SELECT state FROM outcomes")}
        assert states <= {"finished"}, states
