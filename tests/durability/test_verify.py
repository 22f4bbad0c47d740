"""`retenu verify`, `--rebuild`, and a ledger that cannot be trusted."""

import errno
import json
import os
import shutil
import sqlite3
import struct
import subprocess
from contextlib import closing

import pytest
from durability import promises
from durability.stories import BEES, NOISE, WASPS, link
from durability.subject import FILE, KILL
from filelock import FileLock

from retenu.filer.lane import Filer
from retenu.filer.verify import run_steps
from retenu.filer.verify.check import FindingKind
from retenu.owner.status import request
from retenu.spool.failure_records import FailureRecord, FailureRecords
from retenu.system.errors import Failure
from support import cards
from support.joplin import Joplin
from support.owner import RETENU
from support.web import essay, page


@pytest.fixture
def filled(owner, web):
    owner.add_link(web.serve("/bees", page("Bees")))
    owner.add(WASPS, tags=("Insects",))
    assert owner.kinds() == ["filed", "filed"]
    return owner


def found(owner):
    return run_steps.verify(owner.settings)[1]


def sql(owner, script):
    with closing(sqlite3.connect(owner.home.ledger)) as ledger:
        ledger.executescript(script)


def dump(owner):
    with closing(sqlite3.connect(owner.home.ledger)) as ledger:
        return list(ledger.iterdump())


def change(path, **fields):
    path.write_text(json.dumps(json.loads(path.read_text()) | fields, sort_keys=True))


def test_new_home_has_no_damage(owner):
    assert run_steps.verify(owner.settings) == (0, [])


def test_what_the_owner_does_to_notes_is_information(filled):
    filled.add(essay("Ants"))
    filled.run()
    ants, bees, wasps = filled.notes()
    ants.write_text(ants.read_text() + "Mine.")
    bees.rename(bees.with_name("Apis.md"))
    wasps.unlink()
    (filled.archives()[0].parent / "my own folder").mkdir()
    said = filled.cli("verify").stdout
    assert "Ants.md was edited" in said and "Wasps.md was not found" in said
    assert "Bees.md was moved to notes/Apis.md" in said
    assert said.endswith("3 archive folders checked: no damage.\n")


def test_absent_vault_is_not_taken_for_deleted_notes(owner, tmp_path):
    (tmp_path / "vault").mkdir()
    owner.set(VAULT=tmp_path / "vault")
    owner.add(BEES)
    owner.run()
    (tmp_path / "vault").rename(tmp_path / "unmounted")
    ((kind, message),) = found(owner)
    assert kind == FindingKind.INFO and "not checked" in message


def test_closed_joplin_is_information(filled, web):
    outcome = filled.archives()[0] / "outcome.json"
    change(outcome, destination="joplin", note="joplin://x-callback-url/openNote?id=0")
    run_steps.rebuild(filled.settings)
    web.close()
    filled.set(JOPLIN_URL=web.url(""), JOPLIN_TOKEN="token")
    ((kind, message),) = found(filled)
    assert kind == FindingKind.INFO and "not checked (joplin)" in message


ARCHIVE_HARMS = {
    "original.html has changed": lambda at: (at / "original.html").write_text("rot"),
    "text.txt is missing": lambda at: (at / "text.txt").unlink(),
    "note.md has changed": lambda at: (at / "note.md").write_text(""),
    "outcome.json is missing": lambda at: (at / "outcome.json").unlink(),
    "an outcome cannot be read": lambda at: (at / "outcome.json").write_text("[]"),
    "a field has the wrong type": lambda at: change(at / "outcome.json", files=3),
    "is in the ledger, but missing": shutil.rmtree,
}


@pytest.mark.parametrize("words", ARCHIVE_HARMS)
def test_damaged_archive_is_named(filled, words):
    folder = filled.archives()[0]
    ARCHIVE_HARMS[words](folder)
    ((kind, message),) = found(filled)
    assert kind == FindingKind.ARCHIVE and words in message and str(folder) in message


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("DELETE FROM outcomes WHERE number = 1", "does not know"),
        ("UPDATE outcomes SET json = replace(json, 'Insects', 'Birds')", "disagrees"),
        ("UPDATE outcomes SET fingerprint = '' WHERE number = 2", "a repeat"),
        ("UPDATE outcomes SET state = 'odd' WHERE number = 2", "unknown state"),
        ("UPDATE outcomes SET json = '{' WHERE number = 2", "cannot be read"),
        ("DELETE FROM links", "a repeat"),
        ("DELETE FROM anchors WHERE id = (SELECT min(id) FROM anchors)", "a repeat"),
    ],
)
def test_ledger_that_disagrees_is_named_and_mended(filled, script, words):
    sound = dump(filled)
    sql(filled, script)
    ((kind, message),) = found(filled)
    assert kind == FindingKind.LEDGER and words in message
    run_steps.rebuild(filled.settings)
    assert dump(filled) == sound


