"""`retenu redo` reads again from the archive, keeps the owner's words and makes no second note."""

import argparse
import json
import os
import re
import shutil
import signal
from pathlib import Path

import pytest

from retenu.cli import redo as command
from retenu.filer.lane import Filer
from retenu.filer.verify import run_steps
from retenu.owner.changes import request_change
from retenu.owner.redo import batch
from retenu.owner.status import request
from retenu.reader.lane import Reader
from retenu.spool.change_requests import Amendment, ChangeKind
from retenu.spool.failure_records import MAX_ATTEMPTS
from retenu.system.errors import Failure
from support import video
from support.model import SUMMARY, Error, model_server
from support.owner import Owner
from support.pictures import picture
from support.prose import BEES
from support.web import essay, page, paragraphs

HOME_1 = Path(__file__).parent.parent / "fixtures" / "home-1"
HIGHLIGHT = "It changes slowly through the day."


@pytest.fixture
def model():
    with model_server() as server:
        yield server


def use(owner, model):
    owner.set(LLM_PROVIDER="ollama", LLM_URL=model.url, LLM_MODEL="small")


def redo(owner, *ids):
    handed = batch.Batch(owner.home, ids or batch.notes_tagged(owner.home, ()), "test").top_up()
    assert [each.failure for each in handed if each.failure] == []


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_sound(owner):
    assert owner.left() == []
    assert owner.status().items == []
    assert [each for each in run_steps.verify(owner.settings)[1] if each[0] != "info"] == []
    outcomes = owner.outcomes()
    run_steps.rebuild(owner.settings)
    assert owner.outcomes() == outcomes


@pytest.fixture
def bees(owner):
    deposit = owner.add(BEES, "bees.md", why="for the talk", tags=("hives",))
    owner.run()
    return deposit.id


def test_a_new_model_rewrites_the_note_and_keeps_the_owners_words(owner, bees, model):
    words = Amendment("Waggles", ["and the book"], ["talks"], ["scripted"], [HIGHLIGHT])
    request_change(owner.home, ChangeKind.AMEND, bees, words)
    owner.run()
    use(owner, model)
    said = owner.cli("redo", "--tag", "talks")
    assert said.stdout == f"will redo Waggles ({bees})\n"
    assert "not running" in said.stderr
    assert not any(b"for the talk" in each for each in files_in(owner.home.inbox).values())
    assert owner.kinds() == ["redone"]

    (note,), (outcome,) = owner.notes(), owner.outcomes()
    for kept in (SUMMARY, "Waggles", "for the talk", "and the book", f"> {HIGHLIGHT}"):
        assert kept in note.read_text()
    assert (outcome.tags, outcome.keywords) == (["hives", "talks"], ["model"])
    assert len(list(owner.home.archive.rglob("original*"))) == 1
    assert [hit["id"] for hit in owner.json("search", "sums")] == [bees]
    owner.add(BEES + "\n", "copy.txt")
    assert owner.kinds() == ["duplicate"]
    assert_sound(owner)


def test_nothing_is_written_when_nothing_changed(owner, bees):
    (note,) = owner.notes()
    for edit in ("", "\nMy own line.\n"):
        note.write_text(note.read_text() + edit)
        before = files_in(owner.home.vault) | files_in(owner.home.archive)
        redo(owner)
        assert owner.kinds() == ["unchanged"]
        assert files_in(owner.home.vault) | files_in(owner.home.archive) == before


def test_an_edited_note_gets_the_new_synthesis_once_at_its_end(owner, bees, model):
    (note,) = owner.notes()
    note.write_text(edited := note.read_text() + "\nMy own line.\n")
    use(owner, model)
    for kind in ("redone", "unchanged"):
        redo(owner)
        assert owner.kinds() == [kind]
    assert note.read_text().startswith(edited)
    assert note.read_text().count(SUMMARY) == 1


def test_a_deleted_note_comes_back(owner, bees):
    (note,) = owner.notes()
    content = note.read_text()
    note.unlink()
    redo(owner)
    assert owner.kinds() == ["redone"]
    assert [each.read_text() for each in owner.notes()] == [content]
    assert_sound(owner)


def test_links_are_read_as_before_and_nothing_is_fetched(owner, web):
    web.serve("/hive.png", picture(), "image/png")
    pictures = '<img src="hive.png"><img src="gone.png">'
    owner.add_link(web.serve("/bees", page("Bees", extra=pictures)))
    greek = "Οι μέλισσες χορεύουν για να δείξουν τον δρόμο.".encode("iso8859-7")
    named = {"Content-Disposition": 'attachment; filename="Greek bees.txt"'}
    owner.add_link(web.serve("/1", greek, "text/plain; charset=iso-8859-7", headers=named))
    owner.add_link(web.serve("/wasps.md", essay("Wasps"), "text/plain"))
    assert owner.kinds() == ["filed"] * 3
    web.requests.clear()
    redo(owner)
    assert owner.kinds() == ["unchanged"] * 3
    assert web.requests == []


def test_a_video_keeps_its_times_and_details(owner, model):
    cues = (f"{n:02}:00.000 --> {n:02}:50.000\n{x}" for n, x in enumerate(paragraphs("film")))
    with video.serve(video.video_page({"en": "WEBVTT\n\n" + "\n\n".join(cues)})) as site:
        owner.set(ALLOW_HOSTS=site.url.removeprefix("http://"))
        owner.add_link(f"{site.url}/talk")
        assert owner.kinds() == ["filed"]
    (before,) = owner.outcomes()
    use(owner, model)
    redo(owner)
    assert owner.kinds() == ["redone"]
    (after,) = owner.outcomes()
    assert (after.title, after.summary) == (before.title, SUMMARY)
    assert "[5:00]" in owner.notes()[0].read_text()


