"""Write the text of a shape (DrawingML), as found in slides, charts and sheets."""

import re

from retenu.reader.sources.office.omml import equation_runs
from retenu.reader.sources.office.runs import Run, Style, join_runs
from retenu.reader.sources.office.zip_package import Element, attribute, tag

_SYMBOLS = re.compile("([\uf020-\uf0ff]+)")


def drop_fallbacks(root: Element) -> Element:
    """Remove the second copy of each text box or formula, which is there for older programs."""
    for fallback in list(root.iterfind(".//{*}AlternateContent/{*}Fallback")):
        fallback.clear()
    return root


def stored_text(root: Element) -> str:
    """All the text of a document or a slide, formulas apart, whatever its structure."""
    pieces = root.iter("{*}t", "{*}p", "{*}br", "{*}cr", "{*}tab", "{*}noBreakHyphen")
    return "".join(
        (piece.text or "") if tag(piece) == "t" and "math}" not in str(piece.tag) else " "
        for piece in pieces
        if next(piece.iterancestors("{*}moveFrom"), None) is None
    )


def paragraph_text(paragraph: Element, addresses: dict[str, str]) -> str:
    return join_runs(_runs(paragraph, addresses))


def _runs(parent: Element, addresses: dict[str, str]) -> list[Run]:
    runs = []
    for child in parent:
        if tag(child) == "br":
            runs.append(Run("\n"))
        elif tag(child) in ("oMath", "oMathPara"):
            runs += equation_runs(child)
        elif (text := child.findtext("{*}t")) is None:
            runs += _runs(child, addresses)
        elif (settings := child.find("{*}rPr")) is None:
            runs.append(Run(text))
        else:
            style = _style(settings, addresses)
            # The symbol font applies only to the characters of the private-use range.
            symbols = style._replace(font=attribute(settings.find("{*}sym"), "typeface"))
            pieces = _SYMBOLS.split(text)
            runs += (Run(piece, symbols if _SYMBOLS.match(piece) else style) for piece in pieces)
    return runs


def _style(settings: Element, addresses: dict[str, str]) -> Style:
    shift = settings.get("baseline", "0")
    style = Style(
        struck=settings.get("strike", "noStrike") != "noStrike",
        font=attribute(settings.find("{*}latin"), "typeface"),
        link=addresses.get(attribute(settings.find("{*}hlinkClick"), "id"), ""),
    )
    if not re.search("[1-9]", shift):
        return style
    return style._replace(position="subscript" if shift.startswith("-") else "superscript")