LEDGER_HARMS = {
    "missing": lambda path: path.unlink(),
    "empty": lambda path: path.write_bytes(b""),
    "noise": lambda path: path.write_bytes(NOISE),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:8192]),
    "zeroed": lambda path: path.write_bytes(
        path.read_bytes()[:4096].ljust(path.stat().st_size, b"\0")
    ),
}


@pytest.mark.parametrize("harm", LEDGER_HARMS)
def test_lost_ledger_stops_the_filer_until_it_is_rebuilt(filled, harm):
    ledger = filled.home.ledger
    LEDGER_HARMS[harm](ledger)
    harmed = ledger.read_bytes() if ledger.exists() else None
    filled.add(WASPS)
    (result,) = filled.run()
    assert result.kind == "waiting" and result.detail.startswith("ledger-damaged")
    assert len(filled.notes()) == 2 and [kind for kind, _ in found(filled)] == [FindingKind.LEDGER]
    old = run_steps.rebuild(filled.settings).old
    assert (old and ledger.with_name(old.rpartition("/")[2]).read_bytes()) == harmed
    assert [result.kind for result in filled.file(by_hand=False)] == ["duplicate"]
    promises.all_is_filed(filled, ["filed", "filed", "duplicate"])


def test_rebuild_waits_for_the_filer_and_releases_what_was_held(filled):
    filled.home.ledger.unlink()
    deposit = filled.add(essay("Ants"))
    filled.read()
    held = FailureRecord(attempts=6, held=True, code="ledger-damaged")
    FailureRecords(filled.home.failures("filer")).save(deposit.id, held)
    assert "verify --rebuild" in filled.cli("verify", code=1).stdout
    with FileLock(Filer(filled.settings).lock):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = subprocess.Popen([*RETENU, "verify", "--rebuild"], env=filled.env, **pipes)
        assert any("Waiting for the filer" in line for line in command.stderr)
        assert not filled.home.ledger.exists()
    assert "remade from 2 archive folders" in command.communicate()[0]
    assert command.returncode == 0
    assert [result.kind for result in filled.file(by_hand=False)] == ["filed"]


def test_rebuilt_ledger_is_the_same_for_every_kind_of_outcome(filled, web):
    filled.add(WASPS)
    filled.add_link(web.serve("/bees", page("Bees", "rewritten")))
    request(filled.home, "dismiss", [filled.add(NOISE).id])
    for title in ("Draft", "Ants"):
        (filled.home.inbox / "dropped.txt").write_text(essay(title))
        filled.read()
    assert set(filled.kinds()) == {"duplicate", "revision", "dismissed", "filed", "skipped"}
    sound = dump(filled)
    run_steps.rebuild(filled.settings)
    assert dump(filled) == sound


def test_rebuilt_ledger_can_be_written_by_the_account_that_its_folder_names(filled):
    """Under `install` the owner rebuilds it, and the filer's account writes to it."""
    tags = (1, 2, 4, 16)  # the owner, one named user, the group, the mask
    entries = [struct.pack("HHi", tag, 7, os.getuid() if tag == 2 else -1) for tag in tags]
    rights = struct.pack("I", 2) + b"".join(entries) + struct.pack("HHi", 32, 0, -1)
    os.setxattr(filled.home.ledger.parent, "system.posix_acl_default", rights)
    run_steps.rebuild(filled.settings)
    assert filled.home.ledger.stat().st_mode & 0o060 == 0o060  # the mask


@pytest.mark.real
def test_notes_in_a_real_joplin_are_checked(owner, tmp_path):
    joplin = Joplin(tmp_path)
    try:
        owner.set(DESTINATION="joplin", JOPLIN_URL=joplin.url, JOPLIN_TOKEN=joplin.token)
        owner.add(BEES)
        assert owner.kinds() == ["filed"] and found(owner) == []
        joplin.empty()
        run_steps.rebuild(owner.settings)
        ((kind, message),) = found(owner)
        assert kind == FindingKind.INFO and message.endswith("was not found")
    finally:
        joplin.stop()


def test_rebuild_follows_a_renamed_folder_and_leaves_out_an_unreadable_one(filled):
    bees, wasps = filled.archives()
    bees.rename(bees.with_name("Apis"))
    (wasps / "outcome.json").write_text("")
    assert run_steps.rebuild(filled.settings).rows == 1
    ((kind, message),) = found(filled)
    assert kind == FindingKind.ARCHIVE and str(wasps) in message


