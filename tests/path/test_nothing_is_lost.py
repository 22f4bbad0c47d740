"""Dropped files that are still being written, renamed or oddly named."""

import json
import os
import sys
import time
from dataclasses import replace

import pytest

from retenu.sandbox.step import Child
from retenu.spool import filed_drops, inbox
from retenu.spool.deposit import read_entry
from retenu.system.leases import Writers
from support.web import essay, page, paragraphs

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has leases")


def archived(owner):
    return {path.read_text() for path in owner.home.archive.glob("*/*/original.*")}


@pytest.fixture
def stalled(monkeypatch):
    """As after a minute in which the writer wrote nothing."""
    monkeypatch.setattr(inbox, "OPEN_SECONDS", 0)


@pytest.fixture
def blind(monkeypatch):
    """As when the file belongs to another account."""
    for module in (inbox, filed_drops):
        monkeypatch.setattr(module, "writers_of", lambda file: Writers.UNKNOWN)


@pytest.mark.parametrize("case", ["stalled", "blind"])
def test_what_is_written_after_the_file_was_filed_is_a_new_deposit(owner, retenu, request, case):
    request.getfixturevalue(case)
    first, rest = essay("Bees"), "\n\n".join(paragraphs("the rest"))
    with open(owner.home.inbox / "bees.md", "w") as file:
        file.write(first)
        file.flush()
        assert owner.kinds() == ["filed"]
        assert (owner.run(), owner.status().items) == ([], [])
        file.write(rest)
    assert [item.name for item in owner.status().waiting] == ["bees.md"]
    retenu("run")
    assert archived(owner) == {first, first + rest}
    assert owner.status().items == []


def test_a_file_that_comes_back_does_not_replace_a_newer_one(owner, drop, retenu, stalled):
    with open(owner.home.inbox / "bees.md", "w") as file:
        print(essay("Bees"), file=file, flush=True)
        owner.run()
        drop("bees.md", essay("Wasps"))
        file.write("And so on.")
    retenu("run")
    assert {essay("Wasps"), essay("Bees") + "\nAnd so on."} < archived(owner)
    assert owner.left() == []


def test_a_filed_file_is_removed_only_once_its_writer_has_closed_it(owner, stalled):
    with open(owner.home.inbox / "bees.md", "w") as file:
        print(essay("Bees"), file=file, flush=True)
        owner.run()
        owner.run()
        assert os.fstat(file.fileno()).st_nlink == 1
    assert (owner.run(), owner.left()) == ([], [])


def test_a_file_whose_writers_cannot_be_seen_stays_a_month(owner, drop, blind, monkeypatch):
    drop("bees.md", essay("Bees"))
    owner.run()
    assert owner.left() == [filed_drops.FOLDER]
    later = time.time() + 31 * 24 * 3600 + time.clock_gettime(time.CLOCK_BOOTTIME)
    monkeypatch.setattr(time, "time", lambda: later)
    assert (owner.run(), owner.left()) == ([], [])


@pytest.mark.parametrize("in_place", [True, False])
def test_an_edit_saved_after_the_last_comparison_is_kept(owner, drop, monkeypatch, in_place):
    path, move_aside = drop("bees.md", essay("Bees")), filed_drops.move_aside

    def edit_first(*arguments):
        monkeypatch.setattr(filed_drops, "move_aside", move_aside)
        drop("bees.md" if in_place else "saved.tmp", essay("Wasps")).replace(path)
        move_aside(*arguments)

    monkeypatch.setattr(filed_drops, "move_aside", edit_first)
    assert owner.kinds() + owner.kinds() == ["filed", "filed"]
    assert (archived(owner), owner.left()) == ({essay("Bees"), essay("Wasps")}, [])


def test_the_filers_step_cannot_have_a_file_outside_the_inbox_moved(owner, drop, monkeypatch):
    drop("bees.md", essay("Bees"))
    owner.read()
    answer = ["filed", "", ["../filer.toml", "0" * 64, []]]
    monkeypatch.setattr(Child, "call", lambda *_, **__: answer)
    assert owner.kinds() == ["held"]
    assert (owner.root / "filer.toml").exists()


