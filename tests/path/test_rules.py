"""The eight rules, as far as they hold with no server and no help from the kernel."""

import hashlib
import json
import os
import re
import shutil
from datetime import date

import pytest
import yaml

from retenu.filer import sandbox_rights as filer_steps
from retenu.filer.lane import Filer
from retenu.reader.lane import Reader
from retenu.spool.drain.loop import drain
from retenu.spool.reader_lanes import ReaderLane
from retenu.system.errors import Failure
from support.owner import Owner, no_quick_retries
from support.pdf import make_pdf
from support.web import essay, page, paragraphs


def test_1_nothing_that_a_page_points_to_is_fetched_but_the_articles_pictures(owner, web):
    other = web.serve("/other", page("Wasps"))
    pointers = (
        f'<p>See <a href="{other}">wasps</a>.</p><iframe src="{other}"></iframe>'
        f'<aside><img src="{other}"></aside>'
        f'<link rel="canonical" href="{other}"><link rel="alternate" href="{other}">'
    )
    owner.add_link(web.serve("/bees", page("Bees", extra=pointers)))
    assert owner.kinds() == ["filed"]
    assert [request.path for request in web.requests] == ["/bees"]


def test_1_the_owners_own_notes_are_not_taken_in(owner):
    (owner.home.vault / "Mine.md").write_text(essay("Mine"))
    assert owner.run() == []
    owner.add(essay("Mine"))
    assert owner.kinds() == ["filed"]  # no duplicate: the ledger never saw that note


def test_1_a_card_that_answers_no_deposit_is_refused(owner, tmp_path):
    stranger = Owner(tmp_path / "stranger")
    stranger.add(essay("Planted"))
    stranger.read()
    (card,) = stranger.home.exchange.iterdir()
    shutil.copytree(card, owner.home.exchange / card.name)
    assert owner.kinds() == ["held"]
    (item,) = owner.status().held
    assert item.code == "invalid-card"
    assert "answers no deposit" in item.message
    assert (owner.notes(), owner.left()) == ([], [card.name])


def test_1_a_card_cannot_stand_in_for_another_deposit(owner):
    bees, wasps = owner.add(essay("Bees")), owner.add(essay("Wasps"))
    owner.read()
    shutil.rmtree(owner.home.exchange / f"{bees.id}.card")
    os.replace(*(owner.home.exchange / f"{each.id}.card" for each in (wasps, bees)))
    (result,) = owner.file()
    assert "invalid-card" in result.detail
    assert owner.notes() == []


def test_2_each_side_is_given_only_its_own_secret(owner):
    owner.set(LLM_KEY="readers-secret", JOPLIN_TOKEN="filers-secret")
    reader, filer = (str(owner.settings.environment(side)) for side in ("reader", "filer"))
    assert ("readers-secret" in reader, "filers-secret" in reader) == (True, False)
    assert ("readers-secret" in filer, "filers-secret" in filer) == (False, True)
    assert "readers-secret" not in str(filer_steps.settings_for_step(owner.settings))


def test_2_the_filer_is_given_no_connection(owner, web):
    host, port = web.host.split(":")
    with pytest.raises(Failure, match="address-refused"):
        filer_steps.step(owner.settings).gate(host, int(port))


def test_2_the_reader_only_adds_a_card(owner):
    def everything():
        files = (path for path in owner.root.rglob("*") if path.is_file())
        return {p: p.read_bytes() for p in files if owner.home.state("reader") not in p.parents}

    deposit = owner.add(essay("Bees"))
    before = everything()
    owner.read()
    after = everything()
    for name in ("card.json", "text.txt"):
        del after[owner.home.exchange / f"{deposit.id}.card" / name]
    assert after == before


def test_3_no_note_and_nothing_done_until_every_write_has_succeeded(owner):
    obstacle = owner.home.vault / "sources"
    obstacle.write_text("a file, where the kept texts' folder goes")
    owner.add(essay("Bees"))
    assert owner.kinds() == ["waiting"]
    assert (owner.notes(), owner.archives(), owner.outcomes()) == ([], [], [])
    assert len(owner.left()) == 2
    obstacle.unlink()
    assert owner.kinds() == ["filed"]
    assert (len(owner.notes()), len(owner.archives()), owner.left()) == (1, 1, [])


def test_3_no_note_when_the_archive_cannot_be_written(owner):
    (owner.home.archive / str(date.today())).write_text("a file, where the day's folder goes")
    owner.add(essay("Bees"))
    assert owner.kinds() == ["waiting"]
    assert (owner.notes(), owner.outcomes()) == ([], [])


def test_4_whatever_leaves_the_inbox_is_in_the_dated_archive(owner, drop, retenu):
    given = {"a.md": essay("Bees"), "b.md": essay("Bees") + "\n", "c.pdf": "%PDF-1.4 and no more"}
    for name, text in given.items():
        drop(name, text)
    assert sorted(owner.kinds()) == ["duplicate", "filed", "held"]
    retenu("dismiss", owner.status().held[0].id)
    assert (owner.kinds(), owner.left()) == (["dismissed"], [])
    kept = owner.home.archive.glob("????-??-??/*/original.*")
    assert sorted(path.read_text() for path in kept) == sorted(given.values())


