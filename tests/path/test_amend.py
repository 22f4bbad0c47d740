"""`retenu amend`: the owner's later words reach the note, the archive and the ledger."""

import contextlib
import json
import re
import shutil
import sqlite3
from datetime import date
from pathlib import Path

import pytest

from retenu.filer.verify import run_steps
from retenu.owner.changes import request_change
from retenu.spool.change_requests import Amendment, list_changes
from support.assistant import asker, ids
from support.owner import Owner

TEXT = """# Bees

A forager returns to the hive, and dances on the comb.

## Distance

The **waggle run** lasts longer when the flowers are far away.
"""
PASSAGE = "the waggle run lasts\nlonger"
WORDS = ("--title", "Dances", "--why", "for Ada", "--tag", "insects", "--highlight", PASSAGE)


@pytest.fixture
def id(owner):
    id = owner.add(TEXT, "bees.md", why="for the talk", tags=("nature",)).id
    owner.run()
    return id


@pytest.fixture
def note(owner, id):
    return owner.notes()[0]


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def tables(owner):
    with contextlib.closing(sqlite3.connect(owner.home.ledger)) as database:
        names = ("links", "anchors", "tags", "owner_tags")
        found = {name: set(database.execute(f"SELECT * FROM {name}")) for name in names}
    return found | {"outcomes": owner.outcomes()}  # parsed, since a rebuild writes them anew


def assert_sound(owner):
    """No damage, and a rebuild gives the same ledger."""
    before = tables(owner)
    assert [x for x in run_steps.verify(owner.settings)[1] if x.kind != "info"] == []
    run_steps.rebuild(owner.settings)
    assert tables(owner) == before


def test_an_untouched_note_is_replaced_and_nothing_archived_is_overwritten(owner, retenu, id, note):
    archived = files_in(owner.home.archive)
    said = retenu("amend", id[:5], *WORDS, "--untag", "Nature")
    assert f"will amend {id}" in said.out and "not running" in said.err
    assert [x["name"] for x in retenu("status", "--json").rows[0]["waiting"]] == [f"amend {id}"]
    assert owner.kinds() == ["amended"]

    text = note.read_text()
    assert owner.notes() == [note] and 'title: "Dances"' in text and "tags: [insects]" in text
    assert "it:** for the talk\n\n**Why I kept it:** for Ada\n" in text
    anchor = re.search(r"> The waggle run lasts longer \(\[§ Distance\]\(.*#(\^.*)\)\)", text)[1]
    assert f"far away. {anchor}" in next(owner.home.vault.glob("sources/*.md")).read_text()
    (outcome,) = owner.outcomes()
    (highlight,) = outcome.highlights
    assert highlight.text == "The **waggle run** lasts longer"
    assert TEXT.startswith(highlight.text, highlight.offset)
    assert files_in(owner.home.archive).items() > archived.items()
    assert {tag for _, tag in tables(owner)["owner_tags"]} == {"insects"}
    assert "title, reason, tags, highlight: " in retenu("log").out
    assert [x["kind"] for x in retenu("log", "--json").rows[0]["changes"]] == ["amend"]
    assert_sound(owner)


def test_the_same_words_twice_add_nothing(owner, retenu, id):
    retenu("amend", id, *WORDS)
    retenu("amend", id, *WORDS)
    assert owner.kinds() == ["amended", "unchanged"]
    again = retenu("amend", id, "--why", "for  the talk", "--tag", "Insect", "--highlight", PASSAGE)
    assert "unchanged" in again.out
    assert owner.kinds() == [] and owner.outcomes()[0].version == 2


def test_an_edited_note_gets_a_dated_section_each_time(owner, retenu, id, note):
    edited = note.read_bytes() + b"\nMy own thought."
    note.write_bytes(edited)
    retenu("amend", note, *WORDS, "--untag", "nature")
    retenu("amend", note, "--why", "and for Bob")
    assert all("added at its end" in result.detail for result in owner.run())
    assert note.read_bytes().startswith(edited)
    _, first, second = note.read_text().split(f"## Added on {date.today()}\n")
    for words in ("Dances", "for Ada", "#insects", "removed:** nature", "lasts longer (["):
        assert words in first and words not in second
    assert "and for Bob" in second and "for the talk" not in first + second
    assert_sound(owner)


