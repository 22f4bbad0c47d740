"""Tells a link, or a file of links, from text that merely mentions one.

The scan of the inbox runs this unconfined, so all of it must take linear time.
"""

import itertools
import re
from dataclasses import dataclass, field
from typing import BinaryIO

from retenu.spool.links import exports, remarks, shortcuts
from retenu.spool.links.decoding import decode
from retenu.spool.links.link import Link
from retenu.spool.links.list_line import Line, link_with_remarks, read_line
from retenu.spool.links.recognise_url import WEB, as_url, not_a_web_link
from retenu.system.errors import Code, Failure
from retenu.text.tags import split_tags

__all__ = ["MAX_LIST_BYTES", "Link", "Links", "as_url", "links_in", "not_a_web_link", "read_links"]

MAX_LIST_BYTES = 1 << 20

_HTML_OR_PDF = re.compile(rb"\W{0,999}(?:<!doctype html|<html[\s>]|%PDF-)", re.I)
# Invisible characters left by a terminal, a word processor or the joining of two files.
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\0\x1a\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_MOST_LINES_BETWEEN_LINKS = 2  # a remark below one link, and a title above the next


@dataclass(frozen=True)
class Links:
    links: list[Link] = field(default_factory=list)
    # Nothing but links, titles and comments. Version 1 took any other list for a text.
    is_strict: bool = True


def read_enough(file: BinaryIO) -> bytes:
    """As much of a file as `read_links` needs: a byte more than the limit for its kind."""
    start = file.read(MAX_LIST_BYTES + 1)
    if len(start) > MAX_LIST_BYTES and exports.is_export(start):
        return start + file.read(exports.MAX_EXPORT_BYTES - MAX_LIST_BYTES)
    return start


def read_links(data: bytes) -> Links:
    """The links of a shortcut, a list or an export, with their words; none for anything else.

    Give it at least what `read_enough` returns: a list that is too long is then refused.
    """
    if exports.is_export(data):
        return Links(exports.read_export(data))
    if _HTML_OR_PDF.match(data):
        return Links()
    if shortcuts.is_plist(data):
        target = shortcuts.webloc_target(data)
        return Links([] if target is None else [Link(target)])
    if len(data) > MAX_LIST_BYTES:
        if _begins_as_a_list(data[:MAX_LIST_BYTES]):
            raise Failure(
                Code.TOO_LARGE, f"it is a list of links of over {MAX_LIST_BYTES >> 20} MB"
            )
        return Links()
    lines = _lines(data)
    target = shortcuts.ini_target(lines)
    return _read_list(lines) if target is None else Links([Link(target)])


def links_in(data: bytes) -> list[str]:
    """The links alone, as typed."""
    return [link.typed for link in read_links(data).links]


def _begins_as_a_list(start: bytes) -> bool:
    # The cut may fall inside a character, a link or a title, so the last word or line is left out.
    whole, _, last = start.rpartition(b"\n" if b"\n" in start else b"\r")
    if len(last) > len(whole):  # all on one line
        whole = start.rpartition(b" ")[0]
    paragraphs = _paragraphs([line.rstrip("\ufffd") for line in _lines(whole)])
    return sum(len(line.links) for paragraph in paragraphs for line in paragraph) > 1


def _lines(data: bytes) -> list[str]:
    return _INVISIBLE.sub("", decode(data)).splitlines()


def _read_list(texts: list[str]) -> Links:
    paragraphs = _paragraphs(texts)
    lines = list(itertools.chain.from_iterable(paragraphs))
    is_strict = _is_strict(lines)
    if not (is_strict and any(line.links for line in lines)):
        is_strict = False
        paragraphs = [list(map(_with_link_among_words, paragraph)) for paragraph in paragraphs]
    if sum(len(line.links) for line in lines) > 1:  # the archived list keeps commented-out links
        paragraphs = [[x for x in each if not _is_commented_out(x)] for each in paragraphs]
    words_by_link = _assign_words_to_links(paragraphs, is_strict)
    return Links([_link(typed, words) for typed, words in words_by_link.items()], is_strict)


def _paragraphs(texts: list[str]) -> list[list[Line]]:
    """The lines, grouped as blank lines group them. An empty list if the text is prose."""
    paragraphs: list[list[Line]] = [[]]
    lines_since_link = 0
    for text in map(str.strip, texts):
        if not text:
            if paragraphs[-1]:
                paragraphs.append([])
            continue
        line = read_line(text)
        if line is None:
            return []
        if line.links or _with_link_among_words(line).links:
            lines_since_link = 0
        elif not line.is_comment:
            lines_since_link += 1
        if lines_since_link > _MOST_LINES_BETWEEN_LINKS:
            return []
        paragraphs[-1].append(line)
    return list(filter(None, paragraphs))


def _is_strict(lines: list[Line]) -> bool:
    """Whether each line without a link is a comment, or the title of the link below it."""
    title_above = False
    for line in lines:
        if not line.is_strict:
            return False
        if not line.is_comment:
            if title_above and not line.links:
                return False
            title_above = not line.links
    return not title_above


def _with_link_among_words(line: Line) -> Line:
    """Finds the link in `www.example.org read this` or `#bees LINK`, but not in a comment."""
    if line.links or (line.is_comment and not remarks.are_hashtags(line.words[0].split()[0])):
        return line
    return link_with_remarks(line.words[0]) or line


def _is_commented_out(line: Line) -> bool:
    return line.is_comment and bool(WEB.search(line.words[0]))


def _assign_words_to_links(paragraphs: list[list[Line]], is_strict: bool) -> dict[str, list[str]]:
    """Gives each line of words to a link. Empty if there are too many for remarks."""
    words_by_link: dict[str, list[str]] = {}
    previous: str | None = None  # the last link so far
    above: list[Line] = []  # lines that wait for the next link
    for paragraph in filter(None, paragraphs):
        remarks_follow_links = bool(paragraph[0].links) and not paragraph[-1].links
        last_link_at = max((at for at, line in enumerate(paragraph) if line.links), default=-1)
        just_below_link = False
        for at, line in enumerate(paragraph):
            if line.links:
                if not (is_strict or _are_remarks_above_link(above)):
                    return {}
                for previous in line.links:
                    words_by_link.setdefault(previous, [])
                words_by_link[line.links[0]] += [each.words[0] for each in above] + line.words
                above, just_below_link = [], True
            elif (
                previous
                and just_below_link
                and (
                    remarks_follow_links
                    or at > last_link_at
                    or remarks.are_hashtags(line.words[0])
                    or _both_are_words(line, paragraph[at + 1])
                )
            ):
                words_by_link[previous] += line.words
                just_below_link = line.is_comment or remarks_follow_links or at > last_link_at
            else:
                above.append(line)
    if previous:
        words_by_link[previous] += [each.words[0] for each in above]
    return words_by_link


def _both_are_words(*lines: Line) -> bool:
    return not any(line.links or line.is_comment for line in lines)


def _are_remarks_above_link(lines: list[Line]) -> bool:
    texts = [line.words[0] for line in lines if not line.is_comment]
    return len(texts) <= 1 and all(map(remarks.is_remark_before, texts))


def _link(typed: str, beside: list[str]) -> Link:
    if not any(beside):
        return Link(typed)
    parts = [remarks.split_hashtags(text) for text in dict.fromkeys(beside) if text]
    tags = split_tags(tag for _, hashtags in parts for tag in hashtags)
    return Link(typed, remarks.join_reasons(words for words, _ in parts), tags)