@pytest.mark.parametrize("read_again_first", [True, False])
def test_a_file_renamed_after_it_was_read_is_filed_once(owner, drop, read_again_first):
    path = drop("untitled.md", essay("Bees"))
    owner.read()
    path.rename(path.with_name("bees.md"))
    results = owner.run() if read_again_first else owner.file() + owner.run()
    assert sorted(result.kind for result in results) == ["filed", "skipped"]
    assert (owner.status().items, owner.left(), len(owner.notes())) == ([], [], 1)


def test_a_list_renamed_after_it_was_read_is_filed_once(owner, web, drop):
    ants = web.serve("/ants", page("Ants"))
    short = web.serve("/short", status=302, headers={"Location": ants})
    path = drop("untitled.txt", f"{web.serve('/bees', page('Bees'))}\n{short}\n")
    owner.read()
    path.rename(path.with_name("links.txt"))
    assert "held" not in [result.kind for result in owner.file() + owner.run() + owner.run()]
    assert (owner.status().items, owner.left(), len(owner.notes())) == ([], [], 2)


@pytest.mark.parametrize(
    "name",
    [
        "~5 minute recipes.md",
        ".NET in depth.md",
        "~$100 budget.md",
        ".~ notes.md",
        "~ draft",
        "...a.txt",
    ],
)
def test_a_document_may_begin_with_a_dot_or_a_tilde(owner, drop, name):
    drop(name, essay("Bees"))
    assert [item.name for item in owner.status().waiting] == [name]
    assert (owner.kinds(), owner.left()) == (["filed"], [])


def test_status_names_a_hidden_file_that_is_left_alone(owner, drop, retenu):
    drop(".NET in depth", essay("Bees"))
    drop("Lecture 3.part", essay("Ants"))
    drop(".DS_Store", "x")
    said = retenu("status").out
    assert ".NET in depth" in said and "Lecture 3.part" in said and "DS_Store" not in said
    assert owner.run() == []


def test_retry_works_after_the_clock_was_put_back(owner, web, retenu, monkeypatch):
    owner.add_link(web.url("/gone"))
    owner.run()
    retenu("retry")
    assert owner.kinds() == ["held"]
    earlier = time.time_ns() - 3600 * 10**9
    monkeypatch.setattr(time, "time_ns", lambda: earlier)
    web.serve("/gone", page("Bees"))
    retenu("retry")
    assert owner.kinds() == ["filed"]


def test_a_wait_does_not_grow_when_the_clock_is_put_back(owner, web, clock):
    owner.add_link(web.serve("/busy", status=500))
    owner.read()
    assert owner.read(by_hand=False) == []
    clock.now -= 3600
    assert [result.kind for result in owner.read(by_hand=False)] == ["waiting"]


def test_a_retry_time_shows_its_day_if_that_is_not_today(owner, web):
    deposit = owner.add_link(web.serve("/busy", status=429, headers={"Retry-After": 86_400}))
    owner.read()
    due = json.loads((owner.home.failures("reader") / f"{deposit.id}.json").read_text())["due"]
    (item,) = owner.status().waiting
    assert time.strftime("%Y-%m-%d at %H:%M", time.localtime(due)) in item.advice


def test_a_link_with_a_remark_that_the_release_read_as_a_text_is_read_again(
    owner, web, drop, monkeypatch
):
    line = f"{web.serve('/bees', page('Bees'))} read this before Monday"
    drop("note.txt", line)
    (link,) = read_entry(owner.home.inbox, "note.txt")
    as_text = replace(link, listed=False, url=None)
    with monkeypatch.context() as patch:
        patch.setattr(inbox, "read_entry", lambda *_: [as_text])
        owner.read()
    inbox.Inbox.shared.cache_clear()
    assert [result.kind for result in owner.file() + owner.run()] == ["skipped", "filed"]
    assert [note.stem for note in owner.notes()] == ["Bees"]
