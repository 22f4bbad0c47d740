"""`forget` moves all of a deposit into one folder, and `restore` brings it back."""

import shutil
import tempfile
from pathlib import Path

import pytest

from retenu.owner.assistant import read_log
from retenu.owner.changes import request_change
from retenu.owner.deposit import Door
from retenu.owner.digest import digest
from retenu.owner.forgetting.scrub import scrub
from retenu.owner.note_ids import find_note_id
from retenu.owner.recall import index, search
from retenu.owner.recall.memory import remembered
from retenu.owner.recall.note_places import NotePlaces
from retenu.owner.recall.scope import Scope
from retenu.owner.status import request
from retenu.owner.web_page.library.lists import Library
from retenu.owner.web_page.library.selection import GROUPS
from retenu.owner.web_page.pending.rows import rows
from retenu.spool.change_requests import Amendment, ChangeKind
from retenu.spool.inbox import Inbox
from retenu.system.errors import Failure
from support.assistant import asker, ids
from support.forgetting import (
    NAME,
    SOURCE,
    TAG,
    TEXT,
    TITLE,
    WORDS,
    assert_sound,
    delete_folder,
    deposit,
    forget,
    ledger_contents,
    restore,
    traces,
)
from support.owner import Owner
from support.web import essay, page

FIXTURES = Path(__file__).parent.parent / "fixtures"


def found(owner, query):
    return [hit.outcome.id for hit in search(owner.home, query).hits]


def files(*folders):
    return {x: x.read_bytes() for folder in folders for x in folder.rglob("*") if x.is_file()}


def log_query(owner, query, *ids):
    read_log.append(owner.home, {"client": "x", "tool": "search", "query": query, "ids": ids})


def queries(owner):
    return [read.query for read in read_log.reads(owner.home)]


@pytest.fixture
def used(owner):
    """The id of a note that was repeated, amended, edited, moved, searched for and read."""
    id = deposit(owner).id
    owner.add(essay("Bees"), "bees.md", tags=("insects",))
    owner.run()
    deposit(owner, why="a krendlop")
    request_change(owner.home, ChangeKind.AMEND, id, Amendment(tags=["wibnost"]))
    owner.run()
    note = owner.home.vault / f"{TITLE.title()}.md"
    (owner.home.vault / "Mine").mkdir()
    note = note.rename(owner.home.vault / "Mine" / f"On {TITLE}.md")
    note.write_text(note.read_text() + "My own frobnak.\n")
    assert found(owner, TEXT) == [id]
    assert NotePlaces(owner.home).current(owner.outcomes()[0]) == str(note)
    log_query(owner, "coleoptera", id)
    log_query(owner, f"{TEXT}s or Frobnak")
    log_query(owner, "the insects")
    assert_sound(owner)  # leaves a backup of the ledger, and the filer's cache of moved notes
    return id


def test_no_word_is_left_once_the_folder_is_deleted(owner, used):
    words = (*WORDS, "krendlop", "wibnost", "frobnak")
    (owner.home.ledger.parent / "before-1.sqlite").write_text(f"a damaged ledger: {TITLE}")
    folder = owner.home.forgotten / used

    assert str(folder) in owner.cli("forget", used[:6]).stdout
    assert str(folder) in owner.cli("run").stdout

    assert {word for each in traces(folder, words).values() for word in each} == set(words)
    assert_sound(owner)
    delete_folder(owner, used)
    assert traces(owner.root, words) == {}
    assert queries(owner) == ["", "", "the insects"]
    assert_sound(owner)
    log = owner.json("log")
    assert [line["outcome"] for line in log] == ["forgotten", "filed", "forgotten"]
    assert (log[0]["id"], log[0]["source"], log[0]["note"]) == (used, "", None)
    assert "forgotten already" in owner.cli("forget", used).stdout
    assert "was deleted" in owner.cli("restore", used, code=1).stderr


def test_a_folder_deleted_before_the_scrub_costs_the_earlier_queries_once(owner):
    first, second = deposit(owner).id, owner.add(essay("Bees")).id
    owner.run()
    log_query(owner, TEXT)
    forget(owner, first)
    delete_folder(owner, first)
    log_query(owner, "tides")
    scrub(owner.home)
    assert traces(owner.root) == {} and queries(owner) == ["", "tides"]

    log_query(owner, "ferries")
    forget(owner, second)
    scrub(owner.home)
    assert queries(owner) == ["", "tides", "ferries"]


