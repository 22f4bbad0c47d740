import os
import sys

import pytest

from retenu.reader.lane import Reader
from retenu.spool import inbox
from support.pdf import make_pdf
from support.web import essay, page, paragraphs

LITTER = """a.pdf.part b.crdownload .syncthing.c.pdf.tmp ~syncthing~d.pdf.tmp .stversions/e.md
    .DS_Store ._f.md ~$g.docx Thumbs.db desktop.ini .h.pdf.icloud i.icloud"""


def test_a_pdf_copied_with_long_pauses_is_filed_only_when_whole(owner, drop):
    pages = paragraphs("slow", 4)
    pdf = make_pdf(pages, "Bees")
    for size in (0, 5, len(pdf) // 2, pdf.index(b"xref"), pdf.index(b"trailer")):
        drop("bees.pdf", pdf[:size])
        assert owner.kinds() == ["held"], size
    drop("bees.pdf", pdf)
    assert (owner.kinds(), owner.status().items) == (["filed"], [])
    assert pages[-1] in " ".join((owner.archives()[0] / "text.txt").read_text().split())


def test_a_file_dropped_again_after_it_was_held_half_copied_keeps_no_old_failure(owner, drop):
    drop("bees.md", "")
    owner.run()
    drop("bees.md", essay("Bees"))
    assert owner.status().held == []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells that a file is open")
def test_one_copy_seen_many_times_makes_one_note_and_no_alarm(owner, retenu):
    text = essay("Bees")
    with open(owner.home.inbox / "bees.md", "w") as copy:
        for part in ("", text[:500], text[500:]):
            copy.write(part)
            copy.flush()
            assert owner.run() == []
        assert "1 waiting" in retenu("run").err
        assert "still writing" in retenu("status").out
    assert owner.kinds() == ["filed"]
    assert owner.run() == []


def test_a_file_that_just_changed_is_not_due_but_a_run_waits_for_it(owner, drop, monkeypatch):
    monkeypatch.setattr(inbox, "QUIET_SECONDS", 3600)
    drop("bees.md", essay("Bees"))
    assert Reader(owner.settings).survey(by_hand=True)[:2] == ([], True)
    monkeypatch.setattr(inbox, "QUIET_SECONDS", 0.3)
    drop("bees.md", essay("Bees"))
    assert owner.kinds() == ["filed"]


def test_the_empty_file_that_stands_for_a_download_raises_no_alarm(owner, drop):
    placeholder, part = drop("bees.md", ""), drop("bees.md.part", essay("Bees"))
    assert owner.run() == []
    part.replace(placeholder)
    assert owner.kinds() == ["filed"]


def test_other_programs_litter_is_left_alone(owner, drop):
    paths = [drop(name, essay(name)) for name in LITTER.split()]
    assert Reader(owner.settings).survey(by_hand=True) == ([], False, False)
    assert (owner.run(), owner.status().items, owner.status().folders) == ([], [], [])
    assert all(path.exists() for path in paths)


def test_a_rescan_finds_a_new_file_and_a_change_that_kept_its_date_and_size(owner, drop):
    reader = Reader(owner.settings)
    assert reader.survey(by_hand=False).due == []
    os.utime(drop("a.txt", "one text"), (0, 0))
    (first,) = reader.survey(by_hand=False).due
    os.utime(drop("b.tmp", "two text"), (0, 0))
    (owner.home.inbox / "b.tmp").replace(owner.home.inbox / "a.txt")
    (second,) = reader.survey(by_hand=False).due
    assert first.id != second.id


def test_a_saved_page_and_its_folder_make_one_note(owner, drop):
    drop("x.html", page("Bees", extra='<iframe src="x_files/frame.html"></iframe>'))
    frame = drop("x_files/frame.html", page("Advertisement"))
    assert owner.kinds() == ["filed"]
    assert [note.stem for note in owner.notes()] == ["Bees"]
    assert (owner.run(), owner.status().items) == ([], [])
    assert frame.exists()


def test_a_file_may_have_any_name(owner, drop):
    names = ["deposit.json", "two\nlines.txt", "é" * 120 + ".md", "0123456789ab.deposit"]
    names += [os.fsdecode(b"\xe9t\xe9.txt")] if sys.platform == "linux" else []
    for number, name in enumerate(names):
        drop(name, "\n\n".join(paragraphs(number, 1)))
    owner.add(essay("Added"), "deposit.json")
    assert (owner.kinds(), owner.left()) == (["filed"] * (len(names) + 1), [])
