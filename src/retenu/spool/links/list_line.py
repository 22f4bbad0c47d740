"""Reads one line of a list: its links and the words beside them."""

import itertools
import re
from dataclasses import dataclass

from retenu.spool.links import remarks
from retenu.spool.links.recognise_url import ENDINGS, WEB, as_url

_LONGEST_COMMENT = 200
_LONGEST_LABEL = 300
_BULLET = re.compile(r"(?:[-*+•]|\d+[.)])\s+(?:\[.\]\s+)?")
_QUOTED = re.compile(r"<(\S+)>|\"(\S+)\"[,;]?")
_ENCLOSED_LINK = re.compile(
    r"\((https?://\S+)\)|\[(https?://\S+)\]|[\"“«](https?://\S+)[\"”»]", re.I
)
_MARKDOWN_LINK = re.compile(r"\[([^\[\]]{0,300})\]\((https?://\S+)\)(?=[,:]?\s)", re.I)
_TITLE_AFTER = re.compile(r"(https?://\S+)(?: *\t|\s+[|#–—-]\s)(.{0,300})", re.I)
_SITE = re.compile(rf"www\.[a-z0-9]|[a-z0-9.-]+\.(?:{'|'.join(ENDINGS)})/")
_FILE_ENDING = re.compile(r"\.(?:pdf|html?|docx?|odt|pptx?|xlsx?|epub|txt|md|mp[34])$", re.I)


@dataclass(slots=True)
class Line:
    links: list[str]
    words: list[str]
    is_comment: bool = False
    is_strict: bool = True  # no more than links and a title: see `Links.is_strict`


def read_line(text: str) -> Line | None:
    """`text` is stripped and not empty. None if it is prose."""
    if WEB.fullmatch(text):
        return Line([text], [])
    if bullet := _BULLET.match(text):
        text = text[bullet.end() :]
    label, text = _unwrapped(text)
    if text.startswith("#") and len(text) <= _LONGEST_COMMENT:
        return Line([], [text], is_comment=True)
    *words, last = text.split()
    if not words and as_url(last):
        return Line([last], [label])
    if all(map(WEB.fullmatch, (*words, last))):
        return Line([*words, last], [label])
    if (titled := _TITLE_AFTER.fullmatch(text)) and len(WEB.findall(text)) == 1:
        return Line([titled[1]], [titled[2]])
    title = " ".join(words)
    if WEB.fullmatch(last) and last[-1] not in ".,!" and remarks.is_title(title):
        return Line([last], [title])
    if remarks.is_title(text):
        return Line([], [text])
    if remarks.is_remark(text):
        return Line([], [text], is_strict=False)
    return link_with_remarks(text)


def link_with_remarks(text: str) -> Line | None:
    """One link with short remarks before it, after it or both."""
    label = ""
    if markdown := _MARKDOWN_LINK.match(text):
        label, text = markdown[1], markdown[2] + text[markdown.end() :]
    words = _without_brackets(text.split())
    positions = [position for position, word in enumerate(words) if _is_unambiguous_link(word)]
    if len(positions) != 1:
        return None
    link = words[positions[0]]
    before, after = " ".join(words[: positions[0]]), " ".join(words[positions[0] + 1 :])
    if link[-1] in ".,!;:":
        if before and not (after and link[-1] == ","):  # the link ends a sentence
            return None
        link = link[:-1]
    if not remarks.are_remarks_around(before, after):
        return None
    if not before and _is_rest_of_path(link, after):
        return Line(["%20".join(words)], [label], is_strict=False)
    link = link[1:].removesuffix(">") if link.startswith("<") else link
    return Line([link], [label, before, after], is_strict=False)


def _without_brackets(words: list[str]) -> list[str]:
    """Frees the link in `Great read (LINK)`. One that a sentence goes on after is a citation."""
    freed: list[str] = []
    for word, following in itertools.zip_longest(words, words[1:], fillvalue=""):
        enclosed = _ENCLOSED_LINK.fullmatch(word)
        is_citation = bool(freed) and following[:1].islower()
        freed.append(word[1:-1] if enclosed and not is_citation else word)
    return freed


def _is_unambiguous_link(word: str) -> bool:
    """Among words, `Node.js/Deno` and `example.org` are more likely names than links."""
    return bool(WEB.fullmatch(word.removeprefix("<")) or (_SITE.match(word) and as_url(word)))


def _is_rest_of_path(link: str, after: str) -> bool:
    """As in `https://example.org/Annual report.pdf`."""
    has_open_path = link.count("/") > 2 and not _FILE_ENDING.search(link)
    return has_open_path and bool(_FILE_ENDING.search(after))


def _unwrapped(text: str) -> tuple[str, str]:
    """The label and the target of `[label](target)`, `<target>` or `"target"`."""
    if quoted := _QUOTED.fullmatch(text):
        return "", quoted[1] or quoted[2]
    if text.startswith("[") and text.endswith(")"):
        middle = text.rfind("](", 0, _LONGEST_LABEL + len("[]("))
        target = text[middle + len("](") : -1]
        if middle > 0 and target.split() == [target]:
            return text[1:middle], target
    return "", text
