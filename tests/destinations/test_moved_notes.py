"""Finding a note that the owner moved or deleted."""

import sys
from pathlib import Path

import pytest

from retenu.filer.destinations.vault import Vault
from support.web import essay


@pytest.fixture
def look_up(owner):
    """Files one note, and looks for it as each deposit does: with a new Vault."""
    owner.add(essay("Bees"))
    owner.run()
    [outcome] = owner.outcomes()
    return lambda: Vault(owner.home).look_up(outcome)


@pytest.mark.parametrize("change", ["moved", "deleted"])
def test_a_second_look_opens_no_other_note(owner, look_up, change):
    vault, opened = owner.home.vault, []
    (vault / "Mine.md").write_text("My own note.")
    (vault / "Bees.md").rename(vault / ("Apis.md" if change == "moved" else ".trashed"))
    assert look_up()[1] == change
    (vault / "New.md").write_text("Another of mine.")

    def note_opens(frame, event, argument):
        if event == "call" and frame.f_code.co_name == "open_regular":
            opened.append(Path(frame.f_locals["path"]).name)

    sys.setprofile(note_opens)
    try:
        assert look_up()[1] == change
    finally:
        sys.setprofile(None)

    assert "Bees.md" in opened and "Mine.md" not in opened


def test_a_note_is_followed_through_each_move(owner, look_up):
    vault = owner.home.vault
    (vault / "a/b").mkdir(parents=True)
    (vault / ".trash").mkdir()
    (vault / "Bees.md").rename(vault / "a/b/One.md")
    assert look_up() == ("notes/a/b/One.md", "moved")
    (vault / "a").rename(vault / "c")
    assert look_up() == ("notes/c/b/One.md", "moved")
    (vault / "c/b/One.md").rename(vault / ".trash/One.md")
    (vault / "c/b/One.md").write_text("Another note under that name.")
    assert look_up() == (None, "deleted")
    (vault / ".trash/One.md").replace(vault / "c/b/One.md")
    assert look_up() == ("notes/c/b/One.md", "moved")


def test_a_damaged_index_costs_only_time(owner, look_up):
    (owner.home.vault / "Bees.md").rename(owner.home.vault / "Apis.md")
    cache = owner.home.ledger.with_name("notes.cache")
    cache.write_text("rot " * 500)
    assert look_up() == look_up() == ("notes/Apis.md", "moved")
    assert cache.read_bytes().startswith(b"SQLite")
