"""Reads plain text and Markdown."""

import re
from datetime import date

import yaml

from retenu.reader.language import detect
from retenu.reader.sources.charset import decode
from retenu.reader.sources.input import Raw
from retenu.reader.sources.one_line_markdown import restore_breaks
from retenu.spool.card import Document
from retenu.system.errors import Code, Failure
from retenu.text.markdown import headings, plain

_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w-]+)", re.I)
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.{1,20000}?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")
_UNDERLINE = re.compile(r" {0,3}(={2,}|-{3,})[ \t]*")
_NOT_A_TITLE = re.compile(r"\s*(?:[-+*] |[>|#<]|`{3}|~{3}|!\[|https?://)| {4}|\t")
_MAX_TITLE_LENGTH = 200
_MAX_FIELD_LENGTH = 500


def read_text(raw: Raw) -> Document:
    charset = _CHARSET.search(raw.content_type or "")
    whole = decode(raw.read(), charset[1] if charset else None).strip("\n").rstrip()
    if not any(c.isprintable() and not c.isspace() for c in whole):
        raise Failure(Code.EMPTY, "the file has no text in it")
    fields, body = _split_front_matter(whole)
    # A file that is all front matter has nothing else to keep.
    text = _hash_headings(restore_breaks(body or whole))
    return Document(
        kind="document",
        text=text,
        title=_field(fields, "title", "titre") or _title(text),
        author=_field(fields, "author", "authors", "auteur") or None,
        published=_date(_field(fields, "published", "date")),
        lang=_language(_field(fields, "lang", "language", "langue")) or detect(text),
    )


def _split_front_matter(text: str) -> tuple[dict[str, object], str]:
    match = _FRONT_MATTER.match(text)
    if not match:
        return {}, text
    try:
        # This loader builds only strings, lists and maps: `lang: no` stays Norwegian.
        fields = yaml.load(match[1], yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        return {}, text
    if not isinstance(fields, dict):
        return {}, text
    return {key.lower(): value for key, value in fields.items()}, text[match.end() :].lstrip("\n")


def _field(fields: dict[str, object], *names: str) -> str:
    for name in names:
        value = fields.get(name)
        items = value[:20] if isinstance(value, list) else [value]
        items = [item.get("name") if isinstance(item, dict) else item for item in items]
        joined = ", ".join(item for item in items if isinstance(item, str))
        # YAML's escapes can spell the control characters that decoding took out.
        if line := " ".join(decode(joined.encode(errors="ignore")).split()):
            return line[:_MAX_FIELD_LENGTH]
    return ""


def _date(value: str) -> date | None:
    try:
        return date.fromisoformat(value[:10].replace("/", "-"))
    except ValueError:
        return None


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
