"""Find the day on which a page was published: in what it declares, then by its headline."""

import re
from collections.abc import Iterator
from datetime import date

from lxml.html import HtmlElement

from retenu.reader.sources.dates import find_date, without_date
from retenu.reader.sources.web.byline_area import BylineArea, labels, texts
from retenu.reader.sources.web.declared import Declared

_PUBLISHED = (
    *("article:published_time", "og:published_time", "og:article:published_time", "datepublished"),
    *("citation_publication_date", "citation_date", "citation_online_date", "parsely-pub-date"),
    *("dc.date.issued", "dcterms.issued", "article:published", "article.published", "pubdate"),
    *("publishdate", "publish-date", "publish_date", "published_time", "published_at", "pdate"),
    *("publication_date", "originalpublicationdate", "sailthru.date", "og:pubdate"),
)
# Some sites put the day of the last change, or of the visit, in these.
_VAGUE = ("dc.date", "dcterms.date", "dc.date.created", "dcterms.created", "date")
_ANOTHER_DAY = re.compile(
    r"updat|modifi|edited|revised|reviewed|retrieved|accessed|saved|printed|today|copyright|©"
    r"|current|\bevent:|deadline|expires"
    r"|mis à jour|mise à jour|consulté|aktualisiert|geändert|actualiza|更新",
    re.I,
)
_PUBLISHED_LABEL = re.compile(r"publi|posted|pubdate|veröffentlicht", re.I)
_BEFORE_LABEL = re.compile(r"(?=Published|Posted|Publié|Veröffentlicht)")
_DATE_LABEL = re.compile(r"date|datum|publish|posted|timestamp|\btime\b")
_MARKED = (
    "body//time | body//*[@itemprop = 'datePublished' or @class[contains(., 'date')"
    " or contains(., 'Date') or contains(., 'publish') or contains(., 'posted')]]"
)
_DAY_IN_PATH = re.compile(r"/((?:19|20)\d\d[/-]\d\d[/-]\d\d)(?!\d)")
_MAX_WORDS_BEFORE_DATE = 10
_SENTENCE_END = re.compile(r"(?<![ap]\.m)[.!?。]$")


def find_published(
    declared: Declared, root: HtmlElement, area: BylineArea, address: str | None, lang: str | None
) -> date | None:
    days = (find_date(text, lang) for text in _candidates(declared, root, area, address))
    if day := next(filter(None, days), None):
        return day
    # Further from the headline, dates that differ belong to other stories or to comments.
    marked = area.own(root.xpath(_MARKED))
    found = {day for element in marked if (day := _date_of(element, lang))}
    return found.pop() if len(found) == 1 else None


def _candidates(
    declared: Declared, root: HtmlElement, area: BylineArea, address: str | None
) -> Iterator[str]:
    """Texts that may give the date, the surest first."""
    yield from declared.of_works("datePublished")
    yield from declared.meta(*_PUBLISHED)
    for element in area.own(root.iterfind(".//meta[@itemprop='datePublished']")):
        yield element.get("content", "")
    marked = (e for e in area.elements if e.tag == "time" or _DATE_LABEL.search(labels(e)))
    for element in area.own(marked):
        yield from _written_in(element)
    for line in area.lines:
        yield from filter(_is_dateline, _BEFORE_LABEL.split(line.text))
    yield from declared.of_works("dateCreated")
    yield from _DAY_IN_PATH.findall(address or "")
    yield from declared.meta(*_VAGUE)


def _date_of(element: HtmlElement, lang: str | None) -> date | None:
    return next(filter(None, (find_date(text, lang) for text in _written_in(element))), None)


def _written_in(element: HtmlElement) -> list[str]:
    """The element's date for machines and for people, unless it is labelled as another day."""
    text = " ".join(texts(element))
    previous, parent = element.getprevious(), element.getparent()
    if previous is not None:
        before = (previous.tail or "").strip() or " ".join(texts(previous))
    else:
        before = (parent.text or "") if parent is not None else ""
    context = f"{labels(element)} {before[-30:]} {without_date(text[:100])}"
    if _ANOTHER_DAY.search(context) and not _PUBLISHED_LABEL.search(context):
        return []
    values = [element.get(name, "") for name in ("datetime", "content", "title")]
    return [*values, text] if _is_dateline(text) else values


def _is_dateline(text: str) -> bool:
    """Whether a line gives a date for its own sake, and not in a sentence."""
    before = without_date(text)
    if before == text or _ANOTHER_DAY.search(before):
        return False
    is_sentence = _SENTENCE_END.search(text) and len(text.split()) > 5
    is_brief = len(before.split()) <= _MAX_WORDS_BEFORE_DATE and not is_sentence
    return is_brief or bool(_PUBLISHED_LABEL.match(text))
