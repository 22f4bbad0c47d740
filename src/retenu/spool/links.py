"""Tells a link, or a file of links, from text that merely mentions one."""

import itertools
import re
from urllib.parse import urlsplit

from retenu.system.errors import Failure

MAX_LIST_BYTES = 1 << 20

_PLAINLY_A_DOCUMENT = re.compile(rb"\W{0,999}(?:<!doctype html|<html[\s>]|%PDF-)", re.I)
_WEB = re.compile(r"https?://\S+", re.I)
_NO_SCHEME = re.compile(r"(?P<host>(?:[\w-]+\.)+\w+|localhost)(?P<port>:\d+)?(?P<path>[/?#]\S*)?")
_LOCAL = re.compile(r"localhost|(\d+\.){3}\d+")
# With no scheme, no www and no path, only these tell `site.org` from `notes.txt`.
_ENDINGS = ("com", "org", "net", "edu", "gov", "io", "dev", "info", "eu", "fr", "be", "ch", "ca")
_BULLET = re.compile(r"(?:[-*+•]|\d+[.)])\s+(?:\[.\]\s+)?")
_MARKDOWN_LINK = re.compile(r"\[[^\n]{0,300}\]\((\S+)\)|<(\S+)>|\"(\S+)\"[,;]?")
_SHORTCUT = re.compile(r"\[(InternetShortcut|Desktop Entry)\]", re.I)
_TARGET = re.compile(r"URL(?:\[[^\]]*\])?\s*=\s*(\S+(?:\s+[^\s#;]\S*)*)", re.I)
_INI_LINE = re.compile(r"[#;].*|\[.*\]|[^\s=]+\s*=.*")
_TITLE_AFTER = re.compile(r"(https?://\S+)(?: *\t|\s+[|#–—-]\s).{0,300}", re.I)
# What a terminal, a word processor or the joining of two files leaves, and nobody sees.
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\0\x1a\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_PROSE = re.compile(
    r"""\w{3}[.!?]\s+\w.*\w{3}[.!?,] | \w{4}\.\s+\w | [.,]$
      | \b(?:at|on|in|to|from|via|is|see|here|visit|read|and|or|under|of|with
           |about|for|by|like|than|the|into|was|are|try|use|check
           |à|sur|dans|de|est|voir|ici|lire|et|ou|chez|depuis|pour|par|vers|comme|avec|sous)\s*:?$""",
    re.X | re.I,
)


def as_url(text: str) -> str | None:
    """The address to fetch, if `text` is a web link, with or without its scheme."""
    if not _WEB.fullmatch(text):
        bare = _NO_SCHEME.fullmatch(text)
        if not bare:
            return None
        host, ending = bare["host"], bare["host"].rpartition(".")[2].lower()
        if _LOCAL.fullmatch(host) and (bare["port"] or bare["path"]):
            text = f"http://{text}"
        elif ending.isalpha() and (bare["path"] or host[:4] == "www." or ending in _ENDINGS):
            text = f"https://{text}"
        else:
            return None
    try:
        parts = urlsplit(text)
        return text if parts.hostname and parts.port != 0 and text.isprintable() else None
    except ValueError:
        return None


def links_in(data: bytes) -> list[str]:
    """The links, as typed, if `data` is a shortcut or a list of links; otherwise none.

    One that `as_url` refuses is among them, so that it is reported and not just left out.
    """
    if len(data) > MAX_LIST_BYTES or _PLAINLY_A_DOCUMENT.match(data):
        return []
    if data.startswith(b"bplist") or b"<plist" in data[:300]:
        found = _webloc(data)
    else:
        text = _INVISIBLE.sub("", _decode(data))
        lines = list(filter(None, map(str.strip, text.splitlines())))
        found = _shortcut(lines) or _listed(lines)
    return list(dict.fromkeys(found))


def not_a_web_link() -> Failure:
    return Failure("unsupported", "it is not a valid http or https link")


def _decode(data: bytes) -> str:
    if data[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return data.decode("utf-16", "replace")
    if data[1:2] == b"\0" or data[:1] == b"\0":
        return data.decode("utf-16-le" if data[0] else "utf-16-be", "replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def _webloc(data: bytes) -> list[str]:
    import plistlib

    try:
        return [str(plistlib.loads(data)["URL"]).strip().replace(" ", "%20")]
    except Exception:  # plistlib raises many kinds; any of them means "not a shortcut"
        return []


def _shortcut(lines: list[str]) -> list[str]:
    """Other sections may come first, such as the frames of the page."""
    settings = list(itertools.takewhile(_INI_LINE.fullmatch, lines))
    section = itertools.dropwhile(lambda line: not _SHORTCUT.fullmatch(line), settings)
    targets = filter(None, map(_TARGET.match, section))
    return [target[1].strip("\"'").replace(" ", "%20") for target in targets][:1]


def _listed(lines: list[str]) -> list[str]:
    """Each line is a link, with or without a title, a title above its link, or a `#` comment."""
    links = []
    title_above = False
    for line in lines:
        if bullet := _BULLET.match(line):
            line = line[bullet.end() :]
        if wrapped := _MARKDOWN_LINK.fullmatch(line):
            line = wrapped[1] or wrapped[2] or wrapped[3]
        *words, last = line.split()
        if line.startswith("#") and len(line) <= 200:
            continue
        if as_url(last) and not words:
            links.append(last)
        elif all(map(_WEB.fullmatch, (*words, last))):
            links += [*words, last]
        elif (titled := _TITLE_AFTER.fullmatch(line)) and len(_WEB.findall(line)) == 1:
            links.append(titled[1])
        elif _WEB.fullmatch(last) and last[-1] not in ".,!" and _is_title(" ".join(words)):
            links.append(last)
        elif _is_title(line) and not title_above:
            title_above = True
            continue
        else:
            return []
        title_above = False
    return [] if title_above else links


def _is_title(text: str) -> bool:
    return len(text) <= 160 and not _WEB.search(text) and not _PROSE.search(text)
