"""Each stage keeps its result, so a retry resumes where it failed."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from retenu.owner.status import request
from retenu.reader import run_steps
from retenu.reader.lane import Reader
from retenu.spool.drain.loop import drain
from retenu.spool.failure_records import FailureRecords
from retenu.spool.reader_lanes import ReaderLane
from retenu.spool.reschedule import make_waiting_due
from support.model import SUMMARY, Error, Say, model_server
from support.owner import eventually
from support.web import essay, page

DOWN = Error(503, "the model is loading", {"retry-after": "60"})


def use_model(owner, server):
    owner.set(LLM_PROVIDER="openai", LLM_URL=server.url, LLM_MODEL="small")


def kept(owner):
    return list(owner.home.state("reader").glob("stages/*"))


@pytest.fixture
def parses(monkeypatch):
    calls, parse = [], run_steps.parse

    def counted(*arguments):
        calls.append(arguments)
        return parse(*arguments)

    monkeypatch.setattr(run_steps, "parse", counted)
    return calls


def test_a_link_that_works_once_survives_a_model_that_is_down(owner, web, parses):
    owner.add_link(web.serve("/once", page("Bees")))
    with model_server(DOWN) as server:
        use_model(owner, server)
        assert owner.kinds() == ["waiting"]
        web.serve("/once", status=410)
        assert owner.kinds() == ["filed"]
    assert (len(web.requests), len(parses), kept(owner)) == (1, 1, [])
    assert SUMMARY in owner.notes()[0].read_text()
    assert (owner.archives()[0] / "original.html").read_text() == page("Bees")


def test_the_models_answer_survives_an_exchange_that_cannot_be_written(owner, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    owner.add(essay("Bees"))
    with model_server() as server:
        use_model(owner, server)
        with monkeypatch.context() as patch:
            patch.setattr("retenu.reader.lane.publish_card", full)
            assert owner.kinds() == ["waiting"]
        assert owner.kinds() == ["filed"]
    assert len(server.requests) == 1
    assert SUMMARY in owner.notes()[0].read_text()


def test_a_download_that_could_not_be_read_is_fetched_again_on_retry(owner, web):
    deposit = owner.add_link(web.serve("/bees", "<html><body></body></html>"))
    assert (owner.kinds(), kept(owner)) == (["held"], [])
    web.serve("/bees", page("Bees"))
    request(owner.home, "retry", [deposit.id])
    assert owner.kinds() == ["filed"]


def test_a_catch_up_makes_due_what_waits_for_the_model(owner):
    owner.add(essay("Bees"))
    with model_server(DOWN) as server:
        use_model(owner, server)
        owner.run()
        assert owner.read(by_hand=False) == []
        make_waiting_due(Reader(owner.settings).failures, ReaderLane.MODEL)
        assert [result.kind for result in owner.read(by_hand=False)] == ["summarised"]


def test_a_damaged_result_is_made_again(owner, parses):
    owner.add(essay("Bees"))
    with model_server(DOWN) as server:
        use_model(owner, server)
        owner.run()
        (kept(owner)[0] / "reading.json").write_text("{")
        assert (owner.kinds(), len(parses)) == (["filed"], 2)


def test_excerpts_are_filed_if_the_model_is_unset_meanwhile(owner):
    owner.add(essay("Bees"))
    with model_server(DOWN) as server:
        use_model(owner, server)
        owner.run()
    owner.given.clear()
    assert owner.kinds() == ["filed"]
    assert 'summarised_by: "excerpts"' in owner.notes()[0].read_text()


def test_a_dismissal_discards_what_was_kept(owner):
    deposit = owner.add(essay("Bees"))
    with model_server(DOWN) as server:
        use_model(owner, server)
        owner.run()
        assert kept(owner)
        request(owner.home, "dismiss", [deposit.id])
        assert (owner.kinds(), kept(owner)) == (["dismissed"], [])


def test_a_local_model_gets_one_request_at_a_time_and_holds_up_no_read(owner):
    release = threading.Event()

    def slowly(_):
        release.wait(90)
        return Say()

    def run(lane):
        reader = Reader(owner.settings, lane)
        return [result.kind for result in drain(reader, by_hand=True, shares_lock=True)]

    for number in range(5):
        owner.add(essay(f"Essay {number}"))
    with model_server(default=slowly) as server, ThreadPoolExecutor(1) as thread:
        use_model(owner, server)
        assert run(ReaderLane.QUICK) == ["read"] * 5
        summaries = thread.submit(run, ReaderLane.MODEL)
        try:
            eventually(lambda: server.requests)
            owner.add("Buy honey on Monday.")
            assert run(ReaderLane.QUICK) == ["read"]
            assert [result.kind for result in owner.file()] == ["filed"]
            assert len(server.requests) == 1
        finally:
            release.set()
        assert summaries.result() == ["summarised"] * 5


@pytest.mark.parametrize(
    ("url", "is_local"),
    [
        ("http://localhost:8080/v1", True),
        ("http://192.168.1.5:8080/v1", True),
        ("http://gpu.lan/v1", True),
        ("https://api.example.org/v1", False),
    ],
)
def test_only_a_hosted_model_is_asked_several_things_at_once(owner, url, is_local):
    owner.set(LLM_PROVIDER="openai", LLM_URL=url, LLM_MODEL="small")
    assert (Reader(owner.settings, ReaderLane.MODEL).concurrency == 1) == is_local


def test_a_failure_record_of_format_1_keeps_its_lane(owner):
    fields = {"format": 1, "attempts": 0, "running": False, "held": False, "code": "", "due": 0}
    fields |= {"message": "", "answered": 0, "slow": True, "told_to_wait": False, "settled": False}
    folder = owner.home.failures("reader")
    (folder / "0123456789ab.json").write_text(json.dumps(fields))
    assert FailureRecords(folder).get("0123456789ab").lane is ReaderLane.SLOW