def test_a_deleted_note_stays_away_and_its_words_are_recorded(owner, retenu, id, note):
    note.unlink()
    retenu("amend", id, "--why", "for Ada")
    assert "only recorded" in owner.run()[0].detail
    assert owner.notes() == [] and owner.outcomes()[0].all_reasons == ["for the talk", "for Ada"]
    assert_sound(owner)


@pytest.mark.parametrize(
    "then", [("redo",), ("amend", "--why", "for Ada"), ("amend", "--tag", "x")]
)
def test_a_note_that_returns_edited_gets_what_it_missed_once(owner, retenu, id, note, then):
    def findings():
        return " ".join(map(str, run_steps.verify(owner.settings)[1]))

    edited = note.read_bytes() + b"My own line.\n"
    note.unlink()
    retenu("amend", id, "--why", "for Ada")
    retenu("amend", id, "--highlight", PASSAGE)
    retenu("amend", id, "--why", "for Ada")
    assert owner.kinds() == ["amended", "amended", "unchanged"]
    note.write_bytes(edited)
    assert f"redo {id}" in findings()

    for _ in range(2):
        retenu(then[0], id, *then[1:])
        owner.run()

    assert note.read_bytes().startswith(edited)
    added = note.read_bytes().removeprefix(edited).decode()
    assert [added.count(x) for x in ("for Ada", "lasts longer (", "for the talk")] == [1, 1, 0]
    assert "redo" not in findings().replace(str(owner.root), "")
    assert_sound(owner)


def test_a_redo_that_adds_nothing_to_an_edited_note_says_so(owner, retenu, id, note):
    edited = note.read_bytes() + b"My own line.\n"
    note = note.rename(note.with_name("Moved.md"))
    note.write_bytes(edited)
    retenu("redo", id)
    assert "there is nothing to add" in owner.run()[0].detail
    assert note.read_bytes() == edited


@pytest.mark.parametrize("template", ["{{ summary }}\n", "{{ why }}\n\n{{ highlights }}\n"])
def test_an_owners_template_shows_later_words_once(owner, retenu, id, note, template):
    (owner.root / "mine.jinja").write_text(template)
    owner.set(NOTE_TEMPLATE=owner.root / "mine.jinja")
    retenu("amend", id, *WORDS)
    owner.run()
    assert note.read_text().count("for Ada") == note.read_text().count("lasts longer ([") == 1


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ((), "give a title"),
        (("--why", "fine", "--highlight", "Bees sing"), 'not-in-source: "Bees sing"'),
        (("--why", " "), "is empty"),
        (("--title", ""), "not an empty one"),
        (("--title", "a", "--title", "b"), "one title"),
        (("--title", "a" * 301), "at most 300"),
        (("--tag", ","), "cannot be a tag"),
        (("--untag", "natur"), "no tag natur: it has nature"),
        (("--tag", "nature", "--untag", "Nature"), "both added and removed"),
    ],
)
def test_the_command_itself_refuses(owner, retenu, id, words, reason):
    assert reason in retenu("amend", id, *words, code=1).err
    assert list_changes(owner.home.changes) == []


def test_private_and_untag_take_effect_for_the_assistant(owner, retenu, id):
    def seen(*tags):
        ask = asker(owner, *tags)
        assert ids(ask("recent")) == ids(ask("search", query="waggle"))
        return ids(ask("recent"))

    assert seen() == seen("nature") == [id]
    retenu("amend", id, "--tag", "private")
    owner.run()
    assert seen() == []
    owner.add(TEXT, "again.md", tags=("private", "nature"))
    owner.run()
    retenu("amend", id, "--untag", "private,nature")
    owner.run()
    assert (seen(), seen("nature")) == ([id], [])


