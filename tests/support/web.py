"""A web server on loopback that serves what a test gives it, and remembers each request."""

import random
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

_WHO = ["The keeper", "A scout bee", "The old gardener", "Her neighbour", "The surveyor"]
_DOES = ["measures", "describes", "compares", "protects", "counts", "watches", "records"]
_WHAT = ["the meadow", "each hive", "the orchard", "the spring flowers", "the winter stores"]
_WHEN = ["before the rain", "in the morning", "after the harvest", "when the wind drops"]


def paragraphs(seed, count=6):
    """English that no other seed gives."""
    pick = random.Random(seed)

    def sentence():
        parts = (pick.choice(words) for words in (_WHO, _DOES, _WHAT, _WHEN))
        return f"{' '.join(parts)} and notes that there are {pick.randrange(10**4)} of them."

    return [" ".join(sentence() for _ in range(4)) for _ in range(count)]


def essay(title, seed=None):
    return f"# {title}\n\n" + "\n\n".join(paragraphs(seed or title)) + "\n"


def page(title, seed=None, extra=""):
    body = "".join(f"<p>{text}</p>" for text in paragraphs(seed or title))
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title></head>'
        f"<body><article><h1>{title}</h1>{body}{extra}</article></body></html>"
    )


class Request(NamedTuple):
    method: str
    path: str
    headers: dict
    body: bytes
    at: float


class Web:
    def __init__(self, tls=None):
        self.routes, self.requests = {}, []
        web = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                sent = self.rfile.read(int(self.headers.get("content-length", 0)))
                request = Request(self.command, self.path, dict(self.headers), sent, time.time())
                web.requests.append(request)
                route = web.routes.get(self.path.partition("?")[0], (404, {}, b"not here"))
                status, headers, body = route(request) if callable(route) else route
                self.send_response(status)
                for name, value in ({"Content-Length": len(body)} | headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self._server.handle_error = lambda *_: None  # a client that hung up
        self.host = f"127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def url(self, path):
        return f"http://{self.host}{path}"

    def serve(self, path, body=b"", type="text/html; charset=utf-8", status=200, headers=()):
        """`body` may be a function from a Request to a status, headers and bytes."""
        data = body.encode() if isinstance(body, str) else body
        answer = (status, {"Content-Type": type, **dict(headers)}, data)
        self.routes[path] = body if callable(body) else answer
        return self.url(path)

    def asked(self, path):
        return [request for request in self.requests if request.path.partition("?")[0] == path]

    def close(self):
        self._server.shutdown()
        self._server.server_close()
