"""Reads a thread from a page's elements, given their layout."""

import html
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from functools import cache
from typing import Any

from lxml import etree
from lxml.html import HtmlElement

from retenu.reader.sources.clean_text import field
from retenu.reader.sources.web.addresses import set_base
from retenu.reader.sources.web.fragments import as_html, element_markdown, html_markdown
from retenu.reader.sources.web.threads.layout import Layout
from retenu.reader.sources.web.threads.thread import Post, Thread, count_in, day_of


def read_layout(page: HtmlElement, layout: Layout, url: str | None) -> Thread | None:
    if not _compiled(layout.opening)(page):
        return None
    root = deepcopy(page)  # the posts are taken out of it
    set_base(root, url)
    url = root.getroottree().docinfo.URL  # a saved page may name its own address
    title = field(_string(root, layout.title))
    declared_replies = count_in(_string(root, layout.reply_count))
    has_more = bool(_string(root, layout.more))

    opening = _compiled(layout.opening)(root)[0]
    found = _compiled(layout.replies)(root) if layout.replies else []
    replies = [each for each in found if each is not opening]
    parents = _by_indent(replies, layout) if layout.indent else _by_nesting(replies)
    for reply in reversed(replies):
        reply.drop_tree()
    authors = {each: field(_string(each, layout.author)) for each in (opening, *replies)}
    posts = []
    for element, author in authors.items():
        reply_to = authors[parents[element]] if element in parents else ""
        post = _post(element, layout, author, reply_to, url)
        if not post.text and element is not opening:
            # Its text is not where the layout says. Keep its buttons too, rather than lose it.
            post = replace(post, text=element_markdown(element, url))
        posts.append(post)
    if not any(post.text for post in posts):
        return None
    posts[1:] = [post for post in posts[1:] if post.text or post.author]
    return Thread(posts, title, declared_replies, has_more)


def _post(element: HtmlElement, layout: Layout, author: str, to: str, url: str | None) -> Post:
    link = _string(element, layout.link)
    return Post(
        author=author,
        day=day_of(_string(element, layout.time)),
        score=_string(element, layout.score),
        is_accepted=bool(_string(element, layout.accepted)),
        reply_to=to,
        text="\n\n".join(filter(None, [_link(link, url), _body(element, layout, url)])),
    )


def _link(address: str, url: str | None) -> str:
    return address and html_markdown(f"<p>{html.escape(address)}</p>", url)


def _body(post: HtmlElement, layout: Layout, url: str | None) -> str:
    body = next((each for path in layout.body for each in _compiled(path)(post)), "")
    if isinstance(body, str):
        return body and html_markdown(as_html(body), url)
    for control in _compiled(layout.controls)(body) if layout.controls else []:
        control.drop_tree()
    return element_markdown(body, url)


def _by_nesting(replies: list[HtmlElement]) -> dict[HtmlElement, HtmlElement]:
    """For each reply to a reply, the one that it answers."""
    known, parents = set(replies), {}
    for reply in replies:
        parent = next((each for each in reply.iterancestors() if each in known), None)
        if parent is not None:
            parents[reply] = parent
    return parents


def _by_indent(replies: list[HtmlElement], layout: Layout) -> dict[HtmlElement, HtmlElement]:
    parents = {}
    above: list[tuple[int, HtmlElement]] = []
    for reply in replies:
        indent = count_in(_string(reply, layout.indent))
        while above and above[-1][0] >= indent:
            above.pop()
        if above:
            parents[reply] = above[-1][1]
        above.append((indent, reply))
    return parents


def _string(element: HtmlElement, paths: tuple[str, ...]) -> str:
    found = (each for path in paths for each in _compiled(path)(element))
    texts = (each if isinstance(each, str) else each.text_content() for each in found)
    return next(filter(None, map(str.strip, texts)), "")


@cache
def _compiled(path: str) -> Callable[[HtmlElement], Any]:
    return etree.XPath(path, smart_strings=False)
