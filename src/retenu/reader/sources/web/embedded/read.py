"""Decides what a page's data adds to the text that the page shows."""

import itertools
import re
from typing import NamedTuple

from lxml.html import HtmlElement

from retenu.reader.sources.clean_text import MAX_FIELD, clean, field
from retenu.reader.sources.web.embedded import application_data, schema_sections
from retenu.reader.sources.web.embedded.application_data import Candidate, title_of
from retenu.reader.sources.web.embedded.scripts import Json, Scripts, string
from retenu.reader.sources.web.fragments import html_markdown
from retenu.spool.card import Document
from retenu.system.errors import Code, Failure

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_]+")
_NOT_WORDS = re.compile(r"<[^<>]*>|\]\([^()\s]*\)|&#?\w{1,10};")
_MARKDOWN = re.compile(r"^#{1,4} \S|^```|\]\(https?://", re.M)
_CUT_SHORT = re.compile(r"(?:…|\.\.\.)\W{0,3}$")
_MIN_SHOWN_SHARE = 0.6  # of a text's pairs of words, for it to count as shown
_MIN_GAIN = 1.3  # how much longer than the shown text a body must be
_MIN_DECLARED_SHARE = 0.9  # of the declared count of words, for a body to count as whole
# Sizes, in characters.
_MIN_BODY_LENGTH = 80
_MIN_UNTITLED_BODY_LENGTH = 200
_SHORT_TEXT_LENGTH = 1_500  # a page that shows more is not drawn by its scripts
_LONGEST_TEASER = 4_000


class Completed(NamedTuple):
    text: str
    title: str = ""
    unread: tuple[str, ...] = ()
    is_whole: bool = False  # the data holds the whole article, whatever a paywall hides

    def as_document(self, page: Document) -> Document:
        """A paywall that the page shows still counts, unless the data is known to be whole."""
        unread = [line for line in page.unread if not (self.is_whole and "paywall" in line)]
        has_paywall = any("paywall" in line for line in unread)
        own = {
            "text": self.text,
            "title": page.title
            if _is_titled(self.title, [page.title])
            else field(self.title) or page.title,
            "unread": (*unread, *(() if has_paywall else self.unread)),
        }
        return page.model_copy(update=own)


def page_titles(root: HtmlElement) -> list[str]:
    titles = [
        root.findtext("head/title") or "",
        *root.xpath("head/meta[@property='og:title']/@content"),
    ]
    return titles + [heading.text_content() for heading in itertools.islice(root.iter("h1"), 3)]


def instead_of(
    refusal: Failure, scripts: Scripts, titles: list[str], url: str | None
) -> Completed | None:
    """The text of a page that shows none. Behind a wall, only the whole article counts."""
    found = complete(scripts, "", titles, url)
    if found is None or refusal.code == Code.EMPTY:
        return found
    is_own = _is_titled(found.title, titles)
    return found if refusal.code == Code.BLOCKED and found.is_whole and is_own else None


def complete(scripts: Scripts, shown: str, titles: list[str], url: str | None) -> Completed | None:
    """`shown` is the page's visible main text, as Markdown. None if the data adds nothing."""
    things = scripts.linked_data("articleBody", *schema_sections.TYPES)
    found = _article(scripts, things, shown, titles, url)
    sections = [section for thing in things for section in schema_sections.sections(thing)]
    if not sections:
        return found
    found = found or Completed(shown)
    known = _phrases(found.text)
    missing = dict.fromkeys(
        each.markup for each in sections if not all(_is_in(part, known) for part in each.parts)
    )
    text = f"{found.text}\n\n{html_markdown(''.join(missing), url)}".strip()
    return found._replace(text=text) if text != shown else None


def _article(
    scripts: Scripts, things: list[Json], shown: str, titles: list[str], url: str | None
) -> Completed | None:
    declared = [
        Candidate(each, each["articleBody"], False) for each in things if "articleBody" in each
    ]
    chosen = _own(declared, titles, may_lack_title=len(shown) < _SHORT_TEXT_LENGTH)
    if len(shown) < _SHORT_TEXT_LENGTH:
        undeclared = list(application_data.candidates(scripts.application_data()))
        chosen += _own(undeclared, titles, may_lack_title=not shown)
    # A plain body that is hardly longer than the text is the usual case, and costs nothing.
    bodies = [
        (_markdown(each.body, url), each.owner)
        for each in chosen
        if not isinstance(each.body, str) or len(each.body) > len(shown) * _MIN_GAIN
    ]
    body, owner = max(bodies, key=lambda each: len(each[0]), default=("", {}))
    if len(body) < _MIN_BODY_LENGTH or len(_words(body)) < len(_words(shown)) * _MIN_GAIN:
        return None
    known = _phrases(body)
    only_shown = [part for part in shown.split("\n\n") if not _is_in(part, known)]
    return _with_limits("\n\n".join([*only_shown, body]), body, owner)


def _own(found: list[Candidate], titles: list[str], may_lack_title: bool) -> list[Candidate]:
    """The bodies that have the page's title, or else the only one: others are other stories."""
    titled = [each for each in found if _is_titled(title_of(each.owner), titles)]
    if titled or not may_lack_title:
        return titled
    alone = [
        each
        for each in found
        if not each.is_listed
        and ("@type" in each.owner or len(str(each.body)) >= _MIN_UNTITLED_BODY_LENGTH)
    ]
    return alone if len({title_of(each.owner) for each in alone}) == 1 else []


def _is_titled(given: str, titles: list[str]) -> bool:
    title = " ".join(_words(given))
    wholes = (f" {' '.join(_words(each[:MAX_FIELD]))} " for each in titles)
    # A word or two of a long title is more likely the name of the site or of a section.
    return bool(title) and any(
        f" {title} " in each and 3 * len(title) > len(each) for each in wholes
    )


def _markdown(body: object, url: str | None) -> str:
    if isinstance(body, str) and "</" not in body and _MARKDOWN.search(body):
        return clean(body).strip()
    return html_markdown(application_data.body_html(body), url)


def _with_limits(text: str, body: str, owner: Json) -> Completed:
    """Sites often put only a teaser in their data."""
    count = string(owner, "wordCount", "wordcount")[:9]
    expected = int(count) * _MIN_DECLARED_SHARE if count.isdecimal() else 0
    if _CUT_SHORT.search(body[-10:]) or len(_words(body)) < expected:
        cut = "the rest of the article: the page's data holds only its beginning"
        return Completed(text, title_of(owner), (cut,))
    is_whole = bool(expected) or len(body) > _LONGEST_TEASER
    is_paid = str(owner.get("isAccessibleForFree")).lower() == "false" or any(
        owner.get(key) is True for key in ("isPaywalled", "paywalled", "isPremium", "premium")
    )
    unread = ("any more of the article that is behind its paywall",)
    return Completed(text, title_of(owner), unread if is_paid and not is_whole else (), is_whole)


def _words(text: str) -> list[str]:
    return _WORD.findall(_NOT_WORDS.sub(" ", text).casefold())


def _phrases(text: str) -> set[tuple[str, ...]]:
    """Each word, and each pair of neighbouring words."""
    words = _words(text)
    return {*zip(words), *itertools.pairwise(words)}


def _is_in(text: str, known: set[tuple[str, ...]]) -> bool:
    words = _words(text)
    phrases: list[tuple[str, ...]] = [*itertools.pairwise(words)] or [*zip(words)]
    return sum(phrase in known for phrase in phrases) >= _MIN_SHOWN_SHARE * len(phrases)