def test_the_other_notes_are_found_as_before_once_the_index_is_refilled(owner, monkeypatch):
    monkeypatch.setattr(index, "_BATCH_SIZE", 2)
    gone, *others = [owner.add(essay(title)).id for title in ("Oaks", "Elms", "Ants", "Owls")]
    owner.run()
    request_change(owner.home, ChangeKind.AMEND, others[0], Amendment(reasons=["for June"]))
    owner.run()
    asked = ("", "gardener", "gardenr", "june", "owls", "oaks")
    before = [set(found(owner, query)) for query in asked]
    assert before[1] == {gone, *others} and before[3] == {others[0]}

    forget(owner, gone)
    scrub(owner.home)
    assert [set(found(owner, query)) for query in asked] == [each - {gone} for each in before]
    restore(owner, gone)
    assert [set(found(owner, query)) for query in asked] == before


def on_the_page(library):
    offered = dict.fromkeys(GROUPS, 10)
    return [row["id"] for row in library.notes(Scope(), 30, None, offered)["notes"]]


def test_it_is_out_of_every_view_until_it_is_restored(owner, used):
    kept = (owner.home.vault, owner.home.archive)
    before = files(*kept), ledger_contents(owner)
    bees = found(owner, "insects")
    library = Library(owner.home, None)
    assert used in on_the_page(library)

    assert [result.kind for result in forget(owner, used)] == ["forgotten"]

    assert found(owner, TEXT) == [] and found(owner, "") == bees
    assert TITLE not in digest(owner.home, 0).lower()
    assert on_the_page(library) == bees
    assert rows(owner.home, Inbox(owner.home.inbox))["ended"] == []
    assert ids(asker(owner)("recent")) == bees
    assert asker(owner)("read", id=used) == asker(owner)("read", id="0" * 12)

    assert [result.kind for result in restore(owner, used)] == ["restored"]

    assert (files(*kept), ledger_contents(owner)) == before
    assert found(owner, TEXT) == [used]
    assert list(owner.home.forgotten.iterdir()) == []


def test_deposited_again_it_is_filed_anew_and_not_restored_beside_that(owner):
    first = deposit(owner).id
    owner.run()
    request_change(owner.home, ChangeKind.FORGET, first)
    second = deposit(owner).id
    assert owner.kinds() == ["forgotten", "filed"]

    [result] = restore(owner, first)

    assert result.kind == "unchanged" and f"deposited again as {second}" in result.detail
    assert len(owner.notes()) == 1 and found(owner, TEXT) == [second]
    assert str(owner.home.forgotten / first) in forget(owner, second)[0].detail
    restore(owner, first)
    assert restore(owner, second)[0].kind == "unchanged"
    assert len(owner.notes()) == 1 and found(owner, TEXT) == [first]
    assert_sound(owner)


def test_a_note_filed_twice_on_purpose_is_named_and_can_be_restored(owner):
    first, second = deposit(owner).id, deposit(owner, again=True).id
    owner.run()
    assert f"{second} has the same source" in forget(owner, first)[0].detail
    assert restore(owner, first)[0].kind == "restored"


def test_a_dropped_file_goes_with_its_stray_card_and_can_be_dropped_again(owner):
    dropped = owner.home.inbox / f"{NAME}.md"
    dropped.write_text(SOURCE)
    owner.read()
    dropped.write_text(SOURCE + "\nOne more line, saved after it was read.\n")
    owner.run()
    assert any("Set aside" in folder.name for folder in owner.archives())
    [outcome], content = owner.outcomes(), next(owner.home.archive.rglob("original.md")).read_text()

    forget(owner, outcome.id)
    delete_folder(owner, outcome.id)

    assert traces(owner.root) == {}
    dropped.write_text(content)
    owner.read()
    assert_sound(owner)
    assert owner.kinds() == ["filed"]


def test_a_dropped_file_that_is_still_open_is_named_and_goes_once_it_is_closed(owner):
    with open(owner.home.inbox / f"{NAME}.md", "w") as file:
        file.write(SOURCE)
    owner.read()
    with open(owner.home.inbox / f"{NAME}.md", "a"):
        owner.file()
        [outcome] = owner.outcomes()
        assert f"{NAME}.md" in forget(owner, outcome.id)[0].detail.partition("still be writing")[2]
    owner.file()
    delete_folder(owner, outcome.id)
    assert traces(owner.root) == {}


def test_a_later_version_and_a_file_of_links_are_named_and_left_as_they_are(owner, web):
    url = web.serve("/a", page("Oaks", extra=f"<p>The {TEXT} lives under the bark of oaks.</p>"))
    first, last = (x.id for x in _add_list(owner, url, web.serve("/b", page("Elms"))))
    owner.run()
    holder = next(x.id for x in owner.outcomes() if "links.txt" in x.files)
    assert holder == last
    web.serve("/a", page("Oaks", extra="<p>Nothing at all lives under the bark of oaks.</p>"))
    later = owner.add_link(url).id
    assert owner.kinds() == ["revision"] and set(found(owner, TEXT)) == {first, later}
    before = files(owner.home.vault, owner.home.archive)

    said = owner.cli("forget", first).stdout
    owner.run()
    scrub(owner.home)

    assert f"the note {later} names it and quotes" in said and f"kept with {last}" in said
    left = [x for x in traces(owner.root, [TEXT]) if not x.startswith("forgotten/")]
    assert sorted(Path(x).name for x in left) == ["Oaks (2).md", "note.md"]
    assert all(str(owner.root / x).removesuffix("/note.md") in said for x in left)
    assert found(owner, TEXT) == []
    assert_sound(owner)
    restore(owner, first)
    assert files(owner.home.vault, owner.home.archive) == before


