"""The ways in which models' servers differ from their common protocols."""

import json

import pytest

from retenu.reader.summarisers.llm import conversation
from retenu.reader.summarisers.llm.summarise import PROVIDERS, Model, summarise
from retenu.system.errors import Failure
from support.model import SUMMARY, Error, Say, Verbatim, model_server
from support.prose import BEES, diary, document

REPLY = json.dumps({"summary": SUMMARY, "points": [{"text": "Bees dance.", "sentence": 2}]})


def run(provider, *script, text=BEES, default=None):
    with model_server(*script, default=default) as server:
        model = Model(provider, server.url, "small", None, None, 2_048)
        return summarise(document(text), model), server.requests


def json_lines(*objects):
    return Verbatim("".join(f"{json.dumps(each)}\n" for each in objects).encode())


@pytest.fixture
def waits(monkeypatch):
    class Clock(list):
        sleep = list.append

    monkeypatch.setattr(conversation, "time", clock := Clock())
    return clock


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize("status", [429, 503, 529])
def test_a_busy_server_is_waited_for_and_only_that_part_is_repeated(provider, status, waits):
    busy = [Error(status, "busy", {"retry-after": "45"}), Error(status, "busy")]
    _, [first, *refused, second, merge] = run(provider, Say(), *busy, text=diary(60))
    assert waits == [45, 2]
    assert [request.text for request in refused] == [second.text] * 2
    assert [*first.sentences.values(), *second.sentences.values()] == diary(60).split("\n\n")
    assert not merge.sentences


@pytest.mark.parametrize(("seconds", "expected"), [("5", [5] * 6), ("3000", [])])
def test_waiting_has_an_end(seconds, expected, waits):
    with pytest.raises(Failure, match="slow down") as raised:
        busy = Error(429, "slow down", {"retry-after": seconds})
        run("openai", Say(), default=busy, text=diary(60))
    assert (waits, raised.value.retry_after) == (expected, int(seconds))


def test_a_point_ends_in_its_number_and_not_in_free_text():
    _, [request] = run("anthropic")
    points = request.body["output_config"]["format"]["schema"]["properties"]["points"]
    assert list(points["items"]["properties"]) == ["text", "sentence"]


def test_a_schema_that_anthropic_could_not_enforce_is_named():
    with pytest.raises(Failure, match="did not follow the schema"):
        run("anthropic", json_lines({"content": [], "stop_reason": "schema_enforcement_failed"}))


def test_a_model_that_must_think_is_asked_again_with_little_thinking():
    synthesis, requests = run("ollama", Say(""))
    assert [request.body["think"] for request in requests] == [False, "low"]
    assert synthesis.summary == SUMMARY


def test_an_empty_reply_from_a_model_that_cannot_think_is_reported_as_empty():
    with pytest.raises(Failure, match="it is empty"):
        run("ollama", Say(""), Error(400, "small does not support thinking"))


def test_ollamas_stream_is_joined_and_a_broken_one_is_refused():
    pieces = [{"message": {"content": letter}, "done": False} for letter in REPLY]
    synthesis, [request] = run("ollama", json_lines(*pieces, {"message": {}, "done": True}))
    assert (synthesis.summary, request.body["stream"]) == (SUMMARY, True)
    with pytest.raises(Failure, match="cut off"):
        run("ollama", json_lines(*pieces))
    with pytest.raises(Failure, match="out of memory"):
        run("ollama", json_lines(*pieces, {"error": "out of memory"}))


def test_content_that_comes_as_chunks_is_joined_without_the_thinking():
    chunks = [
        {"type": "thinking", "thinking": [{"type": "text", "text": '{"summary": "A draft."}'}]},
        {"type": "text", "text": REPLY[:20]},
        {"type": "text", "text": REPLY[20:]},
    ]
    synthesis, _ = run("openai", json_lines({"choices": [{"message": {"content": chunks}}]}))
    assert synthesis.summary == SUMMARY


def test_any_bad_request_is_tried_once_without_the_schemas_bounds():
    too_complex = Error(400, "The schema has too many states for serving")
    _, requests = run("openai", too_complex)
    schemas = [json.dumps(request.body["response_format"]) for request in requests]
    assert [("enum" in each, "maxItems" in each) for each in schemas] == [(True,) * 2, (False,) * 2]
    with pytest.raises(Failure, match="too many states"):
        run("openai", too_complex, too_complex)
