"""A real Joplin behind a proxy that loses, cuts and refuses calls."""

import json
import shutil
import subprocess
import sys

import pytest

from retenu.filer.lane import Filer
from retenu.spool.drain.loop import is_busy
from support.owner import Owner, eventually

pytestmark = pytest.mark.real

# So short that the reader suggests no other tag: each would add the same two calls.
TEXT = "# Bees\n\nSo it is.\n"
FILER = """
from retenu import settings
from retenu.filer.lane import Filer
from retenu.spool.drain.loop import drain
list(drain(Filer(settings.load("filer")), by_hand=True))
"""


def lose_request(forward):
    return None


def lose_reply(forward):
    forward()


def deposit(owner):
    owner.add(TEXT, name="bees.md", tags=("bees",))
    owner.read()


def assert_whole(joplin, note):
    parents = {
        each["title"]: each["parent_id"] for each in joplin.all("folders", "title,parent_id")
    }
    assert parents == {"retenu": "", "sources": note["parent_id"]}
    assert len(joplin.all("folders")) == len(joplin.all("notes")) == 2
    attached = joplin.attachments(note)
    assert attached["Bees.md"] == TEXT.encode() and "So it is." in joplin.copy_of(note)
    assert len(joplin.all("resources")) == 1
    assert "bees" in joplin.tags(note)
    for tag in joplin.all("tags"):  # a note that was tagged twice would be listed twice
        assert [each["id"] for each in joplin.all(f"tags/{tag['id']}/notes")] == [note["id"]]


def assert_filed_once(owner, joplin):
    [note], [outcome] = joplin.notes(), owner.outcomes()
    assert_whole(joplin, note)
    assert joplin.tags(note) == sorted(outcome.tags)
    assert outcome.kind == "filed" and outcome.note.endswith(note["id"])
    assert owner.left() == [] and len(owner.archives()) == 1


def files_with(owner, secret):
    found = (path for path in owner.root.rglob("*") if path.is_file())
    return [path for path in found if secret.encode() in path.read_bytes()]


def kill_filer(owner, proxy, when):
    def kill(forward):
        forward()
        run.kill()
        run.wait()

    proxy.once(when, kill)
    run = subprocess.Popen([sys.executable, "-c", FILER], env=owner.env)
    eventually(lambda: run.poll() is not None)
    assert run.returncode == -9
    eventually(lambda: not is_busy(Filer(owner.settings)))


@pytest.mark.parametrize("fault", [lose_request, lose_reply, kill_filer])
def test_fault_at_any_call_ends_in_one_whole_note(owner, joplin, proxy, tmp_path, fault):
    deposit(owner)
    unfiled = shutil.copytree(owner.root, tmp_path / "unfiled")
    owner.file()
    calls = list(proxy.calls)
    assert calls[-1] == "POST /notes"

    for number, call in enumerate(calls):
        print(f"at call {number}, {call}")
        joplin.empty()
        each = Owner(shutil.copytree(unfiled, tmp_path / str(number)), **owner.given)
        if fault is kill_filer:
            kill_filer(each, proxy, number)
        else:
            proxy.once(number, fault)
            each.file()
        assert proxy.fault is None
        for note in joplin.notes():
            assert_whole(joplin, note)
        if not joplin.notes():
            assert each.outcomes() == [] and each.left()

        assert [str(result) for result in each.file() if result.kind != "filed"] == []

        assert_filed_once(each, joplin)


def close_after(proxy, call):
    """Joplin saves, and is gone before it can say so."""

    def close(forward):
        forward()
        proxy.fault = lambda call, forward: None

    def let_copy_pass(forward):
        proxy.once(call, close)
        return forward()

    proxy.once(call, let_copy_pass if call == "POST /notes" else close)  # the note comes second


def half_file(owner, proxy, call):
    deposit(owner)
    close_after(proxy, call)
    [result] = owner.file()
    assert (result.kind, result.is_new_failure) == ("waiting", True)
    assert result.detail.startswith("destination-absent") and owner.outcomes() == []
    proxy.fault = None


