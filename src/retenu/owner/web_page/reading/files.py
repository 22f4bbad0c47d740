"""Serves a note's pictures and its original.

A browser sends no header with a picture or a download. So the page, which has the token, is given
a signed address, which opens one file for an hour.
"""

import hmac
import re
import secrets
import time
from pathlib import Path

from starlette.responses import FileResponse

from retenu.home import Home
from retenu.owner.recall.memory import remembered
from retenu.records.outcome import Outcome
from retenu.records.read_archive import current_path
from retenu.spool.card import FIGURE_NAME
from retenu.system import untrusted_files
from retenu.system.errors import Code, Failure

_VALID_SECONDS = 3600
_MAX_NAME_LENGTH = 100
# What a browser shows without running it. Anything else, such as HTML or SVG, is only downloaded.
_SHOWN_TYPES = {
    ".pdf": "application/pdf",
    **{f".{kind}": f"image/{kind}" for kind in ("png", "jpeg", "gif", "webp", "bmp")},
    ".jpg": "image/jpeg",
    **dict.fromkeys((".txt", ".md", ".csv", ".srt", ".vtt"), "text/plain"),
    **{f".{kind}": f"audio/{kind}" for kind in ("wav", "ogg", "flac")},
    ".mp3": "audio/mpeg",
    ".m4a": "audio/mp4",
    **{f".{kind}": f"video/{kind}" for kind in ("mp4", "webm")},
}
# Besides the page's own policy: the file gets an origin of its own, and no script.
_SANDBOX = {"content-security-policy": "sandbox allow-downloads"}


def original_name(note: Outcome) -> str | None:
    return next((name for name in note.files if re.fullmatch(r"original[^/]*", name)), None)


def can_be_shown(name: str) -> bool:
    return Path(name).suffix.lower() in _SHOWN_TYPES


class Files:
    def __init__(self, home: Home) -> None:
        self._home, self._key = home, secrets.token_bytes(32)

    def address(self, id: str, name: str) -> str:
        """Relative to the page, which a proxy may serve under a path."""
        expires = int(time.time()) + _VALID_SECONDS
        return f"file/{expires}/{self._signature(expires, id, name)}/{id}/{name}"

    def response(
        self, expires: int, signature: str, id: str, name: str, download: bool
    ) -> FileResponse:
        expected = self._signature(expires, id, name)
        if expires < time.time() or not hmac.compare_digest(signature.encode(), expected.encode()):
            raise Failure(Code.FORBIDDEN, "this address has expired: open the file from its note")
        note = remembered(self._home, id).outcome
        path = self.path(note, name)
        title = " ".join(re.findall(r"[\w'’-]+", note.title))[:_MAX_NAME_LENGTH]
        is_shown = can_be_shown(name) and not download
        return FileResponse(
            path,
            headers=_SANDBOX,
            media_type=_SHOWN_TYPES.get(path.suffix.lower(), "application/octet-stream"),
            filename=(title or path.stem) + path.suffix,
            content_disposition_type="inline" if is_shown else "attachment",
        )

    def path(self, note: Outcome, name: str) -> Path:
        if not (FIGURE_NAME.fullmatch(name) or name == original_name(note)):
            raise Failure(Code.UNKNOWN_ID, "the note has no such file")
        path = current_path(self._home, note, name)
        try:
            untrusted_files.open_regular(path).close()
        except (FileNotFoundError, untrusted_files.NotRegular):
            raise Failure(Code.NOT_FOUND, f"{path} is missing: see `retenu verify`") from None
        return path

    def _signature(self, expires: int, id: str, name: str) -> str:
        return hmac.new(self._key, f"{expires}/{id}/{name}".encode(), "sha256").hexdigest()
