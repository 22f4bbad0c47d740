"""A scripted model server on loopback, which speaks Ollama's, OpenAI's and Anthropic's routes.

with model_server(Error(503, "loading"), Say(finish="length")) as server:
    ...  # two faults, then sensible replies; `server.requests` holds what was asked
"""

import json
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Literal

ROUTES = {"/api/chat": "ollama", "/v1/chat/completions": "openai", "/v1/messages": "anthropic"}
SUMMARY = "The scripted model sums the source up."
TAGS = ["scripted", "model"]


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict[str, str]
    body: dict[str, Any]

    @property
    def instructions(self) -> str:
        return str(self.body.get("system") or self.body["messages"][0]["content"])

    @property
    def text(self) -> str:
        return str(self.body["messages"][-1]["content"])

    @property
    def sentences(self) -> dict[int, str]:
        """Empty when the summaries of parts are being merged."""
        return {int(n): words for n, words in re.findall(r"^\[(\d+)\] (.*)", self.text, re.M)}


@dataclass(frozen=True)
class Say:
    """Status 200. `content` is the model's text, an object for it, or None for a sensible one."""

    content: str | dict[str, Any] | None = None
    finish: Literal["stop", "length", "refusal"] = "stop"
    tokens_read: int | None = None


@dataclass(frozen=True)
class Error:
    status: int
    message: str
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Verbatim:
    """Status 200 and these bytes, whatever the route."""

    body: bytes


@dataclass(frozen=True)
class Die:
    """The connection closes, before any answer or halfway through one."""

    halfway: bool = False


Answer = Say | Error | Verbatim | Die
Step = Answer | Callable[[Request], Answer]


@dataclass
class ModelServer:
    """Each request takes the next step of `script`, and `default` once that is used up."""

    url: str
    script: list[Step]
    default: Step
    requests: list[Request] = field(default_factory=list)


def sensible(request: Request) -> dict[str, Any]:
    """Cites the first, middle and last sentence."""
    prose = [(n, words) for n, words in request.sentences.items() if not words.startswith("# ")]
    cited = [prose[0], prose[len(prose) // 2], prose[-1]] if prose else []
    points = [{"sentence": n, "text": f"In other words: {words}"} for n, words in cited]
    return {"summary": SUMMARY, "points": points, "tags": TAGS}


@contextmanager
def model_server(*script: Step, default: Step | None = None) -> Iterator[ModelServer]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            request = Request(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
            with lock:
                server.requests.append(request)
                step = server.script.pop(0) if server.script else server.default
            if self.path not in ROUTES:
                step = Error(404, "404 page not found")
            with suppress(ConnectionError):
                _send(self, request, step(request) if callable(step) else step)

        def log_message(self, format: str, *args: object) -> None:
            pass

    lock = threading.Lock()
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        server = ModelServer(f"http://127.0.0.1:{http.server_port}", list(script), default or Say())
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            http.shutdown()


def _send(handler: BaseHTTPRequestHandler, request: Request, answer: Answer) -> None:
    status, headers = 200, {}
    match answer:
        case Die(halfway=False):
            return
        case Die():
            body = json.dumps(_said(request, Say())).encode()
        case Say():
            body = json.dumps(_said(request, answer)).encode()
        case Verbatim():
            body = answer.body
        case Error():
            status, headers = answer.status, answer.headers
            plain = ROUTES.get(request.path) == "ollama"
            error = answer.message if plain else {"type": "error", "message": answer.message}
            body = json.dumps({"error": error}).encode()
    handler.send_response(status)
    headers = {"content-type": "application/json", "content-length": str(len(body)), **headers}
    for name, value in headers.items():
        handler.send_header(name, value)
    handler.end_headers()
    handler.wfile.write(body[: len(body) // 2] if isinstance(answer, Die) else body)


def _said(request: Request, say: Say) -> dict[str, Any]:
    content = sensible(request) if say.content is None else say.content
    text = content if isinstance(content, str) else json.dumps(content)
    read = say.tokens_read or len(request.instructions + request.text) // 4 | 1
    message: dict[str, Any] = {"role": "assistant", "content": text}
    match ROUTES[request.path]:
        case "ollama":  # it has no word for a refusal, which is only prose
            reason = "length" if say.finish == "length" else "stop"
            counts = {"prompt_eval_count": read, "eval_count": len(text) // 4}
            return {"message": message, "done": True, "done_reason": reason, **counts}
        case "openai":
            if say.finish == "refusal":
                message |= {"content": None, "refusal": text}
            reason = "length" if say.finish == "length" else "stop"
            choice = {"index": 0, "message": message, "finish_reason": reason}
            return {"choices": [choice], "usage": {"prompt_tokens": read}}
        case _:
            reasons = {"stop": "end_turn", "length": "max_tokens", "refusal": "refusal"}
            blocks = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": text}]
            return {"type": "message", "content": blocks, "stop_reason": reasons[say.finish]}
