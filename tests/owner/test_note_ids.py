"""An ID may be an id, its beginning, a note's path or a deposited link."""

import shutil
from dataclasses import replace

import pytest

from retenu.owner.deposit import Door
from retenu.owner.note_ids import find_note_id
from retenu.records.ledger import Ledger
from retenu.records.schema import RowState
from retenu.system.errors import Failure
from support.owner import Owner
from support.web import essay, page

URL = "https://www.example.org/bees?utm_source=mail"


@pytest.fixture(scope="module")
def filed(tmp_path_factory):
    owner = Owner(tmp_path_factory.mktemp("ids") / "home")
    door = Door(owner.home, "add")
    door.file(page("Été des abeilles").encode(), "a.html", URL)
    owner.add(essay("Wasps"))
    owner.run()
    door.file(page("Été des abeilles").encode(), "a.html", "https://mirror.example.net/b")
    assert owner.kinds() == ["duplicate"]
    return owner


@pytest.fixture
def copy(filed, tmp_path):
    return Owner(shutil.copytree(filed.root, tmp_path / "copy"))


def test_every_way_to_name_a_note_gives_its_id(filed, monkeypatch):
    bees, _, repeat = filed.outcomes()
    note = filed.home.vault / "Été des abeilles.md"
    monkeypatch.chdir(filed.home.inbox)
    monkeypatch.setenv("HOME", str(filed.root))
    ways = [bees.id, f" {bees.id[:7].upper()}\n", repeat.id]
    ways += [URL, "example.org/bees/", "http://example.org/bees#top", repeat.url]
    ways += [str(note), f"../notes/{note.name}", f"~/notes/{note.name}", note.as_uri()]
    ways += [note.name, note.stem, f"sources/{note.stem} (source).md"]
    assert {way: find_note_id(filed.home, way) for way in ways} == dict.fromkeys(ways, bees.id)
    assert filed.json("show", note)[0]["id"] == bees.id


def test_a_note_is_known_after_it_was_moved_stripped_or_deleted(copy):
    wasps, note = copy.outcomes()[1], copy.home.vault / "Wasps.md"
    (copy.home.vault / "read").mkdir()
    moved = note.rename(copy.home.vault / "read/Stings.md")
    for way in (moved, "read/Stings", note):
        assert find_note_id(copy.home, str(way)) == wasps.id
    note.write_text("The owner has rewritten it all.")
    assert find_note_id(copy.home, str(note)) == wasps.id


def test_a_joplin_link_names_its_note(copy):
    joplin_id = "0123456789abcdef" * 2
    link = f"joplin://x-callback-url/openNote?id={joplin_id}"
    wasps = replace(copy.outcomes()[1], note=link)
    with Ledger.open(copy.home) as ledger:
        ledger.advance([wasps], RowState.FINISHED)
    for way in (link, f"[Wasps](:/{joplin_id})"):
        assert find_note_id(copy.home, way) == wasps.id


def test_a_link_names_its_latest_revision(copy):
    changed = page("Été des abeilles", extra="<p>Correction: the keeper was misquoted.</p>")
    [revision] = Door(copy.home, "add").file(changed.encode(), "a.html", URL)
    assert copy.kinds() == ["revision"]
    assert find_note_id(copy.home, URL) == revision.id


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("f" * 12, "no note has this id"),
        ("https://me:secret@example.org/ants", "no note was filed from https://example.org/ants"),
        (__file__, "is not a note of this memory"),
        ("notes/Ants.md", "no note has this id, path or link: notes/Ants.md"),
        *((odd, "no note has") for odd in ("", "%", "a\0b", "x" * 5000, "caf\udce9.md")),
    ],
    ids=lambda value: ascii(value[-20:]),
)
def test_what_names_no_note_is_refused_plainly(filed, typed, said):
    with pytest.raises(Failure, match=said):
        find_note_id(filed.home, typed)


def test_a_held_deposit_is_retried_and_dismissed_by_its_link(owner, web):
    url = web.url("/gone")
    id = owner.add_link(f"{url}?utm_source=mail").id
    owner.run()
    assert id in owner.cli("retry", url).stdout
    assert "nothing waiting or held" in owner.cli("dismiss", web.url("/other"), code=None).stderr
    owner.cli("dismiss", url)
    assert owner.kinds() == ["dismissed"]
