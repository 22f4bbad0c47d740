"""Tell the lines of links that are an article's content from those that lead around the site."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby, takewhile

from lxml.html import HtmlElement

from retenu.reader.sources.web.blocks import Block, BlockKind
from retenu.reader.sources.web.boilerplate import (
    is_call_to_action,
    is_filler,
    points_to_other_stories,
)

_SITE = re.compile(r"(?:https?:)?//(?:[^/?#]*\.)?([^/?#.]+\.[^/?#.]+)(?:[/?#]|$)")
_MIN_LIST_ITEMS = 4  # two or three links set in a text usually advertise other stories


def links_in_the_text(blocks: list[Block], kept: set[Block], span: set[Block]) -> Iterator[Block]:
    """The lines that are only a link, where the text announces them or cites them.

    `span` is the blocks between the article's first and last paragraphs.
    """
    kept_lists = {block.element.getparent() for block in kept if block.kind == BlockKind.ITEM}
    paragraph_parents = {block.element.getparent() for block in kept if block.element.tag == "p"}
    own_site = cache(lambda: _own_site(blocks[0].path[-1]))
    previous = None
    for is_kept, group in groupby(blocks, key=kept.__contains__):
        run = list(group)
        if is_kept:
            previous = run[-1]
        if is_kept or previous is None or points_to_other_stories(previous):
            continue
        if cited := _closing_list(run, paragraph_parents, own_site):
            yield from cited
        yield from _list_in_the_flow(run, paragraph_parents, span)
        links = list(takewhile(lambda block: block.linked > 0.8 and not is_filler(block), run))
        is_announced = previous.text.endswith((":", "\uff1a"))
        is_titled = (
            previous.kind == BlockKind.HEADING and previous.element.getparent() in paragraph_parents
        )
        for link in links:
            parent, is_item = link.element.getparent(), link.kind == BlockKind.ITEM
            is_introduced = (is_announced or (is_titled and is_item)) and (
                parent is links[0].element.getparent() or (is_item and link in span)
            )
            if (
                (is_item and parent in kept_lists)
                or (is_introduced and is_outward_link(link))
                or (link in span and (_is_own_line(link) or _cites_other_site(link, own_site())))
            ):
                yield link


def _closing_list(
    run: list[Block], paragraph_parents: set[HtmlElement], own_site: Callable[[], str]
) -> list[Block]:
    """A list that cites other sites right after the paragraphs, as under "Further reading"."""
    title = run[:1] if run[0].kind == BlockKind.HEADING else []
    items = list(takewhile(lambda block: block.kind == BlockKind.ITEM, run[len(title) :]))
    if not items or any(map(points_to_other_stories, title)) or items[0].linked <= 0.8:
        return []
    is_in_the_flow = not paragraph_parents.isdisjoint(items[0].path[2:3])
    return title + items if is_in_the_flow and _cites_other_site(items[0], own_site()) else []


def _list_in_the_flow(
    run: list[Block], paragraph_parents: set[HtmlElement], span: set[Block]
) -> list[Block]:
    """A list that the author typed: between the paragraphs, or under a heading after them.

    A theme's list of other stories has classes, a wrapper or a title that says what it is.
    """
    title = run[:1] if run[0].kind == BlockKind.HEADING else []
    rest = run[len(title) :]
    if not rest or rest[0].kind != BlockKind.ITEM or any(map(points_to_other_stories, title)):
        return []
    holder = rest[0].element.getparent()
    items = list(takewhile(lambda block: block.element.getparent() is holder, rest))
    if len(items) < _MIN_LIST_ITEMS or not all(map(is_outward_link, items)):
        return []
    if holder.get("class", "") not in ("", "wp-block-list") or items[0].element.get("class"):
        return []
    if title:
        is_in_flow = title[0].element.getnext() is holder and not title[0].linked
        is_in_flow &= holder.getparent() in paragraph_parents or holder.getparent().tag == "article"
    else:
        is_in_flow = items[0] in span and holder.getparent() in paragraph_parents
    return title + items if is_in_flow else []


def is_outward_link(block: Block) -> bool:
    return block.linked > 0.8 and not block.element.xpath(".//a[starts-with(@href, '#')]")


def _is_own_line(link: Block) -> bool:
    """An address written out, the title of a fold, or a heading that links to its subject."""
    element = link.element
    if link.kind == BlockKind.HEADING:
        opens_card = element.getparent().tag in ("article", "a") and element.getprevious() is None
        return element.getnext() is not None and element.getnext().tag == "p" and not opens_card
    is_question = link.text.endswith("?") and not is_outward_link(link)
    return is_question or link.text.startswith(("http://", "https://"))


def _cites_other_site(link: Block, own_site: str) -> bool:
    """Related stories are on the same site; sources and recommendations are elsewhere."""
    if link.element.tag not in ("li", "p") or is_call_to_action(link):
        return False
    sites = {_site(anchor.get("href", "")) for anchor in link.element.iter("a")}
    return bool(sites) and sites.isdisjoint(("", own_site))


def _own_site(root: HtmlElement) -> str:
    """The site that the page names as its own, or else the one that it links to most."""
    named = root.xpath("head/link[@rel='canonical']/@href | head/meta[@property='og:url']/@content")
    sites = Counter(map(_site, named or root.xpath("//a/@href")))
    return max(sites, key=sites.__getitem__, default="")


def _site(address: str) -> str:
    match = _SITE.match(address)
    return match[1].lower() if match else ""
