"""Calls Joplin's Data API, and names its failures without ever showing the token."""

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

_GREETING = "JoplinClipperServer"
_PING_SECONDS, _CALL_SECONDS = 10, 120
_NOTHING_BEHIND_THE_PROXY = (502, 503, 504)


class Api:
    def __init__(self, url: str, token: str) -> None:
        self._url, self._token = httpx.URL(url), token
        self._name = f"Joplin at {self._url.netloc.decode()}"
        self._greeted = False
        # Not a Client, which logs each address, and so the token.
        self._transport = httpx.HTTPTransport(
            # Loading certificates takes longer than a call: plain HTTP gets an empty store.
            verify=self._url.scheme == "https" or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            trust_env=False,
            limits=httpx.Limits(keepalive_expiry=2),  # Joplin hangs up after five seconds
        )

    def get(self, path: str, fields: str) -> Item | None:
        """Also what is in the trash."""
        reply = self._call("GET", path, {"fields": fields})
        return None if reply.status_code == 404 else self._item(reply)

    def every(self, path: str, fields: str) -> Iterator[Item]:
        for number in itertools.count(1):
            query = {"fields": fields, "order_by": "id", "page": str(number)}
            page = self._item(self._call("GET", path, query))
            yield from page["items"]
            if not page["has_more"]:
                return

    def post(self, path: str, item: Item, upload: Upload | None = None) -> None:
        # In ASCII: Joplin decodes a request piece by piece, and spoils a letter cut in two.
        text = json.dumps(item)
        body = {"data": {"props": text}, "files": {"data": upload}} if upload else {"content": text}
        self._item(self._call("POST", path, {}, **body))

    def create(self, path: str, item: Item, upload: Upload | None = None) -> None:
        """Safe to repeat: Joplin refuses an id that it has, and then there is nothing to do."""
        try:
            self.post(path, item, upload)
        except Failure as failure:
            if failure.code == Code.DESTINATION_ABSENT or not self.get(
                f"{path}/{item['id']}", "id"
            ):
                raise

    def _ping(self) -> None:
        """Needs no token, so that another program on that port is never given it."""
        try:
            reply = self._send("GET", "ping", {}, _PING_SECONDS)
        except httpx.RequestError as error:
            raise self._failure(
                Code.DESTINATION_ABSENT, f"does not answer: {error}", temporary=True
            ) from None
        if reply.status_code in _NOTHING_BEHIND_THE_PROXY:
            raise self._failure(
                Code.DESTINATION_ABSENT, f"does not answer: {_complaint(reply)}", temporary=True
            )
        if reply.text != _GREETING:
            raise self._failure(
                Code.DESTINATION_REFUSED, f"is some other program: {_complaint(reply)}"
            )
        self._greeted = True

    def _call(
        self, method: str, path: str, query: Mapping[str, str], **body: Any
    ) -> httpx.Response:
        if not self._greeted:
            self._ping()
        try:
            reply = self._send(method, path, {**query, "token": self._token}, _CALL_SECONDS, **body)
        except httpx.RequestError as error:
            problem = str(error)
        else:
            if reply.status_code not in _NOTHING_BEHIND_THE_PROXY:
                return reply
            problem = _complaint(reply)
        # An absence is waited out for ever, which a call that always breaks must not be.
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

    def _item(self, reply: httpx.Response) -> Item:
        if reply.status_code != 200:
            passing = reply.is_server_error or reply.status_code == 429
            raise self._failure(
                Code.DESTINATION_REFUSED, f"answered {_complaint(reply)}", temporary=passing
            )
        try:
            return dict(reply.json()) if reply.content else {}
        except (ValueError, TypeError):
            raise self._failure(
                Code.DESTINATION_REFUSED, f"answered nonsense: {reply.text}"
            ) from None

    def _failure(self, code: Code, what: str, temporary: bool = False) -> Failure:
        # Before the message is shortened, which could leave half a token.
        for form in (self._token, quote(self._token), quote_plus(self._token)):
            what = what.replace(form, "[token]")
        return Failure(code, one_line(f"{self._name} {what}", 400), temporary=temporary)


def _complaint(reply: httpx.Response) -> str:
    """Joplin's own words, without the stack trace that follows them."""
    try:
        words = str(reply.json()["error"]).partition(": \n\n")[0]
    except (ValueError, TypeError, KeyError):
        words = reply.text
    return f"{reply.status_code} {words}"
