"""Changes to a note in a vault, while other programs use its files too."""

import os
import shutil
import stat
import tempfile
from pathlib import Path

import pytest

from retenu.filer.destinations import NoteUpdate, replacing
from retenu.filer.destinations.appending import missing_part
from retenu.system.errors import Failure
from retenu.system.leases import Writers
from support.changes import FiledNote
from support.owner import Owner
from support.web import essay

MINE = b"My own thought.\n"


@pytest.fixture
def bees(owner):
    owner.add(essay("Bees"))
    assert owner.kinds() == ["filed"]
    return FiledNote(owner)


@pytest.fixture
def note(bees):
    return bees.owner.home.vault / "Bees.md"


@pytest.fixture
def no_leases(monkeypatch):
    """As on macOS, or for a file that belongs to another account."""
    monkeypatch.setattr(replacing, "writers_of", lambda file: Writers.UNKNOWN)


def files_in(folder):
    return {str(x.relative_to(folder)): x.read_bytes() for x in folder.rglob("*") if x.is_file()}


def test_note_that_is_open_for_writing_stays_the_same_file(bees, note):
    with open(note, "ab") as editor:
        assert bees.update(why="for the talk") == NoteUpdate.APPENDED
        editor.write(MINE)

    assert note.read_bytes().endswith(MINE) and b"for the talk" in note.read_bytes()


def test_late_save_to_a_replaced_note_is_reported_then_added_once(owner, bees, note, no_leases):
    with open(note, "ab") as editor:
        assert bees.update(why="for the talk") == NoteUpdate.REPLACED
        editor.write(MINE)
    [(hidden, change)] = bees.destination().changed_sources(bees.outcome)
    assert change == "edited" and Path(hidden).read_bytes().endswith(MINE)

    for _ in range(2):
        owner.run()

    assert note.read_bytes().count(MINE) == 1 and b"for the talk" in note.read_bytes()
    assert list(bees.destination().changed_sources(bees.outcome)) == []


def test_late_save_is_kept_through_forget_and_restore(bees, note, no_leases, tmp_path):
    with open(note, "ab") as editor:
        bees.update(why="for the talk")
        bees.destination().take_out(bees.outcome, tmp_path / "out")
        assert files_in(note.parent) == {}
        editor.write(MINE)

    bees.destination().put_back(bees.outcome, tmp_path / "out")

    assert note.read_bytes().count(MINE) == 1


def test_replaced_note_keeps_its_mode(bees, note):
    for mode in (0o600, 0o664):
        note.chmod(mode)
        assert bees.update(why=f"mode {mode}") == NoteUpdate.REPLACED
        assert stat.S_IMODE(note.stat().st_mode) == mode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_section_matches_the_note_and_is_completed_if_cut_short(encoding, line_end):
    before = f"Mine{line_end}to the end".encode(encoding)
    whole = before + missing_part(before, "## Ajouté\n\nWhy", "k1")

    lines = whole.decode(encoding).split(line_end)
    assert lines == ["Mine", "to the end", "", "## Ajouté", "", "Why", "", "<!-- retenu k1 -->", ""]
    for end in range(len(before) + 12, len(whole) + 1):
        completed = whole[:end] + missing_part(whole[:end], "## Ajouté\n\nWhy", "k1")
        assert whole.startswith(completed) and whole.rstrip(b"\r\n\0") in completed


def test_section_cut_short_after_a_final_newline_is_completed():
    whole = MINE + missing_part(MINE, "## Added\n\nWhy", "k1")

    assert whole[:-20] + missing_part(whole[:-20], "## Added\n\nWhy", "k1") == whole


def test_owners_note_in_the_place_of_a_moved_one_is_left_alone(bees, note, tmp_path):
    moved = note.rename(note.with_name("Moved.md"))
    note.write_bytes(MINE)

    bees.update(why="for the talk")
    assert b"for the talk" in moved.read_bytes()
    bees.destination().take_out(bees.outcome, tmp_path / "out")

    assert files_in(note.parent) == {"Bees.md": MINE}


def test_trashed_note_and_one_without_its_id_go_and_come_back(bees, note, tmp_path):
    (note.parent / ".trash").mkdir()
    for name in ("Bees 1.md", ".trash/Bees.md"):
        shutil.copy(note, note.parent / name)
    note.write_text(note.read_text().split("---\n", 2)[2])  # without its id
    before = files_in(note.parent)

    bees.destination().take_out(bees.outcome, tmp_path / "out")
    assert files_in(note.parent) == {}
    bees.destination().put_back(bees.outcome, tmp_path / "out")

    assert files_in(note.parent) == before


def test_two_files_with_the_notes_id_come_back_as_one(owner, bees, note, tmp_path):
    note.with_name("Bees 1.md").write_bytes(note.read_bytes() + MINE)
    bees.destination().take_out(bees.outcome, tmp_path / "out")

    bees.destination().put_back(bees.outcome, tmp_path / "out")

    assert owner.notes() == [note] and note.read_bytes().count(MINE) == 1


def test_note_saved_again_after_it_was_taken_out_becomes_one_note(owner, bees, note, tmp_path):
    in_the_editor = note.read_bytes() + b"Typed later.\n"
    note.write_bytes(note.read_bytes() + MINE)
    bees.destination().take_out(bees.outcome, tmp_path / "out")
    note.write_bytes(in_the_editor)

    bees.destination().put_back(bees.outcome, tmp_path / "out")

    assert owner.notes() == [note]
    assert note.read_bytes().startswith(in_the_editor) and MINE in note.read_bytes()


def test_note_that_is_open_is_not_copied_to_another_file_system(bees, note):
    before = files_in(note.parent)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as other:
        assert os.stat(other).st_dev != note.stat().st_dev
        with open(note, "ab") as editor:
            with pytest.raises(Failure, match="open for writing"):
                bees.destination().take_out(bees.outcome, Path(other))
            editor.write(MINE)
        bees.destination().take_out(bees.outcome, Path(other))
        assert files_in(note.parent) == {}
        bees.destination().put_back(bees.outcome, Path(other))

    assert files_in(note.parent) == before | {"Bees.md": before["Bees.md"] + MINE}


@pytest.mark.parametrize("edited", [None, "Bees.md", "sources/Bees.txt"])
def test_text_of_format_1_stays_until_its_note_is_taken_out(tmp_path, edited):
    old = Owner(shutil.copytree(Path(__file__).parents[1] / "fixtures/home-1", tmp_path / "old"))
    vault, bees = old.home.vault, FiledNote(old)
    if edited:
        (vault / edited).write_bytes((vault / edited).read_bytes() + MINE)

    text = (vault / "sources/Bees.txt").read_bytes()

    bees.update(why="for the talk")
    bees.update(text="A line that a better parser finds.")

    assert (vault / "sources/Bees (source).md").exists()
    assert (vault / "sources/Bees.txt").read_bytes() == text
    bees.destination().take_out(bees.outcome, tmp_path / "out")
    assert not [name for name in files_in(vault) if "Bees" in name]
