"""Download one link. This runs confined: the parent's network gate opens each connection."""

import email.message
import email.utils
import functools
import re
import ssl
import time
from datetime import UTC
from typing import BinaryIO
from urllib.parse import unquote

import httpx

from retenu.reader.detour import Detour, takes_long
from retenu.system.errors import Code, Failure

MAX_DOWNLOAD_BYTES = 200 << 20
MAX_MEDIA_BYTES = 2 << 30
MAX_REDIRECTS = 10
_TIMEOUT_SECONDS = 30  # give up on a site that sends nothing for this long
_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; retenu)",
    "Accept": "text/html,application/xhtml+xml,application/pdf,*/*;q=0.8",
    "Accept-Encoding": "gzip, deflate",
}
_ARXIV_ABSTRACT = re.compile(r"^(https?://(?:www\.|export\.)?arxiv\.org)/abs/", re.I)


@functools.cache
def trusted_roots() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def address_to_fetch(url: str) -> str:
    """Replace a link to an arXiv abstract with a link to the paper itself."""
    return _ARXIV_ABSTRACT.sub(r"\1/pdf/", url)


def download(out: BinaryIO, url: str, may_take_long: bool) -> dict[str, str | None] | Detour:
    """Write the body to `out`. Return the URL after redirects, the content type and a name."""
    client = httpx.Client(
        headers=_HEADERS,
        verify=trusted_roots(),
        trust_env=False,
        timeout=_TIMEOUT_SECONDS,
        follow_redirects=True,
        max_redirects=MAX_REDIRECTS,
        event_hooks={"response": [_check_redirect]},
    )
    try:
        with client, client.stream("GET", address_to_fetch(url)) as response:
            _check_status(response)
            if _is_media(response) and not may_take_long:
                return takes_long("a recording to download and transcribe")
            _save(response, out)
    except (httpx.TooManyRedirects, httpx.DecodingError, httpx.InvalidURL, UnicodeError) as error:
        raise Failure(Code.FETCH_FAILED, str(error)) from None
    except httpx.RequestError as error:
        message = f"{error.request.url.host}: {str(error) or type(error).__name__}"
        raise Failure(Code.FETCH_FAILED, message, temporary=True) from None
    content_type = response.headers.get("content-type")
    return {"url": str(response.url), "content_type": content_type, "name": _file_name(response)}


def _check_redirect(response: httpx.Response) -> None:
    if response.has_redirect_location:
        scheme = re.match(r"\s*([a-z][a-z0-9+.-]*):", response.headers["location"], re.I)
        if scheme and scheme[1].lower() not in ("http", "https"):
            raise Failure(Code.ADDRESS_REFUSED, f"it redirects to a {scheme[1][:20]}: address")
        response.stream.close()  # type: ignore[union-attr]
        # Otherwise httpx would read the redirect's body, however long it is.
        response.stream = httpx.ByteStream(b"")
        response.headers.pop("content-encoding", None)


def _check_status(response: httpx.Response) -> None:
    status = response.status_code
    if response.is_success:
        return
    message = f"HTTP {status} {response.reason_phrase} from {response.url.host}"
    if status in (401, 402, 403, 407, 451) or response.headers.get("cf-mitigated") == "challenge":
        raise Failure(Code.BLOCKED, message)
    if status < 500 and status not in (408, 425, 429):
        raise Failure(Code.FETCH_FAILED, message)
    wait = _retry_after(response.headers.get("retry-after", ""))
    if status == 429 and not wait:
        wait = 1  # the site asked for a pause without saying how long
    raise Failure(Code.FETCH_FAILED, message, temporary=True, retry_after=float(wait))


def _retry_after(header: str) -> float:
    try:
        if header.strip().isdecimal():
            return float(header)
        when = email.utils.parsedate_to_datetime(header)
        return max(0, when.replace(tzinfo=when.tzinfo or UTC).timestamp() - time.time())
    except (ValueError, OverflowError):
        return 0


def _is_media(response: httpx.Response) -> bool:
    content_type: str = response.headers.get("content-type", "")
    return content_type.lower().startswith(("audio/", "video/"))


def _save(response: httpx.Response, out: BinaryIO) -> None:
    limit = MAX_MEDIA_BYTES if _is_media(response) else MAX_DOWNLOAD_BYTES
    too_large = Failure(Code.TOO_LARGE, f"the download is over {limit >> 20:,} MB")
    declared_size = response.headers.get("content-length", "")
    if declared_size.isdecimal() and int(declared_size) > limit:
        raise too_large
    # Each layer of compression can expand a chunk a thousandfold in memory before it is counted.
    encodings = response.headers.get("content-encoding", "")
    if len(re.findall("gzip|deflate|br|zstd", encodings, re.I)) > 1:
        raise Failure(Code.FETCH_FAILED, "the download is compressed several times over")
    for chunk in response.iter_bytes():
        if out.tell() + len(chunk) > limit:
            raise too_large
        out.write(chunk)


def _file_name(response: httpx.Response) -> str:
    headers = email.message.Message()
    headers["content-disposition"] = " ".join(
        response.headers.get("content-disposition", "").split()
    )
    return (headers.get_filename() or unquote(response.url.path.rpartition("/")[2]))[:255]
