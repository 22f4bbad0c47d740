"""Recognise a page that only sends the browser elsewhere, with `<meta http-equiv=refresh>`.

This step has the network, so it parses with Python's own parser and not with one written in C.
"""

import re
from html.parser import HTMLParser

import httpx

from retenu.reader.sources.charset import characters

MAX_STUB_BYTES = 256 << 10
_MAX_STUB_TEXT = 500  # characters
_MAX_DELAY_SECONDS = 30  # a longer delay ends a session, or reloads the news
# In a larger page, a refresh in <noscript> leads to "Please turn JavaScript on".
_MAX_NOSCRIPT_STUB_BYTES = 4096
_REFRESH = re.compile(r"\s*(\d{0,9})(?:\.\d*)?\s*[;, ]\s*(?:url\s*=\s*)?(\S.*)", re.I | re.S)
_UNSEEN = ("script", "style", "template", "title")


def refresh_target(page: bytes, url: httpx.URL, charset: str | None) -> httpx.URL | None:
    """Where the page leads, if it has almost no text of its own."""
    if len(page) > MAX_STUB_BYTES or b"refresh" not in page.replace(b"\0", b"").lower():
        return None
    stub = _Stub(follows_noscript=len(page) <= _MAX_NOSCRIPT_STUB_BYTES)
    try:
        stub.feed(characters(page, charset))
        stub.close()
        if not stub.address or stub.text_length > _MAX_STUB_TEXT:
            return None
        target = url.join(stub.base).join(stub.address)
    except (AssertionError, ValueError, httpx.InvalidURL):  # the first is HTMLParser's
        return None
    is_reload = target.copy_with(fragment=None) == url.copy_with(fragment=None)
    return None if is_reload else target


def _address(content: str) -> str:
    """`/new` for `0; URL='/new'`."""
    refresh = _REFRESH.match(content)
    if not refresh or int(refresh[1] or 0) > _MAX_DELAY_SECONDS:
        return ""
    address = refresh[2]
    return (address[1:].partition(address[0])[0] if address[0] in "'\"" else address).strip()


class _Stub(HTMLParser):
    def __init__(self, follows_noscript: bool) -> None:
        super().__init__()
        self.address = self.base = ""
        self.text_length = 0
        self._skipped_tags = _UNSEEN if follows_noscript else (*_UNSEEN, "noscript")
        self._skipping: str | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._skipping:
            return
        values = {name: (value or "").strip() for name, value in attrs}
        if tag in self._skipped_tags:
            self._skipping = tag
        elif tag == "base":
            self.base = self.base or values.get("href", "")
        elif tag == "meta" and values.get("http-equiv", "").lower() == "refresh":
            self.address = self.address or _address(" ".join(values.get("content", "").split()))

    def handle_endtag(self, tag: str) -> None:
        if tag == self._skipping:
            self._skipping = None

    def handle_data(self, data: str) -> None:
        # A forum may give its whole text in <noscript>, so that counts as text.
        if self._skipping not in _UNSEEN:
            self.text_length += len(" ".join(data.split()))
