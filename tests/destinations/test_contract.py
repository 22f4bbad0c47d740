"""What every destination promises."""

from pathlib import Path

import pytest

from retenu.filer import destinations
from retenu.filer.archive import Archive
from retenu.filer.archived_card import load_archived_card
from retenu.filer.note.compose import Note
from support.owner import eventually
from support.web import essay, page


def destination(owner):
    return destinations.connect(owner.settings.destination, owner.settings)


def filed(owner, place):
    owner.add(essay("Bees"))
    assert owner.kinds() == ["filed"]
    [note] = place.notes()
    return note


def test_note_has_its_source_its_tags_and_the_kept_text(owner, place, web):
    url = web.serve("/bees", page("Why bees dance")) + "?utm_source=mail"
    owner.add_link(url, why="for the talk", tags=("été", "hives/old"))

    assert owner.kinds() == ["filed"]

    [note], [outcome], [archived] = place.notes(), owner.outcomes(), owner.archives()
    assert (note.title, note.source) == ("Why bees dance", url)
    assert {"été", "hives/old"} <= set(note.tags) == set(outcome.tags)
    assert "for the talk" in note.body and "## Summary" in note.body
    assert all(line in note.kept for line in (archived / "text.txt").read_text().splitlines()[1:])
    assert (archived / "note.md").read_text().endswith(note.body)
    assert [line["note"] for line in owner.json("log")] == [note.location]
    assert owner.json("status") == [{"filed": 1, "waiting": [], "held": []}]
    assert owner.left() == []


def test_two_sources_with_one_title_are_two_notes(owner, place):
    owner.add(essay("Bees", seed="one"))
    owner.add(essay("Bees", seed="two"))

    assert owner.kinds() == ["filed", "filed"]
    assert len({note.kept for note in place.notes()}) == 2


def test_untouched_note_is_found_unchanged(owner, place):
    owner.add(essay("L’été d’Œdipe 蜜蜂 🐝 *[a]*"), why="é🐝" * 40_000)
    assert owner.kinds() == ["filed"]

    [note], [outcome] = place.notes(), owner.outcomes()
    assert "é🐝" * 40_000 in note.body
    assert destination(owner).look_up(outcome) == (note.location, "")


def test_repeat_names_the_note_and_files_nothing_unless_asked_again(owner, place):
    note = filed(owner, place)
    owner.add(essay("Bees"), name="other name.txt")

    [result] = owner.run()

    assert (result.kind, result.detail) == ("duplicate", f"already filed as {note.location}")
    assert place.notes() == [note]
    owner.add(essay("Bees"), again=True)
    assert owner.kinds() == ["filed"]
    assert len(place.notes()) == 2


@pytest.mark.parametrize(
    ("action", "word"), [("edit", "edited"), ("move", "moved"), ("delete", "deleted")]
)
def test_what_the_owner_did_to_a_note_is_reported_and_stays(owner, place, action, word):
    getattr(place, action)(filed(owner, place))
    before, [outcome] = place.notes(), owner.outcomes()
    owner.add(essay("Bees"))

    [result] = owner.run()

    assert result.kind == "duplicate" and f"that note was {word} since" in result.detail
    assert place.notes() == before
    assert destination(owner).look_up(outcome) == (before[0].location if before else None, word)


def test_a_repeat_with_a_reason_amends_the_note(owner, place):
    filed(owner, place)
    owner.add(essay("Bees"), why="for the June talk")

    [result] = owner.run()

    assert result.kind == "duplicate" and "amended with your reason" in result.detail
    [note] = place.notes()
    assert "for the June talk" in note.body


def test_filing_resumed_after_the_note_was_written_leaves_it_alone(owner, place):
    note = filed(owner, place)
    place.edit(note)
    edited, [outcome], [archived] = place.notes(), owner.outcomes(), owner.archives()
    card = load_archived_card(archived)
    again = Note(outcome, card, Archive(owner.home.archive).original(outcome))

    location, markdown, written = destination(owner).file(again, resumed=True)

    assert (location, markdown) == (note.location, Path(archived, "note.md").read_text())
    assert place.notes() == edited != [note] and written == outcome.written


def test_revision_links_to_the_earlier_note(owner, place, web):
    url = web.serve("/bees", page("Bees", seed="first"))
    owner.add_link(url)
    owner.run()
    [first] = place.notes()
    owner.add_link(web.serve("/bees", page("Bees", seed="second")))

    assert owner.kinds() == ["revision"]

    [second] = [note for note in place.notes() if note != first]
    assert place.link_to(first) in second.body


def test_absence_is_one_piece_of_news_and_ends_by_itself(owner, place):
    owner.add(essay("Bees"))
    owner.add(essay("Wasps"))
    with place.away():
        # More often than any other cause is tried before it is held.
        results = owner.run() + [result for _ in range(6) for result in owner.file()]
        assert [result.kind for result in results] == ["waiting"] * 14
        assert sum(result.is_new_failure for result in results) == 1
        assert [item.code for item in owner.status().waiting] == ["destination-absent"] * 2
        assert owner.outcomes() == [] and owner.file(by_hand=False) == []

    eventually(lambda: owner.file(by_hand=False) and not owner.left())

    assert sorted(note.title for note in place.notes()) == ["Bees", "Wasps"]