def test_4_a_file_changed_after_it_was_read_is_not_removed_unfiled(owner, drop):
    drop("a.md", essay("Draft"))
    owner.read()
    drop("a.md", essay("Final"))
    owner.file()
    assert (owner.notes(), owner.left()) == ([], ["a.md"])
    assert owner.kinds() == ["filed"]
    assert [note.stem for note in owner.notes()] == ["Final"]


def test_4_a_file_of_the_owners_is_never_overwritten(owner):
    mine = owner.home.vault / "Bees.md"
    mine.write_text("my own words")
    owner.add(essay("Bees"))
    assert owner.kinds() == ["filed"]
    assert mine.read_text() == "my own words"
    assert len(owner.notes()) == 2


def test_5_a_repeat_names_the_existing_note_and_files_nothing(owner):
    owner.add(essay("Bees"))
    owner.run()
    before = sorted(owner.home.vault.rglob("*"))
    owner.add(essay("Bees"))
    (result,) = owner.run()
    assert result.kind == "duplicate"
    assert str(owner.notes()[0]) in result.detail
    assert sorted(owner.home.vault.rglob("*")) == before
    assert owner.run() == []


def test_6_an_error_that_nobody_foresaw_is_shown_in_its_own_words(owner):
    class Faulty(Reader):
        def work(self, job, lock, run_stage):
            raise RuntimeError("the very words")

    deposit = owner.add(essay("Bees"))
    (result,) = drain(Faulty(owner.settings), by_hand=True, stage_runner_for=no_quick_retries)
    (item,) = owner.status().held
    assert result.is_new_failure
    assert (item.code, item.message) == ("crashed", "RuntimeError: the very words")
    assert owner.left() == [deposit.entry]


def test_7_the_source_is_copied_as_given_and_the_filer_never_visits_it(owner, web, edit_card):
    typed = web.serve("/bees", page("Bees")) + "?utm_source=mail#top"
    deposit = owner.add_link(typed)
    owner.read()
    edit_card(deposit, download={"url": web.url("/elsewhere"), "suffix": ".html"})
    assert owner.kinds() == ["filed"]
    note = owner.notes()[0].read_text()
    assert yaml.safe_load(note.split("---\n")[1])["source"] == typed
    assert "elsewhere" not in note
    assert len(web.requests) == 1


def test_7_nothing_from_a_source_acts_when_the_note_is_opened(owner, edit_card):
    active = (
        "<% tp.user.x() %> `$= dv.x` ![i](https://x.test/i.png) <iframe src=x> ![[Private]] "
        "[o](obsidian://open)\n```dataviewjs\nx\n```\n---\ncssclasses: x"
    )
    deposit = owner.add(essay("Bees"))
    owner.read()
    point = {"text": f"Not the quote. {active}", "quote": active, "offset": 0}
    edit_card(
        deposit,
        document={"title": active, "author": active, "text": active, "unread": [active]},
        synthesis={"method": "model", "model": active, "summary": active, "points": [point]},
    )
    assert owner.kinds() == ["filed"]
    _, head, body = owner.notes()[0].read_text().split("---\n", 2)
    assert "cssclasses" not in yaml.safe_load(head)
    assert body.count("dataviewjs") >= 3  # the words are there, and only their power is gone
    unescaped = re.sub(r"\\.", "", head + body)
    for sign in ("<%", "`", "<iframe", "[[", "](http", "](obsidian", "://"):
        assert sign not in unescaped
    assert [path.suffix for path in (owner.home.vault / "sources").iterdir()] == [".md"]


def test_8_the_source_is_kept_beside_its_note_and_in_the_archive(owner):
    pdf = make_pdf(paragraphs("kept", 3), "Bees")
    owner.add(pdf, "bees.pdf")
    owner.run()
    assert "(sources/Bees%20%28source%29.md)" in owner.notes()[0].read_text()
    kept = (owner.home.vault / "sources/Bees (source).md").read_text()
    assert all(text in " ".join(kept.split()) for text in paragraphs("kept", 3))
    (folder,) = owner.archives()
    assert (folder / "original.pdf").read_bytes() == pdf
    assert (owner.home.vault / "sources/Bees.pdf").read_bytes() == pdf
    assert all(line in kept for line in (folder / "text.txt").read_text().splitlines())
    assert (
        json.loads((folder / "card.json").read_bytes())["sha256"] == hashlib.sha256(pdf).hexdigest()
    )


def test_an_idle_system_has_no_work_whatever_lies_in_its_folders(owner, drop):
    drop("empty.txt", "")
    drop("mine/notes.md", essay("Mine"))
    drop("bees.md", essay("Bees"))
    assert sorted(owner.kinds()) == ["filed", "held"]
    for lane in (*(Reader(owner.settings, lane) for lane in ReaderLane), Filer(owner.settings)):
        assert lane.survey(by_hand=False) == ([], False, False)
