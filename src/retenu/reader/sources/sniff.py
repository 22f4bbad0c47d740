"""Tell what a file is from its first bytes. Its name and its content type only break ties."""

import re
from collections.abc import Callable
from functools import cached_property
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from retenu.reader.language import detect
from retenu.reader.sources.charset import decode, is_text
from retenu.reader.sources.input import Raw
from retenu.reader.sources.office.zip_package import Package

_HEAD_BYTES = 16_384
_PROLOGUE = re.compile(r"(?:\s++|<\?xml[^>]*+>|<!--.*?-->)*+", re.S)
_PAGE_START = re.compile(r"<(?:!doctype\s+html|html|head|body)\b", re.I)
_TAG = re.compile(r"</(?:p|div|a|h\d|li|td|span|title|script)>|<(?:p|br|div|meta|html)\b", re.I)
_HEADERS = re.compile(r"(?:From .*+\n)?(?:[!-9;-~]++:.*+\n(?:[ \t].*+\n)*+)++")
_TRANSPORT_HEADERS = {"received", "message-id", "mime-version", "return-path", "content-type"}
_CUE = re.compile(r"(?:\d++[ \t]*+\n\s*+)?\d++:\d\d?:\d\d?(?:[,.:]\d++)?[ \t]*+-->")
_VTT_HEADER = re.compile(r"WEBVTT(?:\s|$)")
_MIN_PROSE_LENGTH = 200

IMAGES = {
    ".png": rb"\x89PNG\r\n",
    ".jpg": rb"\xff\xd8\xff",
    ".gif": rb"GIF8[79]a",
    ".tiff": rb"II\*\0|MM\0\*",
    ".webp": rb"RIFF....WEBP",
    ".bmp": rb"BM....\0\0\0\0",
    ".jp2": rb"\0\0\0\x0cjP  ",
    ".heic": rb"....ftyp(?:hei[cx]|mif1)",
    ".avif": rb"....ftypavif",
}
RECORDINGS = {
    ".m4a": rb"....ftypM4[AB]",
    ".mp4": rb"....(?:ftyp|styp|moov|mdat|wide)",
    ".webm": rb"\x1aE\xdf\xa3.{0,60}webm",
    ".mkv": rb"\x1aE\xdf\xa3",
    ".flac": rb"fLaC",
    ".ogg": rb"OggS",
    ".wav": rb"(?:RIFF|RF64)....WAVE",
    ".avi": rb"RIFF....AVI ",
    ".aiff": rb"FORM....AIF[FC]",
    ".caf": rb"caff\0",
    ".amr": rb"#!AMR",
    ".flv": rb"FLV\x01",
    ".wma": rb"0&\xb2u\x8ef\xcf\x11",
    ".mpg": rb"\0\0\x01\xba",
    ".ts": rb"(?:G.{187}){4}|(?:....G.{187}){4}",
    ".aac": rb"\xff[\xf0\xf1\xf8\xf9]",
    ".mp3": rb"ID3[\x02-\x04]|\0*+\xff[\xe2\xe3\xf2-\xf5\xfa-\xfd][\x10-\xef]",
}
# Suffixes of supported formats that are never plain text. ".ts" is also TypeScript.
BINARY_SUFFIXES = {
    *(".pdf", ".docx", ".pptx", ".xlsx", ".odt", ".odp", ".ods", ".epub", ".jpeg", ".mov", ".opus"),
    *IMAGES,
    *RECORDINGS,
} - {".ts"}


