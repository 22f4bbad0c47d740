"""Checks each request's Host, Origin, token and size, and turns any Failure into a JSON reply."""

import hmac
from collections.abc import Container
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from retenu.owner.web_page import access
from retenu.owner.web_page.french import refusal_in_french
from retenu.settings import Settings
from retenu.system.errors import Code, Failure, as_failure
from retenu.system.text import one_line

MAX_BYTES = 200 << 20
SIGNED_PREFIX = "/file/"  # its route checks a signature in place of the token

_HTTP_STATUS = {
    Code.BAD_REQUEST: 400,
    Code.EMPTY: 400,
    Code.BAD_TOKEN: 401,
    Code.FORBIDDEN: 403,
    Code.UNKNOWN_ID: 404,
    Code.NOT_FOUND: 404,
    Code.UNFINISHED: 409,
    Code.TOO_LARGE: 413,
    Code.NOT_IN_SOURCE: 422,
}
# No Cross-Origin-Opener-Policy: the bookmarklet must send a message to the window that it opens.
_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        b"connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; "
        b"frame-ancestors 'none'",
    ),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"x-dns-prefetch-control", b"off"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


def _error_response(failure: Failure, path: str) -> Response:
    error = {"code": failure.code, "message": one_line(failure.message)}
    if path.startswith("/page/"):
        error["french"] = refusal_in_french(failure.code, error["message"])
    return JSONResponse({"error": error}, _HTTP_STATUS.get(failure.code, 500))


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    settings: Settings
    token: str
    public: Container[str]  # the paths that need no token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            _check_size(received)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        try:
            self._check(scope["path"], Headers(scope=scope))
            await self.app(scope, receive_within_limit, send_with_headers)
        except (Failure, OSError) as error:
            response = _error_response(as_failure(error), scope["path"])
            await response(scope, receive, send_with_headers)

    def _check(self, path: str, headers: Headers) -> None:
        host, origin = headers.get("host", ""), headers.get("origin")
        if not access.is_our_host(self.settings, host):
            raise Failure(
                Code.FORBIDDEN, "this host name is neither PAGE_HOST nor that of PAGE_URL"
            )
        if origin is not None and not access.is_our_origin(self.settings, host, origin):
            raise Failure(Code.FORBIDDEN, "another site may not use this page")
        if path not in self.public and not path.startswith(SIGNED_PREFIX):
            scheme, _, given = headers.get("authorization", "").partition(" ")
            is_right = hmac.compare_digest(given.strip().encode(), self.token.encode())
            if scheme.lower() != "bearer" or not is_right:
                raise Failure(Code.BAD_TOKEN, "send the header `Authorization: Bearer TOKEN`")
        _check_size(int(headers.get("content-length", 0)))


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        message = f"one request takes {MAX_BYTES >> 20} MB at most: use the inbox or `retenu add`"
        raise Failure(Code.TOO_LARGE, message)