def _add_list(owner, *urls):
    return Door(owner.home, "add").file("\n".join(urls).encode(), "links.txt")


def test_forgetting_a_private_version_does_not_show_the_next_to_an_assistant(owner, web):
    first = owner.add_link(web.serve("/a", page("Oaks", "one")), tags=("private",)).id
    owner.run()
    owner.add_link(web.serve("/a", page("Oaks", "two")))
    assert owner.kinds() == ["revision"]
    forget(owner, first)
    assert ids(asker(owner)("recent")) == []


def test_the_id_of_a_forgotten_revision_does_not_lead_to_the_earlier_note(owner, web):
    owner.add_link(web.serve("/a", page("Oaks", "one")))
    owner.run()
    later = owner.add_link(web.serve("/a", page("Oaks", "two"))).id
    owner.run()
    forget(owner, later)
    with pytest.raises(Failure, match="is forgotten"):
        find_note_id(owner.home, later)
    with pytest.raises(Failure):
        remembered(owner.home, later)


def test_a_held_deposit_is_dismissed_first_and_bad_ids_stop_no_other(owner, web):
    held = owner.add(b"\0\1\2" * 99, f"{NAME}.bin", tags=(TAG,)).id
    filed, _ = _add_list(owner, web.serve("/a", page("Oaks")), web.url("/gone"))
    bees = owner.add(essay("Bees")).id
    owner.run()

    done = owner.cli("forget", "f" * 12, held, filed.id, bees, code=1)

    assert "no note has this id" in done.stderr and f"dismiss {held}" in done.stderr
    assert "other links are still waiting or held" in done.stderr
    assert f"will forget {bees}" in done.stdout
    request(owner.home, "dismiss", [held])
    assert sorted(owner.kinds()) == ["dismissed", "forgotten"]
    forget(owner, held)
    delete_folder(owner, held)
    assert traces(owner.root) == {}
    assert "is not forgotten" in owner.cli("restore", filed.id).stdout


def test_it_waits_for_an_absent_vault_with_nothing_moved(owner):
    id = deposit(owner).id
    owner.run()
    away = owner.home.vault.rename(owner.root / "away")

    assert [result.code for result in forget(owner, id)] == ["destination-absent"]

    assert list(owner.home.forgotten.iterdir()) == []
    away.rename(owner.home.vault)
    assert owner.kinds() == ["forgotten"]


@pytest.mark.skipif(not Path("/dev/shm").is_dir(), reason="needs a second file system")
def test_forgotten_may_be_on_another_file_system_as_it_is_under_systemd(owner):
    id = deposit(owner).id
    owner.run()
    before = files(owner.home.vault, owner.home.archive)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as elsewhere:
        owner.home.forgotten.rmdir()
        owner.home.forgotten.symlink_to(elsewhere)
        forget(owner, id)
        assert traces(elsewhere) and traces(owner.root) == {}
        restore(owner, id)
    assert files(owner.home.vault, owner.home.archive) == before


def test_a_home_of_format_1(tmp_path):
    old = Owner(shutil.copytree(FIXTURES / "home-1", tmp_path / "home"))
    shutil.copy(old.home.ledger, old.home.ledger.with_name("before-1.sqlite"))
    id, words = "09e68f0eea48", ["bees.", 'bees"', "bees (", "insects", "in March", "9258"]
    assert found(old, "9258") == [id]
    note = (old.home.vault / "Bees.md").read_bytes()
    forget(old, id)
    restore(old, id)
    assert (old.home.vault / "Bees.md").read_bytes() == note and found(old, "9258") == [id]

    old.cli("forget", "notes/Bees.md")
    old.cli("run")
    delete_folder(old, id)

    assert traces(old.root, words) == {}
    assert_sound(old)


def test_a_damaged_backup_of_the_ledger_goes_with_it_and_comes_back(owner):
    id = owner.add(essay("Bees")).id
    owner.run()
    backup = owner.home.ledger.with_name("before-1.sqlite")
    backup.write_bytes(b"torn pages about Bees")

    forget(owner, id)
    assert not backup.exists()

    assert [result.kind for result in restore(owner, id)] == ["restored"]
    assert backup.read_bytes() == b"torn pages about Bees"
