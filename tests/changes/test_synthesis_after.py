"""With `LLM_WHEN = "after"`, a note is filed with excerpts, and the model's synthesis follows."""

import hashlib
import threading

import pytest

from retenu.owner.changes import request_change
from retenu.owner.status import request
from retenu.reader.lane import Reader
from retenu.spool.card import Point, Synthesis, SynthesisCard
from retenu.spool.change_requests import ChangeKind
from retenu.spool.drain.loop import drain
from retenu.spool.exchange import publish_files
from retenu.spool.failure_records import MAX_ATTEMPTS
from retenu.spool.owed_syntheses import OwedSyntheses, synthesis_id
from support.model import SUMMARY, Error, Say, model_server
from support.owner import eventually
from support.prose import BEES
from support.service import Service
from support.web import page

COMING = "synthesis is coming"
DOWN = Error(503, "the model is loading", {"retry-after": "60"})


@pytest.fixture
def model(owner):
    with model_server() as server:
        owner.set(LLM_PROVIDER="ollama", LLM_URL=server.url, LLM_MODEL="small", LLM_WHEN="after")
        yield server


def file_excerpts(owner):
    list(drain(Reader(owner.settings), by_hand=True))
    return [result.kind for result in owner.file()]


def the_note(owner):
    (note,) = owner.notes()
    return note.read_text()


def assert_finished(owner):
    assert COMING not in the_note(owner)
    assert owner.left() == owner.status().items == OwedSyntheses(owner.home).ids() == []
    assert list(owner.home.requests.iterdir()) == []


def test_the_note_comes_first_and_a_later_process_completes_it(owner, model):
    owner.add(BEES, "bees.md", why="for the talk")
    assert file_excerpts(owner) == ["filed"]
    assert COMING in the_note(owner)
    assert model.requests == []
    assert [item.name for item in owner.status().waiting] == ["synthesis of bees.md"]
    assert owner.cli("run").stdout.endswith("1 completed.\n")
    assert SUMMARY in the_note(owner)
    assert "for the talk" in the_note(owner)
    assert_finished(owner)


def test_a_repeat_costs_no_model_call(owner, model):
    owner.add(BEES, "bees.md")
    owner.add(BEES + "\n", "copy.md")
    assert owner.cli("run").stdout.endswith("1 filed, 1 duplicate, 1 completed.\n")
    assert len(model.requests) == 1
    assert_finished(owner)


def test_a_failure_is_shown_and_retried(owner, model):
    model.script += [DOWN] * MAX_ATTEMPTS
    owner.add(BEES, "bees.md")
    file_excerpts(owner)
    results = [result for _ in range(MAX_ATTEMPTS) for result in owner.run()]
    assert [each.kind for each in results if each.is_new_failure] == ["waiting", "held"]
    (held,) = owner.status().held
    assert "the model is loading" in held.message
    request(owner.home, "retry", [held.id])
    owner.file()  # the filer must leave the request for the reader
    assert owner.kinds() == ["completed"]
    assert_finished(owner)


@pytest.mark.parametrize("way_out", ["dismiss", "no model", "fallback"])
def test_the_note_stops_promising_what_will_not_come(owner, model, way_out):
    model.default = DOWN
    owner.add(BEES, "bees.md")
    file_excerpts(owner)
    assert owner.kinds() == ["waiting"]
    if way_out == "no model":
        owner.given = {key: value for key, value in owner.given.items() if "LLM" not in key}
    if way_out == "fallback":
        owner.set(LLM_FALLBACK="excerpts")
    request(owner.home, "dismiss" if way_out == "dismiss" else "retry", [])
    owner.run()
    assert ("the model is loading" in the_note(owner)) == (way_out == "fallback")
    assert_finished(owner)


def test_a_synthesis_waits_for_its_note(owner, model):
    owner.add(BEES, "bees.md")
    owner.read()
    away = owner.home.vault.rename(owner.root / "away")
    owner.set(VAULT=owner.home.vault)
    assert [result.kind for result in owner.file()] == ["waiting"]
    away.rename(owner.home.vault)
    assert owner.kinds() == ["filed", "completed"]
    assert_finished(owner)


def test_a_held_link_does_not_hold_up_the_syntheses_of_its_list(owner, model, web):
    owner.add(f"{web.serve('/bees', page('Bees'))}\n{web.url('/gone')}\n", "links.txt")
    owner.run()
    assert SUMMARY in the_note(owner)


@pytest.mark.parametrize("is_summarised", [False, True])
def test_forgetting_calls_it_off_and_a_restored_note_promises_nothing(owner, model, is_summarised):
    id = owner.add(BEES, "bees.md").id
    file_excerpts(owner)
    if is_summarised:
        owner.read()
    request_change(owner.home, ChangeKind.FORGET, id)
    owner.file()
    owner.run()
    holders = [x for x in owner.root.rglob("*") if x.is_file() and b"waggl" in x.read_bytes()]
    assert [x for x in holders if not x.is_relative_to(owner.home.forgotten)] == []
    assert len(model.requests) == is_summarised
    request_change(owner.home, ChangeKind.RESTORE, id)
    owner.run()
    assert COMING not in the_note(owner)
    assert owner.left() == owner.status().items == []


def offer(owner, deposit, text, quote):
    points = (Point(text="", quote=quote, offset=0),)
    card = SynthesisCard(
        format=2,
        completes=deposit,
        synthesis=Synthesis(method="model", summary="Made up.", points=points),
        text_sha256=hashlib.sha256(text).hexdigest(),
    )
    files = {"card.json": card.model_dump_json().encode()}
    publish_files(owner.home.exchange, synthesis_id(deposit), files)
    return [result.kind for result in owner.file()]


@pytest.mark.parametrize("fault", ["not awaited", "no note", "other text", "false quote"])
def test_the_filer_takes_only_a_sound_synthesis_that_is_awaited(owner, model, fault):
    id = owner.add(BEES, "bees.md").id
    file_excerpts(owner)
    if fault == "not awaited":
        owner.run()
    before, text = the_note(owner), (owner.archives()[0] / "text.txt").read_bytes()
    kinds = offer(
        owner,
        "0" * 12 if fault == "no note" else id,
        b"other" if fault == "other text" else text,
        "never said" if fault == "false quote" else text.decode()[:9],
    )
    assert kinds == ["skipped" if fault == "not awaited" else "held"]
    assert the_note(owner) == before


@pytest.mark.real
def test_under_the_service_it_survives_a_restart_and_a_redo_follows(owner, model):
    stopped = threading.Event()
    model.script.append(lambda request: stopped.wait(120) and Say())
    with Service(owner):
        id = owner.add(BEES, "bees.md").id
        eventually(lambda: model.requests)
        assert COMING in the_note(owner)
    stopped.set()
    with Service(owner) as service:
        eventually(lambda: not owner.status().items)
        assert SUMMARY in the_note(owner)
        owner.notes()[0].unlink()
        assert "1 of 1 note redone." in owner.cli("redo", id, "--wait").stdout
        assert SUMMARY in the_note(owner)
        assert "waggle" not in str(service.api.settled())
    assert_finished(owner)
