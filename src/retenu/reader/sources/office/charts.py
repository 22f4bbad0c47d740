"""The words of the charts and diagrams that Word and PowerPoint keep in parts of their own."""

from itertools import zip_longest

from retenu.reader.sources.markdown_builder import MarkdownBuilder
from retenu.reader.sources.office.zip_package import Element, Link, Package, attribute, number, tag

_MAX_POINTS = 1_000


def keep_one_version(root: Element) -> Element:
    """A text box or a formula is stored twice, the second time for older programs."""
    for fallback in list(root.iterfind(".//{*}AlternateContent/{*}Fallback")):
        fallback.clear()
    return root


def words(paragraph: Element) -> str:
    runs = paragraph.iter("{*}t", "{*}br")
    return "".join("\n" if tag(run) == "br" else run.text or "" for run in runs)


def add_drawings(
    builder: MarkdownBuilder, package: Package, links: dict[str, Link], holder: Element
) -> None:
    for reference in holder.iter("{*}chart", "{*}relIds"):
        link = links.get(attribute(reference, "id") or attribute(reference, "dm"))
        if link is None or link.part not in package:
            continue
        root = package.xml(link.part)
        for paragraph in root.iter("{*}p"):
            (builder.paragraph if tag(reference) == "chart" else builder.item)(words(paragraph))
        if series := list(root.iter("{*}ser")):
            columns = [["", *(_points(series[0], "cat") or _points(series[0], "xVal"))]]
            for one in series:
                name = one.findtext("{*}tx//{*}v") or ""
                columns.append([name, *(_points(one, "val") or _points(one, "yVal"))])
            builder.table(zip_longest(*columns, fillvalue=""))


def _points(series: Element, axis: str) -> list[str]:
    points = reversed(series.findall(f"{{*}}{axis}//{{*}}pt"))  # the innermost level comes first
    values = {number(point.get("idx", "")): point.findtext("{*}v") or "" for point in points}
    return [values.get(n, "") for n in range(min(max(values, default=-1) + 1, _MAX_POINTS))]
