"""Find a page's author: in what it declares, then in its byline."""

import re
from collections.abc import Iterator

from lxml.html import HtmlElement

from retenu.reader.sources.authors import BY, clean_author, looks_like_a_person
from retenu.reader.sources.dates import find_date, without_date
from retenu.reader.sources.web.blocks import Block
from retenu.reader.sources.web.byline_area import BylineArea, labels, texts
from retenu.reader.sources.web.declared import Declared

_META_NAMES = (
    *("citation_author", "author", "dc.creator", "dcterms.creator", "parsely-author", "byl"),
    *("sailthru.author", "article:author", "article:author_name", "og:article:author"),
    *("og:author", "authors", "author_name", "cxenseparse:author"),
)
_LABEL = re.compile(r"author|byline|auteur|autor\b")
_NOT_THE_NAME = re.compile(
    r"bio|desc|avatar|image|img|photo|title|role|job|date|time|social|follow"
)
_MARKED = (
    "body//*[@rel = 'author' or @itemprop = 'author'"
    " or @class[contains(., 'uthor') or contains(., 'yline')]]"
)
_PROFILE = re.compile(r"/(?:(?:authors?|auteurs?|autor|by|people|profile|users?|u)/|@)[^/]+/?$")
_BY_IN_LINE = re.compile(r"\b(?:[Bb]y|[Pp]ar|[Vv]on|[Pp]or) (?=\w)")
_POSTED = re.compile(r"posted|publi|written|\d", re.I)
_BESIDE_NAME = re.compile(rf"{BY.pattern}|follow(?:ing)?|subscribe|suivre|[·•|]", re.I)
_CREDIT = re.compile(r"photo|image|illustrat|powered|sponsor|translat|tradu|edited|review", re.I)
# How social networks title a post: `Name (@handle)` and `Name on Network: "…"`.
_POST_TITLE = re.compile(r"(?:\(\d+\) )?([^:|()]{1,50}?) (?:\(@[\w.@-]+\)|on \w+: [\"“])")
# Blog hosts name an account as `Name (handle)`, and often give the blog that same name.
_ACCOUNT = re.compile(r"([^()]{1,50}) \(@?[a-z][a-z0-9_.-]{2,30}\)")
_PUBLICATION = re.compile(
    r"\b(?:the|le|la|der|die|el|news|times|post|daily|weekly|journal|magazine?|review|blog|notes"
    r"|media|press|online|today|tv|radio|group|company|inc|labs?|docs|project"
    r"|team|site|world|zeitung)\b",
    re.I,
)
_MAX_SIGNATURE_LENGTH = 60


def find_author(declared: Declared, root: HtmlElement, area: BylineArea, title: str) -> str | None:
    accounts = filter(None, map(_ACCOUNT.fullmatch, declared.meta("author")))
    sites = set(map(_key, declared.site_names())) - {_key(account[1]) for account in accounts}
    for candidates in _candidates(declared, root, area, title):
        cleaned = filter(None, map(clean_author, candidates[:50]))
        names = list(dict.fromkeys(filter(None, (_without_site(name, sites) for name in cleaned))))
        if names:
            return ("; " if any("," in name for name in names) else ", ").join(names)
    return None


def _without_site(names: str, sites: set[str]) -> str:
    """A site is not an author, except that a personal site bears its author's name."""
    first, *others = names.split(", ")
    if _key(first) in sites and (not looks_like_a_person(first) or _PUBLICATION.search(first)):
        return ""
    return ", ".join([first, *(name for name in others if _key(name) not in sites)])