class Sample:
    def __init__(self, raw: Raw) -> None:
        self.raw = raw
        self.head = raw.read(_HEAD_BYTES)
        self.suffix = PurePosixPath(file_name(raw)).suffix.lower()
        self.media_type = (raw.content_type or "").partition(";")[0].strip().lower()

    @cached_property
    def text(self) -> str:
        """The first lines, or nothing if the file is binary."""
        return decode(self.head).lstrip() if is_text(self.head) else ""

    @cached_property
    def markup(self) -> str:
        """The text after any XML declaration and comments."""
        return _PROLOGUE.sub("", self.text, count=1)

    @cached_property
    def headers(self) -> dict[str, str]:
        block = _HEADERS.match(self.text)
        lines = re.sub(r"\n[ \t]", " ", block[0].lower()).splitlines() if block else []
        return {name: value for name, _, value in (line.partition(":") for line in lines)}

    @cached_property
    def parts(self) -> list[str]:
        """The names in a zip archive."""
        return Package(self.raw).names if self.head.startswith(b"PK\3\4") else []


Test = Callable[[Sample], bool]


def file_name(raw: Raw) -> str:
    return raw.name or unquote(urlsplit(raw.url or "").path.rstrip("/").rpartition("/")[2])


def is_pdf(sample: Sample) -> bool:
    # PDF viewers allow a kilobyte before the signature, but a text file may just mention it.
    start = sample.head.find(b"%PDF-", 0, 1024)
    if start < 0 or sample.head.startswith(b"PK\3\4"):
        return False
    is_first = not sample.head[:start].strip(b"\xef\xbb\xbf\0 \t\r\n")
    return is_first or sample.suffix == ".pdf" or not sample.text


def starts_with(signature: bytes) -> Test:
    return lambda sample: not sample.text and bool(re.match(signature, sample.head, re.S))


def has_part(pattern: str) -> Test:
    return lambda sample: any(re.fullmatch(pattern, name, re.I) for name in sample.parts)


def is_opendocument(flavour: str) -> Test:
    def test(sample: Sample) -> bool:
        if "mimetype" not in sample.parts:
            return flavour == "text" and "content.xml" in sample.parts
        return f"opendocument.{flavour}".encode() in Package(sample.raw).read("mimetype")

    return test


def is_rtf(sample: Sample) -> bool:
    return sample.head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{\\rtf")


def is_vtt(sample: Sample) -> bool:
    return bool(_VTT_HEADER.match(sample.text))


def is_srt(sample: Sample) -> bool:
    has_suffix = sample.suffix in (".srt", ".vtt")
    return bool(_CUE.match(sample.text) or (has_suffix and "-->" in sample.text))


def is_mhtml(sample: Sample) -> bool:
    headers = sample.headers
    is_sent = "to" in headers or "received" in headers or "@" in headers.get("from", "")
    return "multipart/related" in headers.get("content-type", "") and not is_sent


def is_mail(sample: Sample) -> bool:
    names = sample.headers.keys()
    if sample.suffix == ".eml" or sample.media_type == "message/rfc822":
        return bool(names & {"from", "to", "subject", *_TRANSPORT_HEADERS})
    # A memo may open with From, To and Subject; only a real message has these too.
    return len(names & _TRANSPORT_HEADERS) + ("from" in names) >= 2


def is_html(sample: Sample) -> bool:
    if _PAGE_START.match(sample.markup):
        return True
    if "html" in sample.media_type or sample.suffix in (".html", ".htm", ".xhtml"):
        return sample.text.startswith("<") or bool(_TAG.search(sample.head.decode("latin-1")))
    # Markdown may open with a tag.
    if sample.suffix in (".md", ".markdown") or is_xml(sample):
        return False
    is_mostly_tags = len(_TAG.findall(sample.text)) > sample.text.count("\n\n")
    return sample.markup.startswith("<") and is_mostly_tags


def is_xml(sample: Sample) -> bool:
    return sample.text.startswith(("<?xml", "<svg", "<rss", "<feed"))


def is_plain(sample: Sample) -> bool:
    if sample.suffix in BINARY_SUFFIXES:
        # Read prose that has the wrong suffix, but not the short error left by a failed download.
        return len(sample.text) >= _MIN_PROSE_LENGTH and detect(sample.text) is not None
    return is_text(sample.head) and not is_xml(sample) and not sample.text.startswith("%!PS")
