"""Tells whether a page is a thread. An article with comments under it is not."""

from dataclasses import replace

from lxml.html import HtmlElement, tostring

from retenu.reader.sources.completeness import missing_text
from retenu.reader.sources.web.embedded.scripts import Scripts
from retenu.reader.sources.web.threads.from_data import read_github_issue, read_linked_data
from retenu.reader.sources.web.threads.from_markup import read_layout
from retenu.reader.sources.web.threads.layouts import LAYOUTS, MICRODATA
from retenu.reader.sources.web.threads.thread import Thread

_PARAGRAPHS = "//p[not(ancestor::nav | ancestor::aside | ancestor::footer | ancestor::form)]"
_MAX_SHARE_OUTSIDE_POSTS = 0.4  # signatures, notices and the like


def find_thread(data: bytes, root: HtmlElement, scripts: Scripts, url: str | None) -> Thread | None:
    """`data` is the page's bytes: searching them is the cheapest way to rule a forum out."""
    if b"\0" in data[:4]:  # UTF-16
        data = tostring(root)
    found = [read_layout(root, layout, url) for layout in LAYOUTS if layout.marker in data]
    if b"preloadedQueries" in data:
        found.append(read_github_issue(scripts, url))
    if thread := _fullest(found):
        return thread
    if b"DiscussionForumPosting" in data or b"QAPage" in data:
        return _declared_thread(root, scripts, url)
    return None


def _declared_thread(root: HtmlElement, scripts: Scripts, url: str | None) -> Thread | None:
    """An unknown site may describe only some of the posts that it shows."""
    thread = _fullest([read_layout(root, MICRODATA, url), read_linked_data(scripts, url)])
    if thread is None:
        return None
    visible = " ".join(each.text_content() for each in root.xpath(_PARAGRAPHS))
    missing = tuple(missing_text(thread.markdown, visible, _MAX_SHARE_OUTSIDE_POSTS))
    if missing and len(thread.posts) == 1:
        return None  # reading it as an ordinary page keeps more
    return replace(thread, missing=missing)


def _fullest(threads: list[Thread | None]) -> Thread | None:
    """A saved page may hold a thread twice: as it was sent, and as scripts then extended it."""
    with_text = (each for each in threads if each and any(post.text for post in each.posts))
    return max(with_text, key=lambda each: len(each.posts), default=None)