def test_file_dropped_again_is_not_taken_for_its_dismissed_self(owner):
    path = owner.home.inbox / "dropped.txt"
    path.write_bytes(BEES)
    request(owner.home, "dismiss", [])
    assert owner.kinds() == ["dismissed"]
    path.write_bytes(BEES)
    run_steps.rebuild(owner.settings)
    assert owner.kinds() == ["filed"]


def test_dismissed_link_is_forgotten_with_its_file(owner, web):
    path, links = owner.home.inbox / "links.txt", f"{web.url('/a')}\n{web.url('/b')}\n"
    path.write_text(links)
    owner.read()
    request(owner.home, "dismiss", [owner.status().held[0].id])
    owner.file()
    path.unlink()
    owner.run()
    for name in "ab":
        web.serve(f"/{name}", page(name))
    path.write_text(links)
    assert owner.kinds() == ["filed", "filed"]


def test_stale_ledger_never_has_an_archive_folder_overwritten(filled):
    backup = filled.home.ledger.read_bytes()
    (filled.home.inbox / "dropped.txt").write_text(essay("Ants"))
    filled.run()
    filled.home.ledger.write_bytes(backup)
    (filled.home.inbox / "dropped.txt").write_text(essay("Ants"))
    (result,) = filled.run()
    assert result.detail.startswith("ledger-damaged") and len(filled.notes()) == 3


def test_filing_that_a_repeat_overtook_is_not_revived_by_a_rebuild(stage):
    act = stage.rehearse(link)[-1]
    owner = stage.rewind(act)
    staged = next(n for n, step in enumerate(act.steps) if "sqlite" in step.label)
    assert stage.subject.inject(owner, FILE, staged, errno.ENOSPC)[1].code == 1
    owner.add_link(stage.web.url("/bees"))
    owner.read()
    assert [result.kind for result in owner.file(by_hand=False)] == ["filed"]
    run_steps.rebuild(owner.settings)
    owner.run()
    promises.all_is_filed(owner, ["filed", "filed", "duplicate"])


def test_killed_rebuild_leaves_a_whole_ledger(stage, filled):
    sound, command = dump(filled), ("verify", "--rebuild")
    stage.subject.steps(filled, command)
    steps = stage.subject.steps(filled, command)
    for number in (n for n, step in enumerate(steps) if step.name in ("rename", "truncate")):
        count = iter(n for n, step in enumerate(steps) if step.label == steps[number].label)

        def at_step(step, count=count, number=number):
            return KILL if step.label == steps[number].label and next(count) == number else None

        assert stage.subject.run(filled, command, at_step).code is None
        assert dump(filled) == sound
    run_steps.rebuild(filled.settings)
    assert dump(filled) == sound and not list(filled.home.ledger.parent.glob(".*"))


def newer_record(owner, id):
    shutil.rmtree(cards.card_of(owner, id))
    change(owner.home.inbox / f"{id}.deposit" / "deposit.json", format=99)


def newer_failure_record(owner, id):
    (owner.home.failures("filer") / f"{id}.json").write_text('{"format": 99, "mood": "new"}')


NEWER = {
    "record": newer_record,
    "card": lambda owner, id: cards.edit_card(cards.card_of(owner, id), format=99, colour="red"),
    "ledger": lambda owner, id: sql(owner, "PRAGMA user_version = 99"),
    "failure record": newer_failure_record,
}


@pytest.mark.parametrize("what", NEWER)
def test_newer_format_holds_its_deposit_even_on_retry(filled, what):
    id = filled.add(essay("Ants")).id
    filled.read()
    NEWER[what](filled, id)
    for _ in range(2):
        request(filled.home, "retry", [id])
        filled.run()
        (held,) = filled.status().held
        assert held.code == "newer-format" and "format 99, not " in held.message
    assert len(filled.notes()) == 2


@pytest.mark.parametrize("what", ["ledger", "outcome"])
def test_newer_format_is_neither_verified_nor_rebuilt(filled, what):
    if what == "ledger":
        sql(filled, "PRAGMA user_version = 99")
    else:
        change(filled.archives()[0] / "outcome.json", format=99)
    before = filled.home.ledger.read_bytes()
    for action in (run_steps.verify, run_steps.rebuild):
        with pytest.raises(Failure, match=r"newer-format: .*format 99, not [12]"):
            action(filled.settings)
    assert filled.home.ledger.read_bytes() == before
