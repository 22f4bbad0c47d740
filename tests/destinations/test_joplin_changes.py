"""Changes to a note in Joplin, with a lost answer or a save by the owner at any call."""

import contextlib
import json

import httpx
import pytest

from retenu.system.errors import Failure
from support.changes import FiledNote
from support.pdf import make_pdf
from support.web import paragraphs

pytestmark = pytest.mark.real
MINE = "\nMy own thought.\n"


@pytest.fixture
def bees(owner, proxy):
    owner.add(make_pdf(paragraphs("bees", 3), "Bees"), "bees.pdf", tags=("hives",))
    assert owner.kinds() == ["filed"]
    return FiledNote(owner)


def edit(joplin, text=MINE):
    [note] = joplin.notes()
    joplin.call("PUT", f"notes/{note['id']}", {"body": note["body"] + text})


def lose_each_answer(proxy, work):
    """Repeat `work` until it ends. The first time, each write is done but gets no answer."""
    lost = set()

    def fault(call, forward):
        answer = forward()
        if call.startswith("GET") or call in lost:
            return answer
        lost.add(call)
        return None

    proxy.fault = fault
    for _ in range(20):
        with contextlib.suppress(Failure):
            work()
            proxy.fault = None
            return len(lost)
    raise AssertionError(f"it never ended: {lost}")


def test_lost_answers_append_nothing_twice(joplin, proxy, bees):
    edit(joplin)

    assert lose_each_answer(proxy, lambda: bees.attempt(why="again", text="New.", tags=["a"])) > 2

    [note] = joplin.notes()
    assert note["body"].count("## Added") == note["body"].count(MINE) == 1
    assert joplin.tags(note) == ["a"]
    assert len(joplin.all("notes")) == 3 and len(joplin.all("resources")) == 1


def test_save_before_the_last_read_is_kept(joplin, proxy, bees):
    """The copy is written after the note was first seen to be untouched."""

    def save_meanwhile(call, forward):
        if call.startswith("PUT"):
            proxy.fault = None
            edit(joplin)
        return forward()

    proxy.fault = save_meanwhile
    _, updated = bees.attempt(why="again", text="New.")

    assert updated.how == "appended" and MINE in joplin.notes()[0]["body"]
    path = f"/notes/{joplin.notes()[0]['id']}"
    assert proxy.calls[proxy.calls.index(f"PUT {path}") - 1] == f"GET {path}"


def test_lost_answers_and_a_late_save_cost_forget_and_restore_nothing(
    joplin, proxy, bees, tmp_path, web
):
    props = {"props": json.dumps({"title": "Mine"})}
    url, files = f"{joplin.url}/resources?token={joplin.token}", {"data": ("mine.txt", b"mine")}
    mine = httpx.post(url, data=props, files=files, trust_env=False).json()["id"]
    edit(joplin, f"\n[mine](:/{mine}) ![]({web.url('/picture.png')})\n")
    [before], folder = joplin.notes(), tmp_path / "out"
    attached = joplin.attachments(before)

    def save_then_forward(forward):
        edit(joplin)
        forward()

    proxy.once(f"DELETE /notes/{before['id']}", save_then_forward)
    with pytest.raises(Failure):
        bees.destination().take_out(bees.outcome, folder)
    assert lose_each_answer(proxy, lambda: bees.destination().take_out(bees.outcome, folder)) > 2
    assert joplin.all("notes") == [] and [x["id"] for x in joplin.all("resources")] == [mine]
    joplin.call("DELETE", f"resources/{mine}")  # as Joplin does in time
    assert lose_each_answer(proxy, lambda: bees.destination().put_back(bees.outcome, folder)) > 2

    assert joplin.notes() == [before | {"body": before["body"] + MINE}]
    assert joplin.attachments(before) == attached and joplin.tags(before) == ["hives"]
    assert web.requests == []
