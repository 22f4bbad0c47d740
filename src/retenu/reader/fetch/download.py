"""Download one link. This runs confined: the parent's network gate opens each connection."""

import contextlib
import email.message
import functools
import itertools
import re
import ssl
from collections.abc import Iterator
from importlib.metadata import version
from typing import BinaryIO
from urllib.parse import unquote

import httpx

from retenu.reader.detour import Detour, takes_long
from retenu.reader.fetch.file_links import arxiv_paper, shared_file
from retenu.reader.fetch.http_status import check_status
from retenu.reader.fetch.meta_refresh import MAX_STUB_BYTES, refresh_target
from retenu.system.errors import Code, Failure

MAX_DOWNLOAD_BYTES = 200 << 20
MAX_MEDIA_BYTES = 2 << 30
MAX_REDIRECTS = 10
_TIMEOUT_SECONDS = 30  # give up on a site that sends nothing for this long
_VERSION = version("retenu")

Found = dict[str, str | None]


@functools.cache
def trusted_roots() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def download(
    out: BinaryIO, url: str, may_take_long: bool, contact: str | None = None
) -> Found | Detour:
    """Write the body to `out`. Return the URL after redirects, the content type and a name."""
    with web_client(contact) as client:
        return _follow(client, out, url, may_take_long, contact)


@contextlib.contextmanager
def web_client(contact: str | None) -> Iterator[httpx.Client]:
    """A client whose errors become failures."""
    client = httpx.Client(
        headers=_headers(contact),
        verify=trusted_roots(),
        trust_env=False,
        timeout=_TIMEOUT_SECONDS,
        event_hooks={"response": [_check_redirect]},
    )
    try:
        with client:
            yield client
    except (httpx.DecodingError, httpx.InvalidURL, UnicodeError) as error:
        raise Failure(Code.FETCH_FAILED, str(error)) from None
    except httpx.RequestError as error:
        message = f"{error.request.url.host}: {str(error) or type(error).__name__}"
        raise Failure(Code.FETCH_FAILED, message, temporary=True) from None


def _headers(contact: str | None) -> dict[str, str]:
    """The User-Agent has the form that Wikimedia's policy asks for."""
    comment = f" ({contact})" if contact else ""
    return {
        "User-Agent": f"retenu/{_VERSION}{comment} httpx/{httpx.__version__}",
        "Accept": "text/html,application/xhtml+xml,application/pdf,*/*;q=0.8",
        "Accept-Encoding": "gzip",
    }


def _follow(
    client: httpx.Client, out: BinaryIO, url: str, may_take_long: bool, contact: str | None
) -> Found | Detour:
    """Follow redirects of both kinds, HTTP's and a page's own, and save what they end at."""
    request = client.build_request("GET", url)
    share_link: httpx.URL | None = None
    for _ in range(MAX_REDIRECTS + 1):
        if paper := arxiv_paper(request.url):
            request = client.build_request("GET", paper)
        elif not share_link and (file := shared_file(request.url)):
            share_link, request = request.url, client.build_request("GET", file)
        with contextlib.closing(client.send(request, stream=True)) as response:
            if response.next_request:
                request = response.next_request
                continue
            check_status(response, contact)
            if _is_media(response) and not may_take_long:
                return takes_long("a recording to download and transcribe")
            limit = MAX_MEDIA_BYTES if _is_media(response) else MAX_DOWNLOAD_BYTES
            chunks = body_chunks(response, limit)
            start = _read_start(chunks)
            if _is_page(response):
                if target := refresh_target(start, response.url, response.charset_encoding):
                    _check_scheme(target.scheme)
                    request = client.build_request("GET", target)
                    continue
                if share_link:
                    raise _not_shared(share_link)
            out.writelines(itertools.chain([start], chunks))
        return {
            # A shared file's own address is signed, and soon expires.
            "url": str(share_link or response.url),
            "content_type": response.headers.get("content-type"),
            "name": _file_name(response),
        }
    raise Failure(Code.FETCH_FAILED, f"there are more than {MAX_REDIRECTS} redirects")


def _check_redirect(response: httpx.Response) -> None:
    """This runs before httpx parses the new address, which it cannot do for every scheme."""
    if response.has_redirect_location and (
        scheme := re.match(r"\s*([a-z][a-z0-9+.-]*):", response.headers["location"], re.I)
    ):
        _check_scheme(scheme[1])


def _check_scheme(scheme: str) -> None:
    if scheme.lower() not in ("http", "https"):
        raise Failure(Code.ADDRESS_REFUSED, f"it redirects to a {scheme[:20]}: address")


def _not_shared(link: httpx.URL) -> Failure:
    why = "it may be private or deleted, or its owner may forbid downloads"
    return Failure(Code.BLOCKED, f"{link.host} gave a page instead of the file: {why}")


def _is_media(response: httpx.Response) -> bool:
    content_type: str = response.headers.get("content-type", "")
    return content_type.lower().startswith(("audio/", "video/"))


def _is_page(response: httpx.Response) -> bool:
    is_attachment = response.headers.get("content-disposition", "").lower().startswith("attachment")
    return "html" in response.headers.get("content-type", "").lower() and not is_attachment


def body_chunks(response: httpx.Response, limit: int) -> Iterator[bytes]:
    """The body, inflated, within the size limit."""
    too_large = Failure(Code.TOO_LARGE, f"the download is over {limit >> 20:,} MB")
    declared_size = response.headers.get("content-length", "")
    if declared_size.isdecimal() and int(declared_size) > limit:
        raise too_large
    # Each layer of compression can expand a chunk a thousandfold in memory before it is counted.
    encodings = response.headers.get("content-encoding", "")
    if len(re.findall("gzip|deflate|br|zstd", encodings, re.I)) > 1:
        raise Failure(Code.FETCH_FAILED, "the download is compressed several times over")
    size = 0
    for chunk in response.iter_bytes():
        size += len(chunk)
        if size > limit:
            raise too_large
        yield chunk


def _read_start(chunks: Iterator[bytes]) -> bytes:
    """Read the whole of a redirecting page, or enough to tell that this is not one."""
    start = bytearray()
    while len(start) <= MAX_STUB_BYTES and (chunk := next(chunks, None)) is not None:
        start += chunk
    return bytes(start)


def _file_name(response: httpx.Response) -> str:
    headers = email.message.Message()
    headers["content-disposition"] = " ".join(
        response.headers.get("content-disposition", "").split()
    )
    return (headers.get_filename() or unquote(response.url.path.rpartition("/")[2]))[:255]
