"""Recognise text that opens on a click: accordions, tabs, spoilers and their titles."""

import re

from lxml.html import HtmlElement

_FOLD_NAME = re.compile(
    r"accord[ie]on|akkordeon|faq|answer|spoiler|collapsible|expandable|disclosure|callout"
    r"|toggle[-_]*(?:content|body)|(?<![a-z])tabs?[-_]*(?:pane|content|item)|transcript"
    r"|panel-collapse|(?:^|\s)tabs(?:\s|$)",
    re.I,
)
_SHOW_MORE = re.compile(
    r"\W*(?:(?:read|show|see) more|continue reading|(?:lire|voir|afficher) (?:la suite|plus)"
    r"|mehr anzeigen|weiterlesen|(?:leer|ver) más)\W*",
    re.I,
)
_OPENED = "data-retenu-opened"


def is_fold(element: HtmlElement) -> bool:
    return (
        element.tag == "details"
        or element.get("role") == "tabpanel"
        or element.get(_OPENED) is not None
        or bool(_FOLD_NAME.search(element.get("class", "")))
    )


def opens_on_click(hidden: HtmlElement, controlled_ids: set[str]) -> bool:
    """Whether a hidden element is the body of a fold. `controlled_ids` are those buttons open."""
    if hidden.tag in ("span", "a", "i", "label"):  # an icon, or the other state of a button
        return False
    if hidden.tag == "dd" or hidden.get("id") in controlled_ids or _is_in_fold(hidden):
        return True
    title = hidden.getprevious()
    if hidden.find("p") is not None and any(map(_offers_more, (title, hidden.getnext()))):
        return True
    return title is not None and (_is_clickable(title) or _is_question(title))


def mark_opened(body: HtmlElement) -> None:
    """Make a fold known as one, with its question, even if it has no telling name."""
    body.set(_OPENED, "")
    if (title := body.getprevious()) is not None and _is_question(title):
        title.set(_OPENED, "")
        if title.tag in ("a", "span", "button", "b", "strong"):
            title.tag = "div"


def is_fold_title(button: HtmlElement) -> bool:
    if next(button.iterancestors("h2", "h3", "h4", "h5", "h6", "dt", "summary"), None) is not None:
        return True
    if button.get("role") == "tab":
        return True
    if "aria-expanded" in button.attrib or "aria-controls" in button.attrib:
        return _is_question(button) or _is_in_fold(button)
    return button.getnext() is not None and (is_fold(button) or _is_question(button))


def _is_in_fold(element: HtmlElement) -> bool:
    parent = element.getparent()
    return is_fold(element) or (parent is not None and is_fold(parent))


def _is_clickable(title: HtmlElement) -> bool:
    if "aria-expanded" in title.attrib or "onclick" in title.attrib:
        return True
    return title.tag in ("h2", "h3", "h4", "h5") and "toggle" in title.get("class", "")


def _offers_more(button: HtmlElement | None) -> bool:
    return button is not None and bool(_SHOW_MORE.fullmatch(button.text_content()))


def _is_question(element: HtmlElement) -> bool:
    return len(element) < 5 and str(element.text_content()).rstrip().endswith(("?", "\uff1f"))
