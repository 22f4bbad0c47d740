"""A model that fails gives `model-failed`, with its server's own message, and no synthesis."""

import socket

import pytest

from retenu.reader.summarisers.llm.summarise import PROVIDERS, Model, summarise
from retenu.system.errors import Failure
from support.model import Die, Error, Say, Step, Verbatim, model_server
from support.prose import BEES, diary, document

KEY = "sk-secret"
every_provider = pytest.mark.parametrize("provider", PROVIDERS)


def failure_at(url: str, provider: str, text: str = BEES, key: str = KEY) -> Failure:
    with pytest.raises(Failure) as raised:
        summarise(document(text), Model(provider, url, "small", key, None, 2_048))
    assert (raised.value.code, raised.value.temporary) == ("model-failed", True)
    assert KEY not in raised.value.message
    return raised.value


def failure_on(step: Step, provider: str = "ollama") -> Failure:
    with model_server(default=step) as server:
        return failure_at(server.url, provider)


@every_provider
@pytest.mark.parametrize(
    ("step", "said"),
    [
        (Error(404, "model 'small' not found"), "HTTP 404: model 'small' not found"),
        (Error(500, "runner has terminated"), "runner has terminated"),
        (Error(401, f"Incorrect API key: {KEY}"), "Incorrect API key: [key]"),
        (Error(400, "exceeds the context length"), "context length; check LLM_CONTEXT"),
        (Say(finish="length"), "cut off"),
        (Say("I cannot help with that.", finish="refusal"), "I cannot help with that."),
        (Die(), "disconnected"),
        (Die(halfway=True), "closed connection"),
        (Verbatim(b"<h1>Welcome to the router</h1>"), "Welcome to the router"),
        (Verbatim(b'{"error": {"message": "upstream is down"}}'), "upstream is down"),
    ],
)
def test_the_servers_own_message_is_shown(provider: str, step: Step, said: str) -> None:
    assert said in failure_on(step, provider).message


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "it is empty"),
        ('{"summary": "Bees dance and', "not whole JSON"),
        ('<think>Say {"summary": "a draft"}', "no JSON"),
        ('{"title": "Bees"}', "wrong shape: summary"),
        ('{"summary": " "}', "wrong shape: summary"),
        ('{"summary": "Bees.", "points": [{"sentence": 99, "text": "No."}]}', "no point"),
    ],
)
def test_a_reply_that_is_not_the_structure_is_refused(content: str, said: str) -> None:
    assert said in failure_on(Say(content)).message


def test_a_reply_of_megabytes_is_refused() -> None:
    assert "too large" in failure_on(Verbatim(b" " * 5_000_000)).message


@every_provider
def test_an_absent_server_is_named_as_such(provider: str) -> None:
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert "refused" in failure_at(url, provider).message


@pytest.mark.parametrize(("header", "seconds"), [("30", 30), ("9999999", 3_600), ("soon", 0)])
def test_a_rate_limit_says_how_long_to_wait(header: str, seconds: int) -> None:
    assert failure_on(Error(429, "slow down", {"retry-after": header})).retry_after == seconds


def test_a_redirect_is_not_followed() -> None:
    with model_server() as elsewhere:
        moved = Error(307, "moved", {"location": f"{elsewhere.url}/api/chat"})
        assert "HTTP 307" in failure_on(moved).message
        assert elsewhere.requests == []


def test_one_failed_part_fails_the_whole() -> None:
    with model_server(Say(), Error(500, "out of memory")) as server:
        assert "out of memory" in failure_at(server.url, "ollama", diary(150)).message


def test_a_key_that_cannot_be_sent_is_not_shown() -> None:
    with model_server() as server:
        assert "LLM_KEY" in failure_at(server.url, "openai", key=f"{KEY}\né").message


def test_a_model_prints_without_its_key() -> None:
    assert KEY not in repr(Model("openai", "", "small", KEY, None, 2_048))
