"""Bring a page's many ways to write formulas, code and marks down to one each."""

from lxml.html import HtmlElement

from retenu.reader.sources.web.addresses import set_base
from retenu.reader.sources.web.code_listings import flatten_listings
from retenu.reader.sources.web.formulas import replace_formulas
from retenu.reader.sources.web.styled_marks import tag_styled_marks


def normalise_markup(root: HtmlElement, url: str | None, stylesheet: str = "") -> None:
    """Call this before scripts, styles and hidden elements are stripped: it reads them."""
    # Most pages have no formula or listing, and their class names show that cheaply.
    classes = set(" ".join(root.xpath("//@class", smart_strings=False)).split())
    set_base(root, url)
    replace_formulas(root, classes)
    flatten_listings(root, classes)
    tag_styled_marks(root, classes, stylesheet)
