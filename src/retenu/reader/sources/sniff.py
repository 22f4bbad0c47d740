"""Tell what a file is from its first bytes. Its name and its content type only break ties."""

import re
from functools import cached_property
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from retenu.reader.sources.charset import decode, is_text
from retenu.reader.sources.raw import Raw

_HEAD = 16_384
_PROLOGUE = re.compile(r"(?:\s++|<\?xml[^>]*+>|<!--.*?-->)*+", re.S)
_PAGE_START = re.compile(r"<(?:!doctype\s+html|html|head|body)\b", re.I)
_TAG = re.compile(r"</(?:p|div|a|h\d|li|td|span|title|script)>|<(?:p|br|div|meta|html)\b", re.I)
_HEADERS = re.compile(r"(?:From .*+\n)?(?:[!-9;-~]++:.*+\n(?:[ \t].*+\n)*+)++")
_TRANSPORT = {"received", "message-id", "mime-version", "return-path", "content-type"}
_CUE = re.compile(r"(?:\d++[ \t]*+\n\s*+)?\d++:\d\d?:\d\d?(?:[,.:]\d++)?[ \t]*+-->")
_IMAGE = re.compile(
    rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0\0\0\0"
    rb"|\0\0\0\x0cjP  |....ftyp(?:hei[cx]|mif1|avif)",
    re.S,
)
_SOUND = re.compile(
    rb"ID3[\x02-\x04]|fLaC|OggS|(?:RIFF|RF64)....(?:WAVE|AVI )|FORM....AIF[FC]|\x1aE\xdf\xa3|caff\0"
    rb"|....(?:ftyp|styp|moov|mdat|wide)|FLV\x01|0&\xb2u\x8ef\xcf\x11|\0\0\x01\xba|\.snd|wvpk|\x0b\x77"
    rb"|(?:G.{187}){4}|(?:....G.{187}){4}|\0{0,4096}\xff[\xe2-\xe7\xf0-\xfd]",
    re.S,
)


class Sample:
    def __init__(self, raw: Raw) -> None:
        self.raw = raw
        self.head = raw.read(_HEAD)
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


def file_name(raw: Raw) -> str:
    return raw.name or unquote(urlsplit(raw.url or "").path.rstrip("/").rpartition("/")[2])


def is_pdf(sample: Sample) -> bool:
    # Readers allow a kilobyte before the signature, but a text may just mention it.
    start = sample.head.find(b"%PDF-", 0, 1024)
    if start < 0 or sample.head.startswith(b"PK\3\4"):
        return False
    is_first = not sample.head[:start].strip(b"\xef\xbb\xbf\0 \t\r\n")
    return is_first or sample.suffix == ".pdf" or not sample.text


def is_image(sample: Sample) -> bool:
    return bool(_IMAGE.match(sample.head))


def is_sound(sample: Sample) -> bool:
    """Whether it is an audio or a video file."""
    if sample.head.startswith((b"#!AMR\n", b"#!AMR-WB\n")):
        return True
    return bool(_SOUND.match(sample.head)) and not sample.text


def is_rtf(sample: Sample) -> bool:
    return sample.head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{\\rtf")


def is_vtt(sample: Sample) -> bool:
    return bool(re.match(r"WEBVTT(?:\s|$)", sample.text))


def is_srt(sample: Sample) -> bool:
    named = sample.suffix in (".srt", ".vtt")
    return bool(_CUE.match(sample.text) or (named and "-->" in sample.text))


def is_mhtml(sample: Sample) -> bool:
    headers = sample.headers
    is_sent = "to" in headers or "received" in headers or "@" in headers.get("from", "")
    return "multipart/related" in headers.get("content-type", "") and not is_sent


def is_mail(sample: Sample) -> bool:
    names = sample.headers.keys()
    if sample.suffix == ".eml" or sample.media_type == "message/rfc822":
        return bool(names & {"from", "to", "subject", *_TRANSPORT})
    # A memo may open with From, To and Subject; only a real message has these too.
    return len(names & _TRANSPORT) + ("from" in names) >= 2


def is_html(sample: Sample) -> bool:
    if _PAGE_START.match(sample.markup):
        return True
    if "html" in sample.media_type or sample.suffix in (".html", ".htm", ".xhtml"):
        return sample.text.startswith("<") or bool(_TAG.search(sample.head.decode("latin-1")))
    # Markdown may open with a tag.
    if sample.suffix in (".md", ".markdown") or is_xml(sample):
        return False
    return sample.markup.startswith("<") and len(_TAG.findall(sample.text)) > sample.text.count(
        "\n\n"
    )


def is_xml(sample: Sample) -> bool:
    return sample.text.startswith(("<?xml", "<svg", "<rss", "<feed"))
