"""A local site whose page carries a video and its captions, and the recordings to put on it."""

import contextlib
import io
import re
import subprocess
import threading
import wave
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TITLE = "How bees find flowers"
CAPTIONS = """WEBVTT

00:00:01.000 --> 00:00:04.000
A bee that has found flowers dances on the comb.

00:01:05.000 --> 00:01:09.000
The angle of the dance gives the direction of the field.
"""

Answer = tuple[int, dict[str, str], bytes]


def ok(content_type: str, body: str | bytes) -> Answer:
    return 200, {"Content-Type": content_type}, body.encode() if isinstance(body, str) else body


def silence(seconds: float = 1) -> bytes:
    """A WAV file."""
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 16_000, 0, "NONE", ""))
        sound.writeframes(bytes(2 * int(16_000 * seconds)))
    return file.getvalue()


def spoken(*parts: str | float) -> bytes:
    """A WAV file in which espeak-ng says each text, and is silent for each number of seconds."""
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 22_050, 0, "NONE", ""))
        for part in parts:
            if isinstance(part, str):
                command = ["espeak-ng", "-v", "en-us", "-s", "140", "--stdout", part]
                said = subprocess.run(command, capture_output=True, check=True).stdout
                sound.writeframes(said[44:])
            else:
                sound.writeframes(bytes(2 * int(22_050 * part)))
    return file.getvalue()


def video_page(captions: dict[str, str] | None = None, media: bytes = b"") -> dict[str, Answer]:
    """The answers of a site whose `/talk` is a player. `captions` are by language; {} is none."""
    captions = {"en": CAPTIONS} if captions is None else captions
    tracks = "".join(
        f'<track kind="captions" srclang="{lang}" src="/{lang}.vtt">' for lang in captions
    )
    page = (
        f"<!doctype html><html><head><title>{TITLE}</title></head><body><h1>{TITLE}</h1>"
        f'<video controls><source src="/talk.mp4" type="video/mp4">{tracks}</video></body></html>'
    )
    return {
        "/talk": ok("text/html; charset=utf-8", page),
        "/talk.mp4": ok("video/mp4", media or silence()),
        **{f"/{lang}.vtt": ok("text/vtt", text) for lang, text in captions.items()},
    }


@dataclass
class Site:
    answers: dict[str, Answer]
    url: str = ""  # with no final slash
    requested: list[str] = field(default_factory=list)


@contextlib.contextmanager
def serve(answers: dict[str, Answer]) -> Iterator[Site]:
    site = Site(answers)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            site.requested.append(self.path)
            status, headers, body = site.answers.get(self.path.partition("?")[0], (404, {}, b""))
            if status == 200 and (
                span := re.match(r"bytes=(\d+)-(\d+)", self.headers["Range"] or "")
            ):
                headers = headers | {"Content-Range": f"bytes {span[1]}-{span[2]}/{len(body)}"}
                status, body = 206, body[int(span[1]) : int(span[2]) + 1]
            self.send_response(status)
            for name, value in ({"Content-Length": str(len(body))} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            with contextlib.suppress(ConnectionError):
                self.wfile.write(b"" if self.command == "HEAD" else body)

        do_HEAD = do_GET

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        site.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield site
        finally:
            server.shutdown()
