"""Reads plain text and Markdown."""

import re
from collections.abc import Iterator

from retenu.reader.sources import front_matter
from retenu.reader.sources.charset import decode
from retenu.reader.sources.claimed_address import web_address
from retenu.reader.sources.clean_text import field
from retenu.reader.sources.dates import find_date
from retenu.reader.sources.front_matter import FrontMatter, split_front_matter
from retenu.reader.sources.input import Raw
from retenu.reader.sources.one_line_markdown import restore_breaks
from retenu.reader.sources.unbroken_text import with_paragraphs
from retenu.spool.card import MAX_TAG_LENGTH, MAX_TAGS, Document
from retenu.system.errors import Code, Failure
from retenu.text.markdown import headings, plain

_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w-]+)", re.I)
_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")
_UNDERLINE = re.compile(r" {0,3}(={2,}|-{3,})[ \t]*")
_NOT_A_TITLE = re.compile(r"\s*(?:[-+*] |[>|#<]|`{3}|~{3}|!\[|https?://)| {4}|\t")
_TAG_GAP = re.compile(r"[,;]|(?:^| )#")
_MAX_TITLE_LENGTH = 200
_MAX_FIELD_LENGTH = 500


def read_text(raw: Raw) -> Document:
    charset = _CHARSET.search(raw.content_type or "")
    whole = decode(raw.read(), charset[1] if charset else None).strip("\n").rstrip()
    if not any(c.isprintable() and not c.isspace() for c in whole):
        raise Failure(Code.EMPTY, "the file has no text in it")
    fields, body = split_front_matter(whole)
    # A file that is all front matter has nothing else to keep.
    text = with_paragraphs(_hash_headings(restore_breaks(body or whole)))
    lang = _language(fields.first(front_matter.LANGUAGE))
    days = (find_date(value, lang) for value in fields.values(front_matter.PUBLISHED))
    addresses = map(web_address, fields.values(front_matter.SOURCE))
    saved_from, tags = next(filter(None, addresses), None), _tags(fields)
    unused = fields.other_names()
    if not saved_from:  # a source may be a book's title, for example
        unused += [name for name in front_matter.SOURCE if fields.values((name,))]
    return Document(
        kind="document",
        text=text,
        title=fields.first(front_matter.TITLE)[:_MAX_FIELD_LENGTH] or _title(text),
        author=field(fields.first(front_matter.AUTHOR)) or None,
        published=next(filter(None, days), None),
        lang=lang,
        saved_from=saved_from,
        tags=tuple(tags[:MAX_TAGS]),
        unread=tuple(_unread(text, unused if body else [], tags[MAX_TAGS:])),
    )


def _tags(fields: FrontMatter) -> list[str]:
    """Tags come as a list, or in one string with commas or hash signs between them."""
    parts = (part for value in fields.values(front_matter.TAGS) for part in _TAG_GAP.split(value))
    return list(dict.fromkeys(part.strip()[:MAX_TAG_LENGTH] for part in parts if part.strip()))


def _unread(text: str, unused_fields: list[str], extra_tags: list[str]) -> Iterator[str]:
    if unused_fields:
        yield field(f"these fields of the front matter: {', '.join(unused_fields)}")
    if extra_tags:
        yield f"the tags after the first {MAX_TAGS}"
    if damaged := text.count("\ufffd"):
        yield f"characters that could not be decoded, shown as \ufffd: {damaged:,}"


def _language(value: str) -> str | None:
    match = re.fullmatch(r"([a-z]{2})(?:[-_]\w+)*", value.lower())
    return match[1] if match else None


def _hash_headings(text: str) -> str:
    """Rewrite underlined headings with `#`, the only form that later steps recognise."""
    lines: list[str] = []
    fence = ""
    for line in text.split("\n"):
        if mark := _FENCE.match(line):
            if not fence:
                fence = mark[1]
            elif mark[1].startswith(fence):
                fence = ""
        underline = None if fence else _UNDERLINE.fullmatch(line)
        if underline and _ends_in_lone_line(lines):
            lines[-1] = ("# " if "=" in line else "## ") + lines[-1].strip()
        else:
            lines.append(line)
    return "\n".join(lines)


def _ends_in_lone_line(lines: list[str]) -> bool:
    """Only a single line can be underlined. Unlike CommonMark, we leave a paragraph as it is."""
    if not lines or not _could_be_title(lines[-1]):
        return False
    return len(lines) == 1 or not lines[-2].strip() or lines[-2].startswith("#")


def _could_be_title(line: str) -> bool:
    short = len(line) <= _MAX_TITLE_LENGTH
    return short and any(map(str.isalnum, line)) and not _NOT_A_TITLE.match(line)


def _title(text: str) -> str:
    first, _, rest = text.lstrip().partition("\n")
    found = headings(text)
    if found and found[0].level == 1 and found[0].offset < 1_000:
        return found[0].title[:_MAX_FIELD_LENGTH]
    line = plain(first) if _could_be_title(first) else ""
    stands_alone = rest and not rest.partition("\n")[0].strip()
    if line and stands_alone and not line.endswith((".", ",", ":", ";", "。")):
        return line
    return found[0].title[:_MAX_FIELD_LENGTH] if found else ""
