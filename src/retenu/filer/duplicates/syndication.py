"""Whether two web pages hold one article, apart from what each site puts around it."""

import re
from typing import NamedTuple

from retenu.filer.duplicates.page_counters import without_counters
from retenu.text.word_diff import visible_lines, words

_SITE_SEPARATOR = re.compile(r" [-–—|·•»/]+ | ?:: ?| ?\| ?")
_CREDIT = re.compile(
    r"©|\b(?:copyright|all rights reserved|tous droits|creative commons|newsletter|subscribe"
    r"|(?:originally|first) (?:published|appeared|ran|posted)|re(?:printed|published|produced)"
    r"|syndicated|with (?:kind )?permission|courtesy of|reporting by|follow us|share this"
    r"|(?:read|view) the (?:original|full)|amp version|abonnez-vous|suivez-nous|partagez"
    r"|(?:initialement|d['’]abord) (?:publié|paru)"
    r"|(?:publié|paru)e? (?:initialement|à l['’]origine)"
    r"|republié|reproduit avec|avec (?:l['’])?(?:afp|reuters|aimable autorisation))\b"
    r"|^(?:source|via|credits?|crédits?) ?:|^(?:published|updated|posted|publié|mis à jour)\b"
    r"|^(?:by|par) (?-i:[A-ZÀ-Ý])[^\d]{0,80}(?:$(?<!\.)|[,|·])",
    re.I,
)
# An amount or a reference, as opposed to a day or a year.
_CODE = re.compile(r"(?<!\d)(?!(?:19|20)\d\d(?!\d))\d{3,}|\d[.,]\d+|[$€£] ?\d+|\d+ ?[$€£%]")
_LONGEST_CREDIT = 60  # words, like the two below
_LONGEST_REMARK = 30
_SHORTEST_ARTICLE = 50


def same_title(one: str, other: str) -> bool:
    """Apart from a site's name before or after it."""
    ours, theirs = (
        [part for part in map(words, _SITE_SEPARATOR.split(title)) if part]
        for title in (one, other)
    )
    if not ours or not theirs or words(one) == words(other):
        return words(one) == words(other)
    shares_headline = ours[0] == theirs[0] or max(ours, key=len) == max(theirs, key=len)
    is_whole_title = words(one) in theirs or words(other) in ours
    # "Booking - 3 May" and "Booking - 9 May" are two things.
    both_have_own_figures = all(
        any(word[0].isdigit() for part in parts if part not in others for word in part)
        for parts, others in ((ours, theirs), (theirs, ours))
    )
    return (shares_headline or is_whole_title) and not both_have_own_figures


class _Page(NamedTuple):
    article: list[str]  # its words
    credits: str
    remarks: list[str]  # the words of any other lines that it alone has around the article


def same_article(one: str, other: str, title: str) -> bool:
    our_lines, their_lines = (without_counters(visible_lines(text)) for text in (one, other))
    ours, theirs = _split(our_lines, their_lines, title), _split(their_lines, our_lines, title)
    if ours.article != theirs.article or len(ours.article) < _SHORTEST_ARTICLE:
        return False
    our_codes, their_codes = _CODE.findall(ours.credits), _CODE.findall(theirs.credits)
    if our_codes and their_codes and our_codes != their_codes:
        return False
    # Where each page has words of its own, such as a guest's name, they may be its point.
    if ours.remarks and theirs.remarks:
        return False
    remarks = ours.remarks or theirs.remarks
    return len(remarks) <= _LONGEST_REMARK and not any(word[-1].isdigit() for word in remarks)


def _split(lines: list[str], other_lines: list[str], title: str) -> _Page:
    """The article runs from the first line that both pages have to the last."""
    others = {tuple(words(line)) for line in other_lines}
    lines = [line for line in lines if words(line) and not _is_headline(line, title)]
    shared = [
        number
        for number, line in enumerate(lines)
        if tuple(words(line)) in others and not _is_credit(line)
    ]
    start, stop = (shared[0], shared[-1] + 1) if shared else (0, 0)
    around = lines[:start] + lines[stop:]
    # Under a shared heading or standfirst, a site may still put a byline.
    body = [line for n, line in enumerate(lines[start:stop]) if n > 2 or not _is_byline(line)]
    return _Page(
        article=words("\n".join(body)),
        credits="\n".join(filter(_is_credit, around)),
        remarks=words("\n".join(line for line in around if not _is_credit(line))),
    )


def _is_headline(line: str, title: str) -> bool:
    return len(line) < len(title) + 80 and same_title(line, title)


def _is_credit(line: str) -> bool:
    return line.count(" ") < _LONGEST_CREDIT and bool(_CREDIT.search(line))


def _is_byline(line: str) -> bool:
    return (
        line.count(" ") < _LONGEST_REMARK and bool(_CREDIT.match(line)) and not _CODE.search(line)
    )
