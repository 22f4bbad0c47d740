"""Turns a posted form into deposits. No field is ever used as a path on this machine."""

import re
from urllib.parse import parse_qsl

from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException
from starlette.requests import ClientDisconnect, Request

from retenu.home import Home
from retenu.owner.deposit import Door
from retenu.spool.deposit import Deposit
from retenu.spool.door_names import DoorName
from retenu.spool.links.lists import MAX_LIST_BYTES, Link, read_enough, read_links
from retenu.spool.links.recognise_url import as_url
from retenu.system.errors import Code, Failure
from retenu.system.text import one_line
from retenu.text.tags import split_tags

_MAX_TEXT_BYTES = 1 << 20
_MAX_FIELDS = 100
_MAX_HIGHLIGHT_LENGTH = 5_000  # clip.js has the same limit
_MAX_LENGTHS = {
    "text": _MAX_TEXT_BYTES,
    "url": 10_000,
    "why": 2_000,
    "tags": 2_000,
    "highlight": _MAX_HIGHLIGHT_LENGTH,
}


async def read(request: Request) -> FormData:
    content_type = request.headers.get("content-type", "").lower()
    try:
        if content_type.startswith("multipart/form-data"):
            return await request.form(
                max_files=_MAX_FIELDS, max_fields=_MAX_FIELDS, max_part_size=_MAX_TEXT_BYTES
            )
        if content_type.startswith("application/x-www-form-urlencoded"):
            return await _read_urlencoded(request)
    except (MultiPartException, ClientDisconnect, ValueError) as error:
        if "exceeded maximum size" in str(error):  # Starlette has no exception for this
            raise _text_too_large() from None
        raise Failure(Code.BAD_REQUEST, f"the form cannot be read: {error}") from None
    raise Failure(Code.BAD_REQUEST, "send a form, as multipart/form-data")


async def _read_urlencoded(request: Request) -> FormData:
    """Parse it here, because Starlette reads the unescaped UTF-8 of `curl -d` as Latin-1."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MAX_TEXT_BYTES:
            raise _text_too_large()
    return FormData([*parse_qsl(body.decode(), True, max_num_fields=_MAX_FIELDS)])


def _text_too_large() -> Failure:
    return Failure(Code.TOO_LARGE, "the text is over 1 MB: split a list of links, or send a file")


def deposit(home: Home, door_name: DoorName, form: FormData) -> list[Deposit]:
    """Check the whole form before the first deposit, so that a refusal deposits nothing."""
    if unknown := form.keys() - {"file", *_MAX_LENGTHS}:
        name = one_line(min(unknown), 40)
        fields = "text, file, url, why, tags or highlight"
        raise Failure(Code.BAD_REQUEST, f"no field is named {name}: use {fields}")
    text, typed_url, why, tags = (_field(form, name) for name in ("text", "url", "why", "tags"))
    uploads, url = _uploads(form), as_url(typed_url)
    if typed_url and not url:
        raise Failure(Code.BAD_REQUEST, "url must be an http or https link")
    if url and len(uploads) + bool(text) > 1:
        raise Failure(Code.BAD_REQUEST, "url is the address of one file, or of the text")
    if not (text or uploads or url):
        raise Failure(Code.EMPTY, "there is no text, file or url")
    if (highlight := _field(form, "highlight")) and (text or not url):
        raise Failure(Code.BAD_REQUEST, "highlight goes with url, alone or with a file")
    if not url:
        for upload in uploads:
            _refuse_long_list(upload)

    door = Door(home, door_name, why, split_tags([tags]), highlight=highlight)
    deposits = _deposit_text(door, text, url) if text else []
    for upload in uploads:
        name = re.split(r"[/\\]", upload.filename or "")[-1]
        deposits += door.file(upload.file, one_line(name, 250) or "file", url)
    if url and not deposits:
        return door.link(Link(typed_url))
    return deposits


def _refuse_long_list(upload: UploadFile) -> None:
    """`read_links` raises a Failure if the file is a list of links that is too long."""
    if (upload.size or 0) > MAX_LIST_BYTES:
        read_links(read_enough(upload.file))
        upload.file.seek(0)


def _deposit_text(door: Door, text: str, url: str | None) -> list[Deposit]:
    data = text.encode(errors="replace")
    links = [] if url else read_links(data).links
    if len(links) == 1 and as_url(links[0].typed):
        return door.link(links[0])
    first_line = one_line(text.splitlines()[0].lstrip("# "), 60) or "text"
    if url and len(text) <= _MAX_HIGHLIGHT_LENGTH:
        return door.passage(text, f"{first_line}.txt", url)
    return door.file(data, "links.txt" if links else f"{first_line}.txt", url)


def _field(form: FormData, name: str) -> str:
    values = form.getlist(name)
    if any(isinstance(value, UploadFile) for value in values):
        raise Failure(Code.BAD_REQUEST, f"{name} takes text: send a file as file")
    text = "\n".join(map(str, values)).strip()
    if len(text) > _MAX_LENGTHS[name]:
        raise Failure(Code.TOO_LARGE, f"{name} takes {_MAX_LENGTHS[name]:,} characters at most")
    return text


def _uploads(form: FormData) -> list[UploadFile]:
    uploads = []
    for value in form.getlist("file"):
        if isinstance(value, UploadFile) and value.size:
            uploads.append(value)
        elif isinstance(value, UploadFile) and value.filename:
            raise Failure(Code.EMPTY, f"{one_line(value.filename, 200)} is empty")
        elif isinstance(value, str) and value:
            raise Failure(Code.BAD_REQUEST, "file takes a file, with its name: send text as text")
    return uploads
