"""A real headless Joplin on loopback, and a proxy that puts faults between it and the filer."""

import http.client
import json
import os
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx

from support.owner import eventually

PART = Path(__file__).parents[2] / ".parts" / "joplin"
_RENDER = """
const {MarkupToHtml} = require('@joplin/renderer');
const markdown = require('fs').readFileSync(0, 'utf8');
new MarkupToHtml({pluginOptions: {linkify: {enabled: true}}})
    .render(1, markdown, {}, {bodyOnly: true})
    .then(rendered => process.stdout.write(rendered.html));
"""


class Joplin:
    def __init__(self, folder):
        assert (PART / "version").exists(), "Joplin is not installed: run tests/parts/joplin.sh"
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.folder, self.token = folder, os.urandom(64).hex()
        self.url = f"http://127.0.0.1:{self.port}"
        self._client = httpx.Client(base_url=self.url, trust_env=False, timeout=60)
        (folder / "profile").mkdir()
        settings = {"api.port": self.port, "api.token": self.token, "locale": "en_GB"}
        (folder / "profile" / "settings.json").write_text(json.dumps(settings))
        self.start()

    def start(self):
        program = PART / "node_modules" / "joplin" / "main.js"
        command = ["node", program, "--profile", self.folder / "profile", "server", "start"]
        env = {"PATH": os.environ["PATH"], "HOME": self.folder, "TMPDIR": self.folder}
        with open(self.folder / "output", "wb") as output:
            self._process = subprocess.Popen(
                command, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        try:
            eventually(self._answers)
        except AssertionError:
            self.stop()
            raise

    def _answers(self):
        assert self._process.poll() is None, (self.folder / "output").read_text()
        try:
            return self._client.get("ping").is_success
        except httpx.TransportError:
            return False

    def stop(self):
        self._process.kill()
        self._process.wait()

    def call(self, method, path, item=None, **query):
        content = item and json.dumps(item)
        query |= {"token": self.token}
        # Joplin drops a connection that was idle, perhaps just as it is used again.
        reply = self._client.request(
            method, path, params=query, content=content, headers={"Connection": "close"}
        )
        assert reply.is_success, reply.text
        return reply

    def all(self, path, fields="id,title", page=1):
        """Notes in the trash too."""
        found = self.call("GET", path, fields=fields, page=page, include_deleted=1).json()
        return found["items"] + (self.all(path, fields, page + 1) if found["has_more"] else [])

    def notes(self):
        """Without the kept copies."""
        found = self.all("notes", "id,title,body,parent_id,author,source_url,deleted_time")
        return [note for note in found if not note["title"].endswith(" (source)")]

    def copy_of(self, note):
        copies = (x for x in self.all("notes", "id,title,body") if x["title"].endswith(" (source)"))
        [copy] = [each["body"] for each in copies if f"(:/{each['id']})" in note["body"]]
        return copy

    def tags(self, note):
        return sorted(tag["title"] for tag in self.all(f"notes/{note['id']}/tags"))

    def attachments(self, note):
        """The bytes of each file that the note links to, by its title."""
        linked = self.all(f"notes/{note['id']}/resources")
        return {x["title"]: self.call("GET", f"resources/{x['id']}/file").content for x in linked}

    def empty(self):
        for note in self.all("notes"):  # or a later note with its id would find itself tagged
            for tag in self.all(f"notes/{note['id']}/tags"):
                self.call("DELETE", f"tags/{tag['id']}/notes/{note['id']}")
        for kind in ("notes", "folders", "tags", "resources"):
            for item in self.all(kind):
                self.call("DELETE", f"{kind}/{item['id']}", permanent=1)


def render(markdown):
    """The HTML that Joplin's own renderer makes of a note."""
    command = ["node", "-e", _RENDER]
    return subprocess.check_output(command, cwd=PART, input=markdown, text=True)


class Proxy:
    """`fault(call, forward)` gives a status and bytes, or None to hang up without a word.

    `call` is such as `POST /notes`, and `forward()` gives Joplin's own answer to it.
    """

    def __init__(self, port):
        self.fault, self.calls, self.addresses = None, [], []
        proxy = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.sent = self.rfile.read(int(self.headers.get("content-length", 0)))
                call = f"{self.command} {self.path.partition('?')[0]}"
                proxy.calls.append(call)
                proxy.addresses.append(self.path)
                answer = proxy.fault(call, self.forward) if proxy.fault else self.forward()
                if answer:
                    self.send_response(answer[0])
                    self.end_headers()
                    self.wfile.write(answer[1])

            do_POST = do_PUT = do_DELETE = do_GET

            def forward(self):
                connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
                connection.request(self.command, self.path, self.sent, dict(self.headers))
                reply = connection.getresponse()
                answer = reply.status, reply.read()
                connection.close()
                return answer

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # a client that was killed
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def once(self, when, fault):
        """`fault(forward)` for the call of that name, or of that number from now; 0 is the next."""
        self.calls.clear()

        def choose(call, forward):
            if when not in (call, len(self.calls) - 1):
                return forward()
            self.fault = None
            return fault(forward)

        self.fault = choose

    def close(self):
        self._server.shutdown()
        self._server.server_close()
