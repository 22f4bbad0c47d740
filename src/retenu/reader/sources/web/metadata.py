"""Extract a page's title, author, date and language."""

import html
import re
from copy import deepcopy
from datetime import date
from typing import NamedTuple

from htmldate import find_date
from lxml.html import HtmlElement, builder
from trafilatura.metadata import extract_author, extract_metadata

from retenu.reader.sources.clean_text import field
from retenu.reader.sources.web.blocks import Block
from retenu.reader.sources.web.boilerplate import letters

_LANGUAGE_TAG = re.compile(r"\s*([a-z]{2,3})(?:[-_]|\s*$)")
_SEPARATOR = re.compile(r"\s+(?:[-–—|·•»/]|::)\s+")
_DATE_HOLDERS = "//time/@datetime | //abbr/@title | //script/text() | //@content"
_UNTITLED = re.compile(r"untitled(?: \w+)?|document|sans titre|home|accueil|index", re.I)


class Metadata(NamedTuple):
    title: str
    author: str | None
    published: date | None
    lang: str | None


def declarations(root: HtmlElement) -> HtmlElement:
    """Copy the title, meta tags and JSON-LD to a new page. Call it before stripping scripts."""
    head = builder.HEAD()
    for element in root.iter("title", "meta", "script"):
        if element.tag != "script" or element.get("type") == "application/ld+json":
            head.append(deepcopy(element))
            head[-1].tail = None
    lang = root.get("lang") or root.get("xml:lang") or ""
    return builder.HTML(head, builder.BODY(), lang=field(lang))


def read_metadata(declared: HtmlElement, root: HtmlElement, opening: list[Block]) -> Metadata:
    """`opening` runs from the top of the page to the first lines of its text.

    The page's body is searched only for what it does not declare, because that is slow.
    """
    # The extensive search would take any year on the page for its date.
    found = extract_metadata(declared, extensive=False)
    headings = [block for block in opening if block.element.tag in ("h1", "h2", "h3")]
    published = _confirmed_date(declared, found.date) or _confirmed_date(
        root, find_date(root, extensive_search=False, original_date=True)
    )
    return Metadata(
        title=field(_title(declared, headings, found.title or "", found.sitename or "")),
        author=field(html.unescape(found.author or extract_author(root) or "")) or None,
        published=published,
        lang=_language(declared),
    )


def _title(declared: HtmlElement, headings: list[Block], found: str, site: str) -> str:
    """Prefer a heading that matches a declared title: other headings may be logos or sections."""
    tab_title = field(declared.findtext(".//title") or "")
    og_title = declared.xpath("//meta[@property = 'og:title']/@content")[:1]
    claims = [field(html.unescape(claim)) for claim in (*og_title, tab_title)]
    title = _without_site(
        field(html.unescape(found)) if og_title or not tab_title else claims[-1], site
    )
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


def _without_site(title: str, site: str) -> str:
    separators = list(_SEPARATOR.finditer(title))
    if separators and _is_site_name(title[separators[-1].end() :], site):
        return title[: separators[-1].start()]
    return title


def _is_site_name(name: str, site: str) -> bool:
    return bool(_key(site)) and _key(site) in _key(name) and len(name) < len(site) + 10


def _key(text: str) -> str:
    return letters(text).lower() or text


def _confirmed_date(root: HtmlElement, found: str | None) -> date | None:
    """The date, if the page gives it in full. htmldate also guesses from a year or a URL."""
    if not found:
        return None
    day = date.fromisoformat(found)
    written = re.compile(
        rf"{day.year}\D{{0,2}}0?{day.month}\D{{0,2}}0?{day.day}(?!\d)"
        rf"|(?<!\d)0?{day.day}(?:\D{{1,20}}{day.year}|[./-]\s?\d\d?[./-]\s?(?:\d\d)?{day:%y})"
        rf"|(?<!\d)0?{day.month}/0?{day.day}/(?:\d\d)?{day:%y}"
    )
    if any(map(written.search, root.xpath(_DATE_HOLDERS))):
        return day
    return day if written.search(" ".join(" ".join(root.itertext()).split())) else None


def _language(root: HtmlElement) -> str | None:
    claims = root.xpath(
        "@lang | head/meta[@property = 'og:locale'"
        " or translate(@http-equiv, 'CL', 'cl') = 'content-language']/@content"
    )
    matches = (_LANGUAGE_TAG.match(claim.lower()) for claim in claims)
    return next((match[1] for match in matches if match and match[1] != "und"), None)
