"""Read a PowerPoint presentation: each slide in the order shown, then its speaker notes."""

from lxml import etree

from retenu.reader.sources.input import Raw
from retenu.reader.sources.markdown_builder import MarkdownBuilder
from retenu.reader.sources.office.charts import add_drawings, drop_fallbacks, paragraph_text
from retenu.reader.sources.office.zip_package import Element, Package, number, tag
from retenu.spool.card import Document
from retenu.system.errors import Code, Failure

_TITLES = ("title", "ctrTitle")
_ON_EVERY_SLIDE = ("sldNum", "dt", "ftr", "hdr", "sldImg")


def read_pptx(raw: Raw) -> Document:
    package, builder = Package(raw), MarkdownBuilder()
    main = package.main_part("ppt/presentation.xml")
    links = package.links(main)
    damaged = 0
    for position, entry in enumerate(package.xml(main).iterfind("{*}sldIdLst/{*}sldId"), 1):
        # An entry has two id attributes. The one with a namespace refers to the slide's part.
        link_ids = (str(value) for key, value in entry.items() if str(key).endswith("}id"))
        link = links.get(next(link_ids, ""))
        builder.mark("slide", position)
        if link is None or link.part not in package:
            builder.unread.append(f"slide {position}, which is missing from the file")
            damaged += 1
            continue
        try:
            _add_slide(builder, package, link.part, position)
        except etree.XMLSyntaxError:
            builder.unread.append(f"slide {position}, which is damaged")
            damaged += 1
    if damaged and not builder.size:
        raise Failure(Code.CORRUPT, f"could not read {builder.unread[0]}")
    return builder.document(*package.metadata())


def _add_slide(builder: MarkdownBuilder, package: Package, part: str, position: int) -> None:
    slide = drop_fallbacks(package.xml(part))
    links = package.links(part)
    size_before = builder.size
    titles_first = sorted(
        slide.iter("{*}sp", "{*}graphicFrame"), key=lambda shape: _role(shape) not in _TITLES
    )
    for shape in titles_first:
        if _role(shape) in _TITLES:
            builder.heading(" ".join(map(paragraph_text, shape.iter("{*}p"))), 2)
        elif tag(shape) == "graphicFrame":
            builder.table(
                (" ".join(map(paragraph_text, cell.iter("{*}p"))) for cell in row.iter("{*}tc"))
                for row in shape.iter("{*}tr")
            )
            add_drawings(builder, package, links, shape)
        elif _role(shape) not in _ON_EVERY_SLIDE:
            _add_text(builder, shape)
    if builder.size == size_before and slide.find(".//{*}pic") is not None:
        builder.unread.append(f"slide {position}, which is only a picture")
    if slide.find(".//{*}oleObj") is not None:
        builder.unread.append(f"a document embedded in slide {position}")
    for notes in map(package.xml, package.linked(part, "notesSlide")):
        shapes = (s for s in notes.iter("{*}sp") if _role(s) not in _ON_EVERY_SLIDE)
        if text := "\n\n".join(paragraph_text(p) for s in shapes for p in s.iter("{*}p")).strip():
            builder.paragraph(f"Speaker notes: {text}")


def _add_text(builder: MarkdownBuilder, shape: Element) -> None:
    paragraphs = list(shape.iter("{*}p"))
    # A slide's body has bullets by default, and a free text box has none by default.
    is_list = _role(shape) in ("body", "obj") and len(paragraphs) > 1
    for paragraph in paragraphs:
        settings = {tag(setting) for setting in paragraph.iterfind("{*}pPr/*")}
        if settings & {"buChar", "buAutoNum"} or (is_list and "buNone" not in settings):
            depth = sum(
                number(properties.get("lvl", "")) for properties in paragraph.iterfind("{*}pPr")
            )
            builder.item(paragraph_text(paragraph), depth)
        else:
            builder.paragraph(paragraph_text(paragraph))


def _role(shape: Element) -> str:
    placeholder = shape.find("*/{*}nvPr/{*}ph")
    return "" if placeholder is None else placeholder.get("type", "obj")
