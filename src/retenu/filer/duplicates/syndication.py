"""Whether two web pages hold one article, apart from what each site puts around it."""

import re
from typing import NamedTuple

from retenu.filer.duplicates.detect_byline import is_byline
from retenu.filer.duplicates.titles import NOTICE, same_title
from retenu.filer.duplicates.volatile_text import lines_without_counters
from retenu.text.word_diff import cased_words, words

_REPUBLISHED = re.compile(
    r"\b(?:(?:originally|first) (?:published|appeared|ran|posted)|re(?:printed|published|produced)"
    r"|syndicat(?:ed|ion)|with (?:kind )?permission|courtesy of|amp version|cross-?posted|reposted"
    r"|(?:read|view) the (?:original|full)|(?:initialement|d['’]abord) (?:publié|paru)"
    r"|(?:publié|paru)e? (?:initialement|à l['’]origine)"
    r"|republié|reproduit avec|avec (?:l['’])?aimable autorisation)\b",
    re.I,
)
_OTHER_CREDIT = re.compile(
    r"©|\b(?:copyright|all rights reserved|tous droits|creative commons|newsletter|subscribe"
    r"|reporting by|follow us|share this|brought to you by|our partners?|thanks? (?:you )?for "
    r"reading|abonnez-vous|suivez-nous|partagez|avec (?:l['’])?(?:afp|reuters))\b"
    r"|^(?:source|via|credits?|crédits?) ?:",
    re.I,
)
_AMP_OR_PRINT = re.compile(r"(?<![a-z])(?:amp|amphtml|print|printable|imprimer|mobile)(?![a-z])")
# An amount or a reference, as opposed to a day or a year.
_AMOUNT_OR_REFERENCE = re.compile(
    r"(?<!\d)(?!(?:19|20)\d\d(?!\d))\d{3,}|\d[.,]\d+|[$€£] ?\d+|\d+ ?[$€£%]"
)
_MOST_WORDS_IN_A_CREDIT = 60
_MOST_UNRECOGNISED_WORDS = 30
_FEWEST_WORDS_IN_AN_ARTICLE = 50
_LINES_THAT_MAY_BE_A_BYLINE = 3  # it may follow a heading and a standfirst
_LONGEST_SITE_NAME = 80  # characters


class WebPage(NamedTuple):
    link: str  # the `link_key` of its address after redirects
    title: str
    text: str

    @property
    def host(self) -> str:
        return re.split("[/?]", self.link)[0]


class _Sections(NamedTuple):
    article: list[str]  # its words
    credits: str  # the credit lines before and after the article
    unrecognised: str  # the other lines before and after it


def same_page(one: WebPage, other: WebPage) -> bool:
    """Whether two pages at different addresses have the same title and the same article."""
    our_lines, their_lines = lines_without_counters(one.text), lines_without_counters(other.text)
    hosts = f"{one.host} {other.host}"
    on_two_sites = (
        one.host != other.host
        or bool(_AMP_OR_PRINT.search(one.link)) != bool(_AMP_OR_PRINT.search(other.link))
        # A page that says that it was republished comes from another site, whatever its address.
        or any(map(_REPUBLISHED.search, set(our_lines) ^ set(their_lines)))
    )
    if not same_title(one.title, other.title, hosts, on_two_sites):
        return False
    if cased_words("\n".join(our_lines)) == cased_words("\n".join(their_lines)):
        return True
    our_lines, their_lines = (
        [line for line in lines if words(line) and not _is_headline(line, page.title, hosts)]
        for page, lines in ((one, our_lines), (other, their_lines))
    )
    return _same_article(
        _split(our_lines, their_lines), _split(their_lines, our_lines), on_two_sites
    )


def _same_article(ours: _Sections, theirs: _Sections, on_two_sites: bool) -> bool:
    if ours.article != theirs.article or len(ours.article) < _FEWEST_WORDS_IN_AN_ARTICLE:
        return False
    our_figures = _AMOUNT_OR_REFERENCE.findall(ours.credits)
    their_figures = _AMOUNT_OR_REFERENCE.findall(theirs.credits)
    if our_figures and their_figures and our_figures != their_figures:
        return False
    # Where each page has words of its own, such as a guest's name, they may be its point.
    if ours.unrecognised and theirs.unrecognised:
        return False
    added = ours.unrecognised or theirs.unrecognised
    # One site puts the same lines around all its pages, so an added line there is content.
    return not added or (on_two_sites and _may_be_a_footer(added))


def _may_be_a_footer(text: str) -> bool:
    is_short = len(words(text)) <= _MOST_UNRECOGNISED_WORDS
    return is_short and not re.search(r"\d", text) and not NOTICE.search(text)


def _split(lines: list[str], other_lines: list[str]) -> _Sections:
    """The article runs from the first line that both pages have to the last."""
    others = {tuple(words(line)) for line in other_lines}
    shared = [
        number
        for number, line in enumerate(lines)
        if tuple(words(line)) in others and not _is_credit(line)
    ]
    start, stop = (shared[0], shared[-1] + 1) if shared else (0, 0)
    around = lines[:start] + lines[stop:]
    article = [
        line
        for number, line in enumerate(lines[start:stop])
        if number >= _LINES_THAT_MAY_BE_A_BYLINE or not _is_opening_credit(line)
    ]
    return _Sections(
        article=cased_words("\n".join(article)),
        credits="\n".join(line for line in around if _is_credit(line)),
        unrecognised="\n".join(line for line in around if not _is_credit(line)),
    )


def _is_headline(line: str, title: str, hosts: str) -> bool:
    """Whether the line repeats the title, or the title without one of its parts."""
    if len(line) > len(title) + _LONGEST_SITE_NAME:
        return False
    return same_title(line, title, hosts, on_two_sites=line in title)


def _is_credit(line: str) -> bool:
    if line.count(" ") >= _MOST_WORDS_IN_A_CREDIT or NOTICE.search(line):
        return False
    return bool(is_byline(line) or _REPUBLISHED.search(line) or _OTHER_CREDIT.search(line))


def _is_opening_credit(line: str) -> bool:
    """Inside the article, a line must begin as a credit does: mentioning one is not enough."""
    begins_as_one = is_byline(line) or _REPUBLISHED.match(line) or _OTHER_CREDIT.match(line)
    return bool(begins_as_one) and _is_credit(line) and not _AMOUNT_OR_REFERENCE.search(line)
