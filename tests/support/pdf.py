"""Build small PDFs for tests, from plain pages of text or from lines placed one by one."""

import textwrap
from dataclasses import dataclass


@dataclass(frozen=True)
class Text:
    """One line; `x` and `y` are points from the bottom left of a 612 by 792 page."""

    text: str
    x: float = 72
    y: float = 700
    size: float = 11
    bold: bool = False


@dataclass(frozen=True)
class Annotation:
    """`entries` is the inside of its dictionary; `box` is its left, bottom, right and top."""

    entries: str
    box: tuple[float, float, float, float]


def widget(entries, x, y, width=150):
    """A form's field, level with text whose baseline is `y`."""
    return Annotation(f"/Subtype /Widget /F 4 {entries}", (x, y - 4, x + width, y + 12))


def rule(x0, y0, x1, y1):
    return f"{x0} {y0} m {x1} {y1} l S"


def table(rows, xs, y=600, step=18):
    return [
        Text(cell, x, y - number * step)
        for number, row in enumerate(rows)
        for cell, x in zip(row, xs, strict=True)
        if cell
    ]


PICTURE = "q 468 0 0 648 72 72 cm /Picture Do Q"
_FONT = (
    "<< /Type /Font /Subtype /Type1 /BaseFont /{} /Encoding << /BaseEncoding /WinAnsiEncoding"
    " /Differences [1 /fi /fl] >> >>"
)
_LIGATURES = str.maketrans("ﬁﬂ", "\x01\x02")


def make_pdf(pages: list[str], title: str | None = None) -> bytes:
    """Each string is a page. Long lines are wrapped, and an empty line parts paragraphs."""
    laid_out = []
    for page in pages:
        lines = [part for line in page.split("\n") for part in textwrap.wrap(line, 85) or [""]]
        laid_out.append(column(lines))
    return build_pdf(laid_out, {"Title": title} if title else {})


def column(lines: list[str], x: float = 72, y: float = 700, size: float = 11) -> list[Text]:
    return [Text(line, x, y - row * size * 1.25, size) for row, line in enumerate(lines) if line]


def build_pdf(pages, info=None, outline=(), trailer="", has_form=True):
    """A page is a list of `Text` and of raw drawing commands, such as `PICTURE`.

    It may also hold `Annotation`s.
    `outline` is a list of (title, page index); `trailer` is added to the trailer as it is.
    """
    objects = ["", ""]  # the catalogue and the page tree, known last

    def add(body):
        objects.append(body)
        return f"{len(objects)} 0 R"

    regular, bold = add(_FONT.format("Helvetica")), add(_FONT.format("Helvetica-Bold"))
    pixel = "/Subtype /Image /Width 1 /Height 1 /ColorSpace /DeviceGray /BitsPerComponent 8"
    picture = add(_stream("x", pixel))
    resources = f"<< /Font << /R {regular} /B {bold} >> /XObject << /Picture {picture} >> >>"
    kids, widgets = [], []
    for page in pages:
        drawn = [item for item in page if not isinstance(item, Annotation)]
        content = add(_stream("\n".join(map(_draw, drawn))))
        annotations = []
        for item in page:
            if isinstance(item, Annotation):
                box = " ".join(map(str, item.box))
                annotations.append(add(f"<< /Type /Annot /Rect [{box}] {item.entries} >>"))
                widgets += annotations[-1:] if "/Widget" in item.entries else []
        kids.append(
            add(
                "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792]"
                f" /Resources {resources} /Contents {content} /Annots [{' '.join(annotations)}] >>"
            )
        )
    entry = ""
    for title, index in reversed(outline):
        following = f"/Next {entry}" if entry else ""
        entry = add(f"<< /Title {_unicode(title)} /Dest [{kids[index]} /Fit] {following} >>")
    outlines = f"/Outlines {add(f'<< /First {entry} >>')}" if entry else ""
    form = f"/AcroForm << /Fields [{' '.join(widgets)}] >>" if widgets and has_form else ""
    objects[0] = f"<< /Type /Catalog /Pages 2 0 R {outlines} {form} >>"
    objects[1] = f"<< /Type /Pages /Count {len(kids)} /Kids [{' '.join(kids)}] >>"
    fields = " ".join(f"/{key} {_unicode(value)}" for key, value in (info or {}).items())
    return _serialise(objects, f"/Info {add(f'<< {fields} >>')} {trailer}")


def _draw(item):
    if isinstance(item, str):
        return item
    codes = item.text.translate(_LIGATURES).encode("cp1252").hex()
    return f"BT /{'B' if item.bold else 'R'} {item.size} Tf {item.x} {item.y} Td <{codes}> Tj ET"


def _stream(content, fields=""):
    return f"<< {fields} /Length {len(content)} >>\nstream\n{content}\nendstream"


def _unicode(text):
    return f"<feff{text.encode('utf-16-be').hex()}>"


def _serialise(objects, trailer):
    data = bytearray(b"%PDF-1.4\n")
    table = "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(data):010} 00000 n \n"
        data += f"{number} 0 obj\n{body}\nendobj\n".encode()
    size = len(objects) + 1
    data += (
        f"xref\n0 {size}\n{table}trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\n"
        f"startxref\n{len(data)}\n%%EOF\n"
    ).encode()
    return bytes(data)
