"""Open the zip of XML parts behind an office document or an e-book, within size limits."""

import posixpath
import re
import zipfile
from datetime import date
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from retenu.reader.sources.clean_text import field
from retenu.reader.sources.input import Raw
from retenu.system.errors import Code, Failure

Element = etree._Element

MAX_PARTS = 50_000
MAX_GROWTH = 1_000_000_000  # bytes that the whole archive would gain, unpacked
MAX_READ = 200_000_000  # bytes of the parts that one step reads


class Link(NamedTuple):
    kind: str
    part: str


class Package:
    def __init__(self, raw: Raw) -> None:
        self._zip = zipfile.ZipFile(raw.file)
        parts = self._zip.infolist()
        if len(parts) > MAX_PARTS:
            raise Failure(Code.TOO_LARGE, f"the archive has more than {MAX_PARTS:,} parts")
        if sum(part.file_size - part.compress_size for part in parts) > MAX_GROWTH:
            raise Failure(Code.TOO_LARGE, "the archive expands by more than 1 GB")
        if any(part.flag_bits & 1 for part in parts):
            raise Failure(Code.ENCRYPTED, "the archive is protected by a password")
        self._parts = {_key(part.filename): part for part in parts}
        self._bytes_left = MAX_READ
        self.names = [part.filename for part in parts]

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._parts

    def read(self, name: str) -> bytes:
        if name not in self:
            raise Failure(Code.CORRUPT, f"the archive lacks its part {field(name)}")
        part = self._parts[_key(name)]
        self._bytes_left -= part.file_size
        if self._bytes_left < 0:
            raise Failure(Code.TOO_LARGE, "the archive's text expands to more than 200 MB")
        # zipfile stops at the declared size only with these methods, and when given a size to read.
        if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Failure(Code.UNSUPPORTED, "the archive is compressed by an unusual method")
        with self._zip.open(part) as file:
            return file.read(part.file_size + 1)

    def xml(self, name: str) -> Element:
        return parse_xml(self.read(name))

    def links(self, name: str = "") -> dict[str, Link]:
        """The parts that an Office part refers to, by id; with no name, those of the package."""
        return {
            link.get("Id", ""): Link(
                link.get("Type", "").rpartition("/")[2], resolve(name, link.get("Target", ""))
            )
            for link in self._relationships(name)
            if link.get("TargetMode") != "External"
        }

    def addresses(self, name: str) -> dict[str, str]:
        """The targets of the hyperlinks of an Office part, by id."""
        return {
            link.get("Id", ""): link.get("Target", "")
            for link in self._relationships(name)
            if link.get("Type", "").endswith("/hyperlink")
        }

    def _relationships(self, name: str) -> list[Element]:
        folder, base = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{base}.rels")
        return list(self.xml(listing)) if listing in self else []

    def linked(self, name: str, kind: str) -> list[str]:
        found = self.links(name).values()
        return [link.part for link in found if link.kind == kind and link.part in self]

    def main_part(self, default: str) -> str:
        return next(iter(self.linked("", "officeDocument")), default)

    def metadata(self, name: str = "docProps/core.xml") -> "Metadata":
        """An office file's title and author. Its dates only tell when it was made and saved."""
        try:
            found = read_metadata(self.xml(name)) if name in self else Metadata()
        except etree.XMLSyntaxError:
            return Metadata()
        return found._replace(published=None)


class Metadata(NamedTuple):
    title: str = ""
    author: str | None = None
    published: date | None = None


# Placeholders that programs write when the author gave no title or name.
_PLACEHOLDER_TITLE = re.compile(
    r"(?:(?:powerpoint|word) )?(?:presentation|présentation|document|untitled|sans titre|title"
    r"|slide|diapositive|unknown(?: title)?)(?: powerpoint)? ?\d*",
    re.I,
)
_PLACEHOLDER_AUTHOR = re.compile(
    r"(?:(?:microsoft|ms|office|windows|default|guest|authori[sz]ed|registered|valued)[ -])*"
    r"(?:user|customer|account|benutzer|owner|guest|pc) ?\d*|(?:utilisateur|usuario|utente)\b.*"
    r"|admin(?:istra\w+)?|author|auteur|autor|propriétaire|unknown(?: \w+)?|anonymous|un-named"
    r"|hp|dell|lenovo|asus|acer|microsoft(?: office| corporation)?"
    r"|openpyxl|python-docx|python-pptx|apache poi|pptxgenjs|sheetjs|php(?:word|excel)|\W+",
    re.I,
)


def read_metadata(root: Element) -> Metadata:
    def values(*names: str) -> list[str]:
        found = ([field(e.text or "") for e in root.iter(f"{{*}}{name}")] for name in names)
        return next((list(filter(None, texts)) for texts in found if any(texts)), [])

    try:
        published = date.fromisoformat(values("date")[0][:10])
    except (ValueError, IndexError):
        published = None
    title, authors = "".join(values("title")[:1]), values("initial-creator", "creator")
    return without_placeholders(title, authors)._replace(published=published)


def without_placeholders(title: str, authors: list[str]) -> Metadata:
    names = (name for name in authors if not _PLACEHOLDER_AUTHOR.fullmatch(name))
    return Metadata(
        "" if _PLACEHOLDER_TITLE.fullmatch(title) else title,
        field(", ".join(names)) or None,
    )


def parse_xml(data: bytes) -> Element:
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        if "XML_PARSE_HUGE" in str(error):
            raise Failure(Code.TOO_LARGE, str(error)) from error
        raise
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():  # type: ignore[union-attr]
        raise Failure(Code.CORRUPT, "it declares XML entities, which are never expanded")
    return root


def resolve(part: str, reference: str) -> str:
    path = posixpath.join("/", posixpath.dirname(part), reference.partition("#")[0])
    return posixpath.normpath(path).lstrip("/")


def tag(element: Element) -> str:
    """The name without its namespace, which differs between editions of one format."""
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str:
    pairs = () if element is None else element.items()
    return next((str(value) for key, value in pairs if str(key).rpartition("}")[2] == name), "")


def number(value: str, default: int = 0) -> int:
    return int(value) if value.isdecimal() and len(value) < 10 else default


def _key(name: str) -> str:
    return unquote(name).replace("\\", "/").lstrip("/").lower()
