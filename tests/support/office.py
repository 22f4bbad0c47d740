"""Small office documents and e-books, written part by part."""

import io
import zipfile

from retenu.reader.sources import read
from retenu.reader.sources.input import Raw
from retenu.spool.card import Document
from retenu.system.errors import Failure

_OFFICE = "http://schemas.openxmlformats.org"
NAMESPACES = " ".join(
    f'xmlns:{prefix}="{name}"'
    for prefix, name in {
        "w": f"{_OFFICE}/wordprocessingml/2006/main",
        "p": f"{_OFFICE}/presentationml/2006/main",
        "a": f"{_OFFICE}/drawingml/2006/main",
        "c": f"{_OFFICE}/drawingml/2006/chart",
        "m": f"{_OFFICE}/officeDocument/2006/math",
        "r": f"{_OFFICE}/officeDocument/2006/relationships",
        "mc": f"{_OFFICE}/markup-compatibility/2006",
        "dc": "http://purl.org/dc/elements/1.1/",
        "office": "urn:oasis:names:tc:opendocument:xmlns:office:1.0",
        "style": "urn:oasis:names:tc:opendocument:xmlns:style:1.0",
        "xlink": "http://www.w3.org/1999/xlink",
        "text": "urn:oasis:names:tc:opendocument:xmlns:text:1.0",
        "table": "urn:oasis:names:tc:opendocument:xmlns:table:1.0",
        "draw": "urn:oasis:names:tc:opendocument:xmlns:drawing:1.0",
    }.items()
)


def document(data: str | bytes, name: str = "", **more) -> Document:
    return read(Raw(io.BytesIO(data.encode() if isinstance(data, str) else data), name, **more))[0]


def need(content, **about):
    """What the source asks for in place of giving a document."""
    data = content.encode() if isinstance(content, str) else content
    return read(Raw(io.BytesIO(data), **about)).need


def refusal(data: str | bytes, name: str = "", **more) -> Failure:
    try:
        found = document(data, name, **more)
    except Failure as failure:
        return failure
    raise AssertionError(f"it was read: {found!r}")


def marked(found: Document, size: int) -> list[tuple[int, str]]:
    """Each mark's value, and the characters that follow it."""
    return [(mark.value, found.text[mark.offset :][:size]) for mark in found.marks]


def zipped(parts: dict[str, str | bytes]) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def xml(root: str, content: str) -> str:
    return f"<{root} {NAMESPACES}>{content}</{root}>"


def links(*targets: tuple[str, str]) -> str:
    """Pairs of a kind and a path. The path is also the link's id."""
    each = (f'<Relationship Id="{to}" Type="x/{kind}" Target="{to}"/>' for kind, to in targets)
    return f"<Relationships>{''.join(each)}</Relationships>"


def paragraph(text: str, settings: str = "") -> str:
    return f"<w:p><w:pPr>{settings}</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>"


def docx(body: str, more: dict[str, str] | None = None, **parts: str) -> bytes:
    return zipped(
        {
            "word/document.xml": xml("w:document", f"<w:body>{body}</w:body>"),
            "word/_rels/document.xml.rels": links(*((kind, f"{kind}.xml") for kind in parts)),
            **{f"word/{kind}.xml": xml(f"w:{kind}", inner) for kind, inner in parts.items()},
            **(more or {}),
        }
    )


def run(text: str, settings: str = "") -> str:
    return f"<w:r><w:rPr>{settings}</w:rPr><w:t>{text}</w:t></w:r>"


def xlsx(sheet: str, more: dict[str, str] | None = None, **parts: str) -> bytes:
    """A workbook with one sheet, "May"."""
    related = [("worksheet", "sheet.xml"), *((kind, f"{kind}.xml") for kind in parts)]
    listing = '<sheets><sheet name="May" r:id="sheet.xml"/></sheets>'
    return zipped(
        {
            "xl/workbook.xml": xml("workbook", listing),
            "xl/_rels/workbook.xml.rels": links(*related),
            "xl/sheet.xml": xml("worksheet", sheet),
            **{f"xl/{kind}.xml": xml(kind, inner) for kind, inner in parts.items()},
            **(more or {}),
        }
    )


def shape(text: str, role: str = "body") -> str:
    return (
        f'<p:sp><p:nvSpPr><p:nvPr><p:ph type="{role}"/></p:nvPr></p:nvSpPr>'
        f"<p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>"
    )


def pptx(slides: dict[str, str], more: dict[str, str] | None = None) -> bytes:
    order = "".join(f'<p:sldId id="256" r:id="{name}.xml"/>' for name in slides)
    return zipped(
        {
            "ppt/presentation.xml": xml("p:presentation", f"<p:sldIdLst>{order}</p:sldIdLst>"),
            "ppt/_rels/presentation.xml.rels": links(*(("slide", f"{n}.xml") for n in slides)),
            **{f"ppt/{name}.xml": xml("p:sld", inner) for name, inner in sorted(slides.items())},
            **(more or {}),
        }
    )


def opendocument(flavour: str, body: str, more: dict[str, str] | None = None) -> bytes:
    content = f"<office:body><office:{flavour}>{body}</office:{flavour}></office:body>"
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{flavour}",
            "content.xml": xml("office:document-content", content),
            **(more or {}),
        }
    )


def epub(chapters: dict[str, str | None], more: dict[str, str] | None = None) -> bytes:
    """A chapter that is None is listed, but left out of the archive."""
    items = "".join(
        f'<item id="{name}" href="{name.replace(" ", "%20")}" media-type="application/xhtml+xml"/>'
        for name in sorted(chapters)
    )
    spine = "".join(f'<itemref idref="{name}"/>' for name in chapters)
    about = "<dc:title>The Hive</dc:title><dc:creator>Anne Roy</dc:creator>"
    about += "<dc:date>2020-02-03</dc:date>"
    page = (
        '<?xml version="1.0"?><html><head><title/><script src="a.js"/></head><body>{}</body></html>'
    )
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="OPS/a.opf"/></container>',
            "OPS/a.opf": xml("package", f"{about}{items}{spine}"),
            **{f"OPS/{name}": page.format(body) for name, body in chapters.items() if body},
            **(more or {}),
        }
    )