def _candidates(
    declared: Declared, root: HtmlElement, area: BylineArea, title: str
) -> Iterator[list[str]]:
    """Lists of names, the surest first."""
    credits = [declared.parties(w.get("author") or w.get("creator")) for w in declared.works]
    for parties in credits:
        yield [name for name, kind in parties if "Organization" not in kind]
    yield from map(declared.meta, _META_NAMES)
    if any(map(BY.fullmatch, declared.meta("twitter:label1"))):
        yield declared.meta("twitter:data1")

    marked = area.own(element for element in area.elements if _is_marked(element))
    links = area.own(element for element in area.elements if _is_profile_link(element))
    yield [_name_in(link) for link in links if link.getparent() is links[0].getparent()]
    for element in _innermost(marked):
        alike = [e for e in marked if e.getparent() is element.getparent()]
        yield [_name_in(e) for e in alike if labels(e) == labels(element)]
    for line in area.lines:
        yield _after_by(line.text, may_be_one_word=line.linked > 0 or bool(find_date(line.text)))
    if post := _POST_TITLE.match(title):
        yield [post[1]]

    # Further from the headline, names that differ belong to other stories or to comments.
    elsewhere = _innermost(area.own(filter(_is_marked, root.xpath(_MARKED))))
    names = set(filter(None, (clean_author(_name_in(element)) for element in elsewhere)))
    yield list(names) if len(names) == 1 else []
    signatures = (
        line.text for line in area.other_lines(BY) if len(line.text) <= _MAX_SIGNATURE_LENGTH
    )
    names = {name for line in signatures for name in _after_by(line, may_be_one_word=False)}
    yield list(names) if len(names) == 1 else []
    yield _beside_date(area)
    yield [line.text for line in area.lines if _is_signed(line)][:1]
    sites = set(map(_key, declared.site_names()))
    for parties in credits:
        yield [name for name, _ in parties if _key(name) not in sites]


def _is_marked(element: HtmlElement) -> bool:
    found = labels(element)
    return bool(_LABEL.search(found)) and ("name" in found or not _NOT_THE_NAME.search(found))


def _is_profile_link(element: HtmlElement) -> bool:
    if element.tag != "a":
        return False
    is_profile = element.get("rel") == "author" or _PROFILE.search(element.get("href", "")[:300])
    # A link in a sentence names someone that the article is about.
    return bool(is_profile and texts(element)) and len("".join(texts(element.getparent()))) < 120


def _innermost(elements: list[HtmlElement]) -> list[HtmlElement]:
    """Puts the elements that hold no other first: a wrapper also has the date and the buttons."""
    wrappers = {outer for element in elements for outer in element.iterancestors()}
    return sorted(elements, key=lambda element: element in wrappers)


def _name_in(element: HtmlElement) -> str:
    if element.tag in ("ul", "ol"):
        return "; ".join(name for item in element[:20] for name in texts(item)[:1])
    named = element.find(".//*[@itemprop='name']")
    element = element if named is None else named
    pieces = [piece for piece in texts(element) if not _BESIDE_NAME.fullmatch(piece)]
    if not pieces:
        return str(element.get("content", ""))
    # Separate pieces are separate things, unless a conjunction joins them.
    length = 1
    while length + 1 < len(pieces) and pieces[length] in (",", "and", ", and", "&", "et", "und"):
        length += 2
    return " ".join(pieces[:length]).replace(" ,", ",")


def _after_by(line: str, *, may_be_one_word: bool) -> list[str]:
    """The names in "By Anne Roy" or "3 May 2020, by Anne Roy", but not in a sentence."""
    label = BY.match(line) or (_BY_IN_LINE.search(line) if find_date(line, "fr") else None)
    if not label or _CREDIT.search(line, 0, label.end()):
        return []
    if label.start() and line.endswith(".") and not _POSTED.match(line):
        return []
    name = clean_author(line[label.end() :]) or ""
    first = re.split(",| and | et | und | & ", name)[0]
    is_name = looks_like_a_person(first) or (may_be_one_word and " " not in name)
    return [name] if is_name else []


def _beside_date(area: BylineArea) -> list[str]:
    """A byline with no label: "Anne Roy on 3 May 2020", or a name and a job title by the date."""
    lines = [line.text for line in area.lines]
    for index, line in enumerate(lines):
        if not find_date(line):
            continue
        before = without_date(line).strip()
        name = clean_author(before) or ""
        # With only a space or a comma before the date, it may be a place or an event.
        is_set_apart = before.endswith((" on", "·", "•", "|"))
        if (is_set_apart and looks_like_a_person(name)) or before == f"{name.title()} on":
            return [name]
        for neighbour in lines[index + 1 : index + 2] + lines[max(0, index - 1) : index]:
            name = clean_author(neighbour) or ""
            if neighbour.startswith(f"{name.split(',')[0]},") and name != neighbour:
                return [name] if looks_like_a_person(name.split(",")[0]) else []
    return []


def _is_signed(line: Block) -> bool:
    """Whether the line is only a name in an `address` element, which HTML has for authors."""
    return line.element.tag == "address" and looks_like_a_person(line.text)


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower().removeprefix("the ")))
