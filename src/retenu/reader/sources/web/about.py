"""What a page says of itself: title, author, date and language."""

import html
import re
from datetime import date
from typing import NamedTuple

import trafilatura
from lxml.html import HtmlElement

from retenu.reader.sources.tidy import field
from retenu.reader.sources.web.clutter import letters

_LANGUAGE_TAG = re.compile(r"\s*([a-z]{2,3})(?:[-_]|\s*$)")
_SEPARATOR = re.compile(r"\s+(?:[-–—|·•»/]|::)\s+")
_DATE_HOLDERS = (
    "//time/@datetime | //abbr/@title | //script[contains(@type, 'json')]/text()"
    " | //*[@content][not(contains(@content, '//'))]/@content"
)


class About(NamedTuple):
    title: str
    author: str | None
    published: date | None
    lang: str | None


def describe(root: HtmlElement, url: str | None) -> About:
    # The extensive search would take any year on the page for its date.
    found = trafilatura.extract_metadata(root, default_url=url, extensive=False)
    author = field(html.unescape(found.author or ""))
    return About(
        title=field(_title(root, html.unescape(found.title or ""))),
        author=author or None,
        published=_confirmed(root, found.date),
        lang=_language(root),
    )


def _title(root: HtmlElement, found: str) -> str:
    """trafilatura also cuts a title at any dash, and may take a logo or a section for it."""
    return found


def _confirmed(root: HtmlElement, found: str | None) -> date | None:
    """Only a date that the page spells out to the day, not one made from a year or an address."""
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
        "@lang | @*[name() = 'xml:lang'] | head/meta[@property = 'og:locale'"
        " or translate(@http-equiv, 'CL', 'cl') = 'content-language']/@content"
    )
    matches = (_LANGUAGE_TAG.match(claim.lower()) for claim in claims)
    return next((match[1] for match in matches if match and match[1] != "und"), None)