def test_a_failed_request_holds_back_only_those_of_its_note(owner, retenu, id):
    other = owner.add("# Oaks\n\nOaks grow slowly.\n", "oaks.md").id
    owner.run()
    bad = request_change(owner.home, "amend", id, Amendment(highlights=["Bees sing"]))
    retenu("amend", id, "--why", "later")
    retenu("amend", other, "--why", "apart")
    assert owner.kinds() == ["held", "amended"]
    assert f"after {bad.id}" in retenu("status").out
    retenu("retry", bad.id)
    assert owner.kinds() == ["held"]
    retenu("dismiss", bad.id)
    assert owner.kinds() == ["dismissed", "amended"]
    assert "Bees sing" in next(owner.home.archive.rglob("dismissed-*.json")).read_text()
    assert owner.kinds() == [] and owner.status().items == []
    assert_sound(owner)


@pytest.mark.parametrize(
    ("fields", "code"),
    [({"format": 2}, "newer-format"), ({"more": 1}, "bad-request"), ({"at": 1}, "bad-request")],
)
def test_a_request_that_cannot_be_read_is_held(owner, id, fields, code):
    request_change(owner.home, "amend", id, Amendment(reasons=["secret"]))
    (queued,) = list_changes(owner.home.changes)
    queued.path.write_text(json.dumps(json.loads(queued.path.read_text()) | fields))
    (result,) = owner.run()
    assert (result.kind, result.code) == ("held", code) and "secret" not in str(result)


def test_it_waits_for_a_vault_that_is_away(owner, retenu, id, note):
    away = owner.home.vault.rename(owner.root / "away")
    retenu("amend", id, "--why", "for Ada")
    assert [result.code for result in owner.run()] == ["destination-absent"]
    away.rename(owner.home.vault)
    assert owner.kinds() == ["amended"] and "for Ada" in note.read_text()


def test_a_ledger_from_before_the_change_is_reported_and_rebuilt(owner, retenu, id):
    backup = owner.home.ledger.read_bytes()
    retenu("amend", id, *WORDS)
    owner.run()
    amended = tables(owner)
    owner.home.ledger.write_bytes(backup)
    assert "disagrees" in retenu("verify", code=1).out
    retenu("verify", "--rebuild")
    assert tables(owner) == amended


def test_a_note_of_the_released_format_is_amended(tmp_path):
    owner = Owner(shutil.copytree(Path(__file__).parents[1] / "fixtures/home-1", tmp_path / "old"))
    owner.run()
    bees = owner.outcomes()[0]
    passage = (owner.home.archive / bees.archive / "text.txt").read_text().split("\n\n")[1]
    owner.cli("amend", bees.id, "--why", "for Ada", "--tag", "new", "--highlight", passage)
    assert owner.kinds() == ["amended"]
    text = (owner.root / bees.note).read_text()
    assert "for Ada" in text and "## Highlights" in text and "Added on" not in text
    assert owner.outcomes()[0].tags == [*bees.tags, "new"]
    assert_sound(owner)


def test_a_template_that_fails_on_the_new_words_starts_no_run_until_mended(
    owner, retenu, id, note, clock
):
    template = owner.root / "mine.jinja"
    template.write_text("{{ why }}{% if 'Ada' in why %}{{ unknown }}{% endif %}")
    owner.set(NOTE_TEMPLATE=template)
    retenu("amend", id, "--why", "for Ada")
    assert [result.code for result in owner.run()] == ["bad-template"]
    clock.now += 60
    assert owner.file(by_hand=False) == []
    template.write_text("{{ why }}")
    assert [result.kind for result in owner.file(by_hand=False)] == ["amended"]
    assert "for the talk — for Ada" in note.read_text()
    assert list(owner.home.archive.rglob(".retenu-*")) == []


def test_a_deleted_version_is_damage_and_does_not_hide_a_later_one(owner, retenu, id):
    retenu("amend", id, "--why", "for Ada")
    retenu("amend", id, "--tag", "private")
    owner.run()
    shutil.rmtree(owner.archives()[0] / "version-2")
    assert "version-2/note.md is missing" in retenu("verify", "--rebuild", code=1).out
    assert "private" in owner.outcomes()[0].tags
