"""Extract a page's title, author, date, language and address."""

import html
import re
from copy import deepcopy
from datetime import date
from typing import NamedTuple
from urllib.parse import urlsplit

from lxml.html import HtmlElement, builder

from retenu.reader.sources.claimed_address import address_in_comment, web_address
from retenu.reader.sources.clean_text import field
from retenu.reader.sources.input import Raw
from retenu.reader.sources.web.blocks import Block
from retenu.reader.sources.web.boilerplate import letters
from retenu.reader.sources.web.byline_area import BylineArea
from retenu.reader.sources.web.declared import Declared
from retenu.reader.sources.web.find_author import find_author
from retenu.reader.sources.web.find_published import find_published

_LANGUAGE_TAG = re.compile(r"\s*([a-z]{2,3})(?:[-_]|\s*$)")
_SEPARATOR = re.compile(r"\s+(?:[-–—|·•»/]|::)\s+")
_DOMAIN = re.compile(r"[\w-]+(?:\.[\w-]+)*\.[a-z]{2,6}")
# Social networks quote the post after its author: `Name on Network: "…"`, `Name (@handle): "…"`.
_QUOTED_POST = re.compile(r'[^:"]{1,60} (?:on \w+|\(@[\w.@-]+\)): ["“](.+)["”](?: [/|-] \w+)?')
_PUBLIC_HOST = re.compile(r".+\.(?!(?:local|localhost|test|internal)$)[a-z][\w-]+")
_UNTITLED = re.compile(r"untitled(?: \w+)?|document|sans titre|home|accueil|index", re.I)

_HEAD_BYTES = 8_192  # browsers write the address in the first lines


class Metadata(NamedTuple):
    title: str
    author: str | None
    published: date | None
    lang: str | None  # as declared
    saved_from: str | None


def declarations(root: HtmlElement) -> HtmlElement:
    """Copy the title, meta tags and JSON-LD to a new page. Call it before stripping scripts."""
    head = builder.HEAD()
    for element in root.iter("title", "meta", "script"):
        if element.tag != "script" or element.get("type") == "application/ld+json":
            head.append(deepcopy(element))
            head[-1].tail = None
    lang = root.get("lang") or root.get("xml:lang") or ""
    return builder.HTML(head, builder.BODY(), lang=field(lang))


def read_metadata(
    raw: Raw, head: HtmlElement, root: HtmlElement, blocks: list[Block], kept: list[Block]
) -> Metadata:
    """`head` comes from `declarations`. `kept` are the blocks of the main text, among `blocks`."""
    declared, lang = Declared(head), _language(head)
    address = known_address(raw) or _own_address(declared, root)
    opening = blocks[: blocks.index(kept[0]) + 3]
    headings = [block for block in opening if block.element.tag in ("h1", "h2", "h3")]
    tab_title = field(html.unescape(head.findtext(".//title") or ""))
    title = field(_title(declared, tab_title, headings, address))
    titled = [block for block in opening if block.text == title]
    headlines = (
        [block for block in titled if block.element.tag == "h1"]
        or titled
        or [block for block in headings if block.element.tag == "h1" and not block.linked]
    )
    area = BylineArea(root, blocks, kept, headlines[-1] if headlines else None)
    return Metadata(
        title=title,
        author=field(find_author(declared, root, area, tab_title or title) or "") or None,
        published=find_published(declared, root, area, address, lang),
        lang=lang,
        saved_from=None if raw.url else address,
    )


def known_address(raw: Raw) -> str | None:
    """Where the page was fetched, or where the browser that saved it says it was."""
    return raw.url or address_in_comment(raw.read(_HEAD_BYTES))


def _own_address(declared: Declared, root: HtmlElement) -> str | None:
    """Careless themes give every page the address of the home page, or of a developer's machine."""
    canonical = root.xpath("head/link[@rel = 'canonical']/@href")
    for address in filter(None, map(web_address, (*canonical, *declared.meta("og:url")))):
        parts = urlsplit(address)
        if _PUBLIC_HOST.fullmatch(parts.hostname or "") and (parts.path.strip("/") or parts.query):
            return address
    return None


def _title(declared: Declared, tab_title: str, headings: list[Block], address: str | None) -> str:
    """Prefer a heading that matches a declared title: other headings may be logos or sections."""
    claims = [*declared.meta("og:title")[:1], tab_title]
    others = declared.meta("twitter:title", "citation_title") + declared.of_works("headline")
    host = (urlsplit(address or "").hostname or "").removeprefix("www.")
    sites = [*declared.site_names(), *declared.meta("twitter:site"), host, host.rpartition(".")[0]]
    site = sites[0]
    if post := _QUOTED_POST.fullmatch(tab_title):
        return post[1]
    title = _without_site(next(filter(None, claims + others), ""), sites)
    named = [h for h in headings if _key(h.text) != _key(site)]
    confirmed = [h.text for h in named if any(_is_main_part(h.text, claim) for claim in claims)]
    if confirmed:
        return max(confirmed, key=len)
    headlines = [h.text for h in named if h.element.tag == "h1" and not h.linked]
    is_generic = not title or _key(title) == _key(site) or _UNTITLED.fullmatch(title)
    return headlines[-1] if headlines and is_generic else title


def _is_main_part(heading: str, title: str) -> bool:
    """Whether the heading is the title's first part or most of it, and so not the site's name."""
    part, whole = _key(heading), _key(title)
    return part == _key(_SEPARATOR.split(title)[0]) or (
        part in whole and 2 * len(part) > len(whole)
    )


def _without_site(title: str, sites: list[str]) -> str:
    if separators := list(_SEPARATOR.finditer(title)):
        last = title[separators[-1].end() :]
        if _DOMAIN.fullmatch(last) or any(_is_site_name(last, site) for site in sites):
            return title[: separators[-1].start()]
    return title


def _is_site_name(name: str, site: str) -> bool:
    return bool(_key(site)) and _key(site) in _key(name) and len(name) < len(site) + 10


def _key(text: str) -> str:
    return letters(text).lower() or text


def _language(root: HtmlElement) -> str | None:
    claims = root.xpath(
        "@lang | head/meta[@property = 'og:locale'"
        " or translate(@http-equiv, 'CL', 'cl') = 'content-language']/@content"
    )
    matches = (_LANGUAGE_TAG.match(claim.lower()) for claim in claims)
    return next((match[1] for match in matches if match and match[1] != "und"), None)
