"""Make yt-dlp use httpx only, so that every connection goes through the network gate."""

import io
import os
from collections.abc import Iterator
from email.message import Message
from typing import Any

import httpx
from yt_dlp import YoutubeDL  # type: ignore[import-untyped]
from yt_dlp.globals import plugin_dirs  # type: ignore[import-untyped]
from yt_dlp.networking import RequestHandler, Response  # type: ignore[import-untyped]
from yt_dlp.networking.exceptions import (  # type: ignore[import-untyped]
    HTTPError,
    RequestError,
    TransportError,
)

_MAX_REDIRECTS = 10
_MAX_IN_MEMORY = 200_000_000


class Downloader(YoutubeDL):  # type: ignore[misc]
    """As a library, yt-dlp reads no configuration and no cookies unless it is told to."""

    def __init__(self, log: object) -> None:
        plugin_dirs.value = []
        # Deno runs YouTube's scripts. It needs a cache path, but works if it cannot write there.
        os.environ.update(DENO_DIR=os.devnull, DENO_NO_UPDATE_CHECK="1")
        has_own_roots = os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")
        super().__init__(
            {
                "logger": log,
                "color": "never",
                "cachedir": False,
                "proxy": "",
                # With certifi's roots, yt-dlp ignores those two variables.
                "compat_opts": ["no-certifi"] if has_own_roots else [],
                "socket_timeout": 30,
                "extractor_retries": 1,
                "noplaylist": True,
                "playlist_items": "1:2",  # enough to tell one video from a list
                "lazy_playlist": True,
                "format": "ba/b/b*",  # the language of the best sound becomes the video's
                "check_formats": False,  # it would write files
                "ignore_no_formats_error": True,  # captions may be there all the same
                "writesubtitles": True,
                "writeautomaticsub": True,
                "extractor_args": {"youtube": {"skip": ["translated_subs"]}},
            }
        )

    def build_request_director(self, handlers: object, preferences: object = None) -> Any:
        return super().build_request_director([HttpxRH])


class HttpxRH(RequestHandler):  # type: ignore[misc]
    _SUPPORTED_URL_SCHEMES = ("http", "https")

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._pool = httpx.HTTPTransport(verify=self._make_sslcontext(), trust_env=False)

    def close(self) -> None:
        self._pool.close()

    def _check_extensions(self, extensions: dict[str, Any]) -> None:
        super()._check_extensions(extensions)
        for known in ("cookiejar", "timeout", "legacy_ssl", "keep_header_casing"):
            extensions.pop(known, None)

    def _send(self, request: Any) -> Any:
        client = httpx.Client(
            transport=self._pool,
            cookies=self._get_cookiejar(request),
            timeout=self._calculate_timeout(request),
            max_redirects=_MAX_REDIRECTS,
            trust_env=False,
        )
        try:
            outgoing = client.build_request(
                request.method,
                request.url,
                headers=self._get_headers(request),
                content=request.data,
            )
            answer = client.send(outgoing, stream=True, follow_redirects=True)
        except (httpx.TooManyRedirects, httpx.UnsupportedProtocol, httpx.InvalidURL) as error:
            raise RequestError(cause=error) from error
        except httpx.HTTPError as error:
            raise TransportError(f"{type(error).__name__}: {error}", cause=error) from error
        headers = Message()  # unlike a dict, it keeps a header that is repeated
        for name, value in answer.headers.multi_items():
            headers[name] = value
        response = Response(_Body(answer), str(answer.url), headers, answer.status_code)
        if not answer.is_success:
            raise HTTPError(response)
        return response


class _Body(io.IOBase):
    def __init__(self, answer: httpx.Response) -> None:
        self._answer = answer
        self._chunks: Iterator[bytes] = answer.iter_bytes()
        self._buffer = bytearray()

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = None) -> bytes:
        size = _MAX_IN_MEMORY + 1 if size is None or size < 0 else size
        while len(self._buffer) < size and (chunk := next(self._chunks, None)) is not None:
            self._buffer += chunk
        if len(self._buffer) > _MAX_IN_MEMORY:
            raise RequestError("the site sent a page of more than 200 MB")
        data = bytes(self._buffer[:size])
        del self._buffer[:size]
        return data

    def close(self) -> None:
        self._answer.close()
        super().close()
