"""Read the text of charts and diagrams, which Word and PowerPoint store in separate parts."""

from itertools import zip_longest

from retenu.reader.sources.markdown_builder import MarkdownBuilder
from retenu.reader.sources.office.zip_package import Element, Link, Package, attribute, number, tag

_MAX_POINTS = 1_000


def drop_fallbacks(root: Element) -> Element:
    """Remove the second copy of each text box or formula, which is there for older programs."""
    for fallback in list(root.iterfind(".//{*}AlternateContent/{*}Fallback")):
        fallback.clear()
    return root


def paragraph_text(paragraph: Element) -> str:
    runs = paragraph.iter("{*}t", "{*}br")
    return "".join("\n" if tag(run) == "br" else run.text or "" for run in runs)


def add_drawings(
    builder: MarkdownBuilder, package: Package, links: dict[str, Link], parent: Element
) -> None:
    for reference in parent.iter("{*}chart", "{*}relIds"):
        link = links.get(attribute(reference, "id") or attribute(reference, "dm"))
        if link is None or link.part not in package:
            continue
        root = package.xml(link.part)
        for paragraph in root.iter("{*}p"):
            if tag(reference) == "chart":
                builder.paragraph(paragraph_text(paragraph))
            else:
                builder.item(paragraph_text(paragraph))
        if series := list(root.iter("{*}ser")):
            columns = [["", *(_points(series[0], "cat") or _points(series[0], "xVal"))]]
            for data_series in series:
                name = data_series.findtext("{*}tx//{*}v") or ""
                columns.append(
                    [name, *(_points(data_series, "val") or _points(data_series, "yVal"))]
                )
            builder.table(zip_longest(*columns, fillvalue=""))


def _points(series: Element, axis: str) -> list[str]:
    points = reversed(series.findall(f"{{*}}{axis}//{{*}}pt"))  # the innermost level comes first
    values = {number(point.get("idx", "")): point.findtext("{*}v") or "" for point in points}
    return [values.get(n, "") for n in range(min(max(values, default=-1) + 1, _MAX_POINTS))]
