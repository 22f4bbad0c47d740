"""Tells whether a page is a thread. An article with comments under it is not."""

from lxml.html import HtmlElement, tostring

from retenu.reader.sources.web.embedded.scripts import Scripts
from retenu.reader.sources.web.threads.from_data import read_github_issue
from retenu.reader.sources.web.threads.from_markup import read_layout
from retenu.reader.sources.web.threads.layouts import LAYOUTS
from retenu.reader.sources.web.threads.other_forums import read_other_forum
from retenu.reader.sources.web.threads.thread import Thread, fullest


def find_thread(data: bytes, root: HtmlElement, scripts: Scripts, url: str | None) -> Thread | None:
    """`data` is the page's bytes: searching them is the cheapest way to rule a forum out."""
    if b"\0" in data[:4]:  # UTF-16
        data = tostring(root)
    found = [read_layout(root, layout, url) for layout in LAYOUTS if layout.marker in data]
    if b"preloadedQueries" in data:
        found.append(read_github_issue(scripts, url))
    return fullest(found) or read_other_forum(data, root, scripts, url)
