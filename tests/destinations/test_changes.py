"""What every destination promises when a filed note is updated, taken out or put back."""

import pytest

from retenu.filer.destinations import NoteUpdate
from support.changes import FiledNote
from support.web import essay


@pytest.fixture
def bees(owner, place):
    owner.add(essay("Bees"), tags=("hives",))
    assert owner.kinds() == ["filed"]
    return FiledNote(owner)


def test_untouched_note_is_replaced_where_it_lies(place, bees):
    [before] = place.notes()

    assert bees.update(why="for the talk", title="Dances", tags=["talks"]) == NoteUpdate.REPLACED

    [note] = place.notes()
    assert (note.location, note.title, note.tags) == (before.location, "Dances", ["talks"])
    assert "for the talk" in note.body and "## Added" not in note.body
    assert bees.destination().look_up(bees.outcome)[1] == ""
    assert list(bees.destination().changed_sources(bees.outcome)) == []


def test_edited_note_gets_each_section_once_and_keeps_every_byte(place, bees):
    place.edit(*place.notes())
    [edited] = place.notes()

    assert bees.update(why="first") == bees.update(why="second") == NoteUpdate.APPENDED

    [note] = place.notes()
    assert note.body.startswith(edited.body) and note.kept == edited.kept
    assert [note.body.count(f"## Added\n\n{why}\n") for why in ("first", "second")] == [1, 1]


def test_moved_note_is_replaced_there_and_still_leads_to_its_copy(place, bees):
    place.move(*place.notes())

    assert bees.update(why="for the talk") == NoteUpdate.REPLACED

    [note] = place.notes()
    assert "for the talk" in note.body and "Bees" in note.title and note.kept
    assert bees.destination().look_up(bees.outcome)[0] == note.location


def test_deleted_note_comes_back_only_when_asked(place, bees):
    place.delete(*place.notes())

    assert bees.update(why="for the talk") == NoteUpdate.GONE
    assert place.notes() == []

    assert bees.update(bring_back=True) != NoteUpdate.GONE
    [note] = place.notes()
    assert note.kept and bees.destination().look_up(bees.outcome)[0] == note.location


def test_new_text_replaces_the_copy_of_an_untouched_note(place, bees):
    bees.update(text="Wasps are not bees.")

    [note] = place.notes()
    assert "Wasps are not bees." in note.kept and place.copies() == [note.kept]
    assert bees.update(why="later") == NoteUpdate.REPLACED


def test_edited_copy_stays_and_a_new_text_gets_its_own(place, bees):
    place.edit_copy()
    [edited] = place.copies()

    bees.update(why="for the talk")
    assert place.copies() == [edited]

    bees.update(text="Wasps are not bees.")
    [note] = place.notes()
    assert "Wasps are not bees." in note.kept
    assert sorted(place.copies()) == sorted([edited, note.kept])


def test_edited_note_keeps_the_copy_that_it_links_to(place, bees):
    place.edit(*place.notes())
    [before] = place.copies()

    bees.update(text="Wasps are not bees.")

    assert before in place.copies() and len(place.copies()) == 2


@pytest.mark.parametrize("action", ["edit", "move"])
def test_note_is_taken_out_whole_and_put_back_as_it_was(place, bees, tmp_path, action):
    getattr(place, action)(*place.notes())
    place.edit_copy()
    before, folder = (place.notes(), place.copies()), tmp_path / "out" / "bees"

    for _ in range(2):
        bees.destination().take_out(bees.outcome, folder)
        assert place.is_empty()
    for _ in range(2):
        assert bees.destination().put_back(bees.outcome, folder) == bees.outcome
        assert (place.notes(), place.copies()) == before


def test_note_is_put_back_beside_another_that_took_its_name(owner, place, bees, tmp_path):
    [first] = place.notes()
    bees.destination().take_out(bees.outcome, tmp_path / "out")
    owner.add(essay("Bees", seed="another"))
    owner.run()
    [second] = place.notes()

    bees.outcome = bees.destination().put_back(bees.outcome, tmp_path / "out")

    seen = sorted((note.body, note.kept) for note in place.notes())
    assert seen == sorted((note.body, note.kept) for note in (first, second))
    assert bees.update(why="for the talk") == NoteUpdate.REPLACED
    assert second in place.notes() and len(place.copies()) == 2