def test_notes_of_format_1_gain_links_and_a_readable_copy(tmp_path):
    old = Owner(shutil.copytree(HOME_1, tmp_path / "home"))
    notes = {each.id: each for each in old.outcomes() if each.has_own_note}
    request(old.home, "dismiss", [item.id for item in old.status().items])
    old.run()
    paths = old.notes()
    redo(old)
    assert old.kinds() == ["redone"] * 3
    assert old.notes() == paths
    for after in (each for each in old.outcomes() if each.id in notes):
        note = (old.root / after.note).read_text()
        assert re.search(r"\]\(<?sources/[^#]*\.md#\^", note)
        assert notes[after.id].why in note
    assert_sound(old)
    redo(old)
    assert old.kinds() == ["unchanged"] * 3


def test_a_failed_redo_is_held_and_leaves_the_note(owner, bees, model):
    before = files_in(owner.home.vault)
    use(owner, model)
    owner.set(LLM_FALLBACK="excerpts")
    model.default = Error(503, "the model is loading", {"retry-after": "60"})
    redo(owner)
    assert [owner.kinds() for _ in range(MAX_ATTEMPTS)][-2:] == [["waiting"], ["held"]]
    (held,) = owner.status().held
    assert (held.code, held.redoes) == ("model-failed", bees)
    request(owner.home, "dismiss", [held.id])
    assert owner.kinds() == ["dismissed"]
    assert files_in(owner.home.vault) == before
    assert len(owner.outcomes()) == 1
    assert_sound(owner)


def test_a_redo_with_other_files_than_its_notes_replaces_nothing(owner, bees):
    other = owner.add(essay("Wasps"), "bees.md").id
    owner.run()
    before = files_in(owner.home.vault)
    redo(owner, other)
    (record,) = owner.home.inbox.glob("*/deposit.json")
    record.write_text(record.read_text().replace(other, bees))
    assert json.loads(record.read_text())["format"] == 2
    assert owner.kinds() == ["held"]
    assert files_in(owner.home.vault) == before
    request(owner.home, "dismiss", [owner.status().held[0].id])
    owner.run()
    assert [each.kind for each in owner.outcomes()] == ["filed", "filed", "dismissed"]


def test_a_damaged_original_is_refused_and_the_others_go_on(owner, bees):
    owner.add(essay("Wasps"))
    owner.run()
    (original,) = owner.home.archive.glob(f"*/*{bees}*/original.md")
    original.write_text("Something else.")
    assert f"{original} is missing or has changed" in owner.cli("redo", "--all", code=1).stderr
    assert owner.kinds() == ["unchanged"]
    assert owner.left() == []


@pytest.mark.parametrize("typed", ["abcdef", "https://example.org/never"])
def test_an_unknown_id_is_named_once(owner, typed):
    with pytest.raises(Failure) as refusal:
        command._find(owner.home, typed)
    assert refusal.value.message.count(typed) == 1


def test_many_notes_go_a_few_at_a_time_and_a_repeat_carries_on(owner, monkeypatch):
    monkeypatch.setattr(batch, "MAX_QUEUED", 2)
    for number in range(5):
        owner.add(essay(f"Essay {number}"))
    owner.run()
    redone = []
    for expected in (2, 2, 1):
        redo(owner)
        assert len(owner.left()) == expected
        redone += [result.detail for result in owner.run()]
    assert sorted(redone) == list(map(str, owner.notes()))


def test_with_no_service_the_command_works_through_a_long_queue(owner, monkeypatch, capsys):
    for number in range(3):
        owner.add(essay(f"Essay {number}"))
    owner.run()
    for note in owner.notes():
        note.unlink()
    monkeypatch.setattr(batch, "MAX_QUEUED", 2)
    monkeypatch.setattr(os, "environ", owner.env)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    assert command.main(argparse.Namespace(ids=[], tag=[], all=True, wait=False)) == 0
    assert capsys.readouterr().out.endswith("3 of 3 notes redone.\n")
    assert (len(owner.notes()), owner.left()) == (3, [])


def test_fresh_deposits_go_first_on_both_sides(owner, bees):
    redo(owner)
    fresh = owner.add(essay("Wasps"))
    assert [job.id == fresh.id for job in Reader(owner.settings).survey(True).due] == [True, False]
    owner.read()
    assert [job.id == fresh.id for job in Filer(owner.settings).survey(True).due] == [True, False]


def test_the_card_of_a_redo_is_cleared_after_a_crash(owner, bees):
    redo(owner)
    owner.read()
    shutil.rmtree(next(owner.home.inbox.iterdir()))
    assert owner.kinds() == ["skipped"]
    assert_sound(owner)


@pytest.mark.parametrize("reached", ["inbox", "exchange", "failure"])
def test_a_redo_of_a_forgotten_note_leaves_no_word_of_it(owner, bees, model, reached):
    if reached == "failure":
        use(owner, model)
        model.default = Error(503, "the model is loading", {"retry-after": "60"})
    redo(owner)
    if reached != "inbox":
        owner.read()
    request_change(owner.home, ChangeKind.FORGET, bees)
    owner.file()
    owner.run()
    shutil.rmtree(owner.home.forgotten)
    assert [path for path, data in files_in(owner.root).items() if b"waggl" in data] == []
    assert owner.left() == owner.status().items == []
