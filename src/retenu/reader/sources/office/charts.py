"""Read the text of charts and diagrams, which Office stores in separate parts."""

import re
from itertools import groupby

from retenu.reader.sources.markdown_builder import MarkdownBuilder
from retenu.reader.sources.office.drawing_text import paragraph_text
from retenu.reader.sources.office.number_format import format_number
from retenu.reader.sources.office.zip_package import Element, Link, Package, attribute, number, tag

_MAX_POINTS = 1_000
_NUMBER = re.compile(r"-?\d{1,20}(?:\.\d+)?(?:[eE][+-]?\d{1,2})?")


def add_drawings(
    builder: MarkdownBuilder, package: Package, links: dict[str, Link], parent: Element
) -> None:
    for reference in parent.iter("{*}chart", "{*}relIds"):
        link = links.get(attribute(reference, "id") or attribute(reference, "dm"))
        if link is None or link.part not in package:
            builder.unread.append("a chart or diagram, which is missing from the file")
            continue
        root = package.xml(link.part)
        for paragraph in root.iter("{*}p"):
            if tag(reference) == "chart":
                builder.paragraph(paragraph_text(paragraph, {}))
            else:
                builder.item(paragraph_text(paragraph, {}))
        if series := list(root.iter("{*}ser")):
            _add_series(builder, series)
        elif root.find(".//{*}series") is not None:
            builder.unread.append("the figures of a chart")


def _add_series(builder: MarkdownBuilder, series: list[Element]) -> None:
    """One table for each run of series that share their categories."""
    for categories, group in groupby(series, lambda s: _points(s, "cat") or _points(s, "xVal")):
        members = list(group)
        names = ["", *(member.findtext("{*}tx//{*}v") or "" for member in members)]
        columns = [categories, *(_points(s, "val") or _points(s, "yVal") for s in members)]
        points = sorted({point for column in columns for point in column})
        rows = [[column.get(point, "") for column in columns] for point in points[:_MAX_POINTS]]
        builder.table([names, *rows])
        if len(points) > _MAX_POINTS:
            builder.unread.append(f"the points of a chart after the first {_MAX_POINTS:,}")


def _points(series: Element, axis: str) -> dict[int, str]:
    points = reversed(series.findall(f"{{*}}{axis}//{{*}}pt"))  # the innermost level comes first
    code = series.findtext(f"{{*}}{axis}//{{*}}formatCode")
    return {
        number(point.get("idx", "")): _shown(point.findtext("{*}v") or "", code) for point in points
    }


def _shown(value: str, code: str | None) -> str:
    return format_number(float(value), code) if code and _NUMBER.fullmatch(value) else value
