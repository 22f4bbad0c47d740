"""A client for Joplin's Data API. Its error messages never contain the token."""

import itertools
import json
import ssl
from collections.abc import Iterator, Mapping
from typing import IO, Any
from urllib.parse import quote, quote_plus

import httpx

from retenu.system.errors import Code, Failure
from retenu.system.text import one_line

Item = dict[str, Any]
Upload = tuple[str, bytes | IO[bytes]]  # a file's name and content

_PING_REPLY = "JoplinClipperServer"
_PING_SECONDS, _CALL_SECONDS = 10, 120
_GATEWAY_ERRORS = (502, 503, 504)


class Api:
    def __init__(self, url: str, token: str) -> None:
        self._url, self._token = httpx.URL(url), token
        self._name = f"Joplin at {self._url.netloc.decode()}"
        self._has_answered_ping = False
        # A bare transport, because httpx.Client logs each URL, and the token is in the URL.
        self._transport = httpx.HTTPTransport(
            # Loading certificates takes longer than a call: plain HTTP gets an empty store.
            verify=self._url.scheme == "https" or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            trust_env=False,
            limits=httpx.Limits(keepalive_expiry=2),  # Joplin hangs up after five seconds
        )

    def get(self, path: str, fields: str) -> Item | None:
        """The item, even if it is in the trash, or None if it does not exist."""
        reply = self._call("GET", path, {"fields": fields})
        return None if reply.status_code == 404 else self._parse_reply(reply)

    def list_all(self, path: str, fields: str) -> Iterator[Item]:
        for number in itertools.count(1):
            query = {"fields": fields, "order_by": "id", "page": str(number)}
            page = self._parse_reply(self._call("GET", path, query))
            yield from page["items"]
            if not page["has_more"]:
                return

    def post(self, path: str, item: Item, upload: Upload | None = None) -> None:
        # Sent as ASCII: Joplin decodes each chunk separately, and corrupts a character that is
        # split between two chunks.
        text = json.dumps(item)
        body = {"data": {"props": text}, "files": {"data": upload}} if upload else {"content": text}
        self._parse_reply(self._call("POST", path, {}, **body))

    def put(self, path: str, fields: Item) -> None:
        """Joplin has no conditional write: this overwrites whatever these fields now hold."""
        self._parse_reply(self._call("PUT", path, {}, content=json.dumps(fields)))

    def delete(self, path: str, *, permanent: bool = False) -> None:
        """A note goes to the trash, unless `permanent`."""
        reply = self._call("DELETE", path, {"permanent": "1"} if permanent else {})
        if reply.status_code != 404:
            self._parse_reply(reply)

    def download(self, path: str) -> bytes:
        reply = self._call("GET", path, {})
        if reply.status_code != 200:
            self._parse_reply(reply)
        return reply.content

    def create(self, path: str, item: Item, upload: Upload | None = None) -> None:
        """Like `post`, but succeeds if an item with this id already exists."""
        try:
            self.post(path, item, upload)
        except Failure as failure:
            if failure.code == Code.DESTINATION_ABSENT:
                raise
            if not self.get(f"{path}/{item['id']}", "id"):
                raise

    def _ping(self) -> None:
        """Check that it is Joplin that listens on this port, before the token is sent there."""
        try:
            reply = self._send("GET", "ping", {}, _PING_SECONDS)
        except httpx.RequestError as error:
            raise self._failure(
                Code.DESTINATION_ABSENT, f"does not answer: {error}", temporary=True
            ) from None
        if reply.status_code in _GATEWAY_ERRORS:
            raise self._failure(
                Code.DESTINATION_ABSENT, f"does not answer: {_error_text(reply)}", temporary=True
            )
        if reply.text != _PING_REPLY:
            raise self._failure(
                Code.DESTINATION_REFUSED, f"is some other program: {_error_text(reply)}"
            )
        self._has_answered_ping = True

    def _call(
        self, method: str, path: str, query: Mapping[str, str], **body: Any
    ) -> httpx.Response:
        if not self._has_answered_ping:
            self._ping()
        try:
            reply = self._send(method, path, {**query, "token": self._token}, _CALL_SECONDS, **body)
        except httpx.RequestError as error:
            problem = str(error)
        else:
            if reply.status_code not in _GATEWAY_ERRORS:
                return reply
            problem = _error_text(reply)
        # An absent Joplin is retried without limit, but a request that always fails must not be.
        # The ping tells the two cases apart: it raises if Joplin is absent.
        self._ping()
        raise self._failure(
            Code.DESTINATION_REFUSED, f"broke off {method} /{path}: {problem}", temporary=True
        )

    def _send(
        self, method: str, path: str, query: Mapping[str, str], seconds: float, **body: Any
    ) -> httpx.Response:
        url = self._url.copy_with(path=f"{self._url.path.rstrip('/')}/{path}", params=query)
        limits = {"timeout": httpx.Timeout(seconds).as_dict()}
        reply = self._transport.handle_request(
            httpx.Request(method, url, extensions=limits, **body)
        )
        reply.read()
        return reply

    def _parse_reply(self, reply: httpx.Response) -> Item:
        if reply.status_code != 200:
            temporary = reply.is_server_error or reply.status_code == 429
            raise self._failure(
                Code.DESTINATION_REFUSED, f"answered {_error_text(reply)}", temporary=temporary
            )
        try:
            return dict(reply.json()) if reply.content else {}
        except (ValueError, TypeError):
            raise self._failure(
                Code.DESTINATION_REFUSED, f"answered nonsense: {reply.text}"
            ) from None

    def _failure(self, code: Code, what: str, temporary: bool = False) -> Failure:
        # Redact before shortening: a token cut in two would no longer be recognised.
        for form in (self._token, quote(self._token), quote_plus(self._token)):
            what = what.replace(form, "[token]")
        return Failure(code, one_line(f"{self._name} {what}", 400), temporary=temporary)


def _error_text(reply: httpx.Response) -> str:
    """The status and Joplin's error message, without the stack trace that follows it."""
    try:
        message = str(reply.json()["error"]).partition(": \n\n")[0]
    except (ValueError, TypeError, KeyError):
        message = reply.text
    return f"{reply.status_code} {message}"
