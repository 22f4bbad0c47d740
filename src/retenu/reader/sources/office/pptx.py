"""Read a PowerPoint presentation: each slide in the order shown, then its speaker notes."""

from lxml import etree

from retenu.reader.sources.input import Raw
from retenu.reader.sources.markdown_builder import MarkdownBuilder
from retenu.reader.sources.office.charts import add_drawings
from retenu.reader.sources.office.drawing_text import drop_fallbacks, paragraph_text, stored_text
from retenu.reader.sources.office.numbering import Level, ListCounter
from retenu.reader.sources.office.pictures import add_pictures
from retenu.reader.sources.office.zip_package import Element, Package, attribute, number, tag
from retenu.spool.card import Document
from retenu.system.errors import Code, Failure

_TITLES = ("title", "ctrTitle")
_ON_EVERY_SLIDE = ("sldNum", "dt", "ftr", "hdr", "sldImg")
_NUMERALS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
}
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}
_MAX_DEPTH = 8


def read_pptx(raw: Raw) -> Document:
    package, builder = Package(raw), MarkdownBuilder()
    main = package.main_part("ppt/presentation.xml")
    links = package.links(main)
    damaged, stored = 0, []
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
            stored.append(_add_slide(builder, package, link.part, position))
        except etree.XMLSyntaxError:
            builder.unread.append(f"slide {position}, which is damaged")
            damaged += 1
    if damaged and not builder.size:
        raise Failure(Code.CORRUPT, f"could not read {builder.unread[0]}")
    builder.report_missing(" ".join(stored))
    raw.pictures.extend(builder.pictures)
    return builder.document(*package.metadata())


def _add_slide(builder: MarkdownBuilder, package: Package, part: str, position: int) -> str:
    """Gives the text that the slide stores, to compare with what was read."""
    slide = drop_fallbacks(package.xml(part))
    links, addresses = package.links(part), package.addresses(part)
    size_before = builder.size
    for shape in list(slide.iter("{*}sp")):
        if _role(shape) in _ON_EVERY_SLIDE:
            shape.clear()
    titles_first = sorted(
        slide.iter("{*}sp", "{*}graphicFrame"), key=lambda shape: _role(shape) not in _TITLES
    )
    for shape in titles_first:
        if _role(shape) in _TITLES:
            builder.heading(_all_text(shape, addresses), 2)
        elif tag(shape) == "graphicFrame":
            builder.table(
                (_all_text(cell, addresses) for cell in row.iter("{*}tc"))
                for row in shape.iter("{*}tr")
            )
            add_drawings(builder, package, links, shape)
        else:
            _add_text(builder, shape, addresses)
    add_pictures(builder, links, slide)
    if builder.size == size_before and slide.find(".//{*}pic") is not None:
        builder.unread.append(f"slide {position}, which is only a picture")
    if slide.find(".//{*}oleObj") is not None:
        builder.unread.append(f"a document embedded in slide {position}")
    if next(slide.iter("{*}videoFile", "{*}audioFile"), None) is not None:
        builder.unread.append(f"a recording in slide {position}")
    for notes in package.linked(part, "notesSlide"):
        root, addresses = drop_fallbacks(package.xml(notes)), package.addresses(notes)
        shapes = (s for s in root.iter("{*}sp") if _role(s) not in _ON_EVERY_SLIDE)
        if text := "\n\n".join(_all_text(s, addresses, "\n\n") for s in shapes).strip():
            builder.paragraph(f"Speaker notes: {text}")
    for comments in map(package.xml, package.linked(part, "comments")):
        for comment in comments.iter("{*}cm"):
            text = comment.findtext("{*}text") or _all_text(comment, {})
            builder.comment(f"slide {position}", text)
    return stored_text(slide)


def _all_text(parent: Element, addresses: dict[str, str], separator: str = " ") -> str:
    return separator.join(paragraph_text(each, addresses) for each in parent.iter("{*}p"))


def _add_text(builder: MarkdownBuilder, shape: Element, addresses: dict[str, str]) -> None:
    paragraphs = list(shape.iter("{*}p"))
    # A slide's body has bullets by default, and a free text box has none by default.
    is_list = _role(shape) in ("body", "obj") and len(paragraphs) > 1
    counter = ListCounter()
    levels: dict[int, Level] = {}
    for paragraph in paragraphs:
        if not (text := paragraph_text(paragraph, addresses)).strip():
            continue
        depth = min(number(attribute(paragraph.find("{*}pPr"), "lvl")), _MAX_DEPTH)
        bullet = _bullet(paragraph.find("{*}pPr"))
        if bullet is None:
            bullet = _bullet(shape.find(f"{{*}}txBody/{{*}}lstStyle/{{*}}lvl{depth + 1}pPr"))
        level = _level(bullet, depth)
        if levels.get(depth) != level:  # any change of numbering starts a new count
            levels[depth] = level
            counter.restart(depth, level.start)
        label = counter.next_label(levels, depth)
        if is_list if bullet is None else tag(bullet) != "buNone":
            builder.item(text, depth, label)
        else:
            builder.paragraph(text)


def _bullet(settings: Element | None) -> Element | None:
    kinds = ("{*}buNone", "{*}buChar", "{*}buBlip", "{*}buAutoNum")
    return None if settings is None else next(settings.iterchildren(*kinds), None)


def _level(bullet: Element | None, depth: int) -> Level:
    if bullet is None or tag(bullet) != "buAutoNum":
        return Level("bullet")
    scheme = bullet.get("type", "")  # such as "alphaLcParenR"
    numerals = next((name for key, name in _NUMERALS.items() if scheme.startswith(key)), "decimal")
    template = next((form for key, form in _PUNCTUATION.items() if scheme.endswith(key)), "{}.")
    return Level(numerals, template.format(f"%{depth + 1}"), number(bullet.get("startAt", ""), 1))


def _role(shape: Element) -> str:
    placeholder = shape.find("*/{*}nvPr/{*}ph")
    return "" if placeholder is None else placeholder.get("type", "obj")
