"""Bring a page's many ways to write formulas, code and marks down to one each."""

import re

from lxml.html import HtmlElement

from retenu.reader.sources.web.addresses import set_base
from retenu.reader.sources.web.code_listings import flatten_listings
from retenu.reader.sources.web.formulas import replace_formulas
from retenu.reader.sources.web.styled_marks import tag_styled_marks

_ICON_NAME = re.compile(r"(?!.*\.[a-zA-Z]{3,4}$).{1,30}")  # short, and not a file's name


def normalise_markup(root: HtmlElement, url: str | None, stylesheet: str = "") -> None:
    """Call this before scripts, styles and hidden elements are stripped: it reads them."""
    # Most pages have no formula or listing, and their class names show that cheaply.
    classes = set(" ".join(root.xpath("//@class", smart_strings=False)).split())
    set_base(root, url)
    replace_formulas(root, classes)
    flatten_listings(root, classes)
    tag_styled_marks(root, classes, stylesheet)
    _name_icons_in_cells(root)


def _name_icons_in_cells(root: HtmlElement) -> None:
    """In a comparison table, a cell's whole value may be the picture of a tick or a cross."""
    for table in root.iter("table"):
        if not table.xpath("tr/th | */tr/th"):
            continue
        for cell in table.xpath("(tr | */tr)/td[img or */img][not(normalize-space())]"):
            names = (icon.get("alt", "").strip() for icon in cell.iter("img"))
            cell.text = " ".join(name for name in names if _ICON_NAME.fullmatch(name))