@pytest.mark.parametrize("change", ["edit", "trash"])
def test_note_changed_before_we_knew_of_it_is_left_alone(owner, joplin, proxy, change):
    half_file(owner, proxy, "POST /notes")
    [note], [tag, *_] = joplin.notes(), joplin.all("tags")
    joplin.call("DELETE", f"tags/{tag['id']}/notes/{note['id']}")
    if change == "edit":
        joplin.call("PUT", f"notes/{note['id']}", {"body": "Mine now."})
    else:
        joplin.call("DELETE", f"notes/{note['id']}")
    before = joplin.notes(), joplin.tags(note)
    proxy.calls.clear()

    assert [result.kind for result in owner.file()] == ["filed"]

    assert (joplin.notes(), joplin.tags(note)) == before
    assert {call.split()[0] for call in proxy.calls} == {"GET"}


def test_note_is_not_put_in_a_notebook_trashed_meanwhile(owner, joplin, proxy):
    half_file(owner, proxy, "POST /folders")
    [notebook] = joplin.all("folders")
    joplin.call("DELETE", f"folders/{notebook['id']}")

    owner.file()

    assert_filed_once(owner, joplin)


@pytest.mark.parametrize("call", ["POST /resources", "POST /notes"])
def test_half_filed_deposit_is_finished_where_it_began(owner, joplin, proxy, call):
    half_file(owner, proxy, call)
    owner.set(DESTINATION="vault")

    owner.file()

    assert_filed_once(owner, joplin)
    assert owner.notes() == []


def test_half_filed_deposit_is_held_if_the_token_was_removed(owner, joplin, proxy):
    half_file(owner, proxy, "POST /notes")
    del owner.given["DESTINATION"], owner.given["JOPLIN_TOKEN"]

    [result] = owner.file()

    assert result.kind == "held" and "JOPLIN_TOKEN is no longer set" in result.detail
    assert owner.notes() == []


def test_wrong_token_is_held_with_joplins_words_until_retry(owner, joplin):
    owner.set(JOPLIN_TOKEN="not-the-right-one")
    deposit(owner)

    run = owner.cli("run", code=1)

    [held] = owner.status().held
    assert held.code == "destination-refused"
    assert held.message.endswith('answered 403 Invalid "token" parameter')
    assert held.message in run.stdout and "not-the-right-one" not in run.stdout + run.stderr
    assert files_with(owner, "not-the-right-one") == []
    owner.set(JOPLIN_TOKEN=joplin.token)
    owner.cli("retry")
    owner.file()
    assert_filed_once(owner, joplin)
    assert files_with(owner, joplin.token) == []


@pytest.mark.parametrize("status", [200, 400, 500, 502])
def test_token_that_is_echoed_is_shown_nowhere(owner, joplin, proxy, status):
    def echo(call, forward):
        if call != "POST /notes":
            return forward()
        # Long enough to be shortened, and in the middle of a token unless that is gone first.
        words = f"No room for {proxy.addresses[-1] * 9}"
        return status, (words if status == 200 else json.dumps({"error": words})).encode()

    deposit(owner)
    proxy.fault = echo

    [result] = owner.file()

    assert result.kind == ("waiting" if status >= 500 else "held")
    assert result.detail.startswith("destination-refused")
    assert "No room for /notes?token=[token]" in result.detail
    assert joplin.token[:8] not in result.detail and files_with(owner, joplin.token[:8]) == []


def test_call_that_always_breaks_ends_held(owner, joplin, proxy):
    deposit(owner)
    proxy.fault = lambda call, forward: None if call == "POST /notes" else forward()

    kinds = [result.kind for _ in range(6) for result in owner.file()]

    assert kinds == ["waiting"] * 5 + ["held"]
    assert "broke off POST /notes" in owner.status().held[0].message
