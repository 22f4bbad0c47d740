"""Tell what surrounds a text (menus, adverts, comments, captions) by its markup or its wording."""

import re
from functools import lru_cache

from lxml.html import HtmlElement

from retenu.reader.sources.web.blocks import HEADINGS, Block


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TAGS = _words("nav aside footer menu dialog figcaption form label fieldset address")
_ROLES = _words(
    "navigation complementary contentinfo banner dialog alertdialog menu search toolbar tooltip"
)
_WORDS = _words(
    """ad ads adv advert adverts advertisement advertising adsense dfp sponsor sponsored promo
    promotion outbrain taboola banner werbung anzeige pub publicite
    nav navbar navigation menu submenu breadcrumb breadcrumbs pagination pager toolbar skip toc
    sidebar footer masthead rail aside
    share shares sharing social socials sharedaddy addthis follow likes rating
    related recommended recommendations recirc recirculation popular trending readmore teasers
    newsletter subscribe subscription signup cta donate login
    cookie cookies consent gdpr modal popup overlay
    byline author authors bio meta metadata postmeta date timestamp dateline tags categories
    caption captions credit credits copyright gallery slideshow carousel slider disclaimer
    button btn navbox noprint nocontent
    comment comments commentlist commentaires commentaire kommentare comentarios disqus respond"""
)
# After one of these, a name says what the element has or is filed under, not what it is.
_QUALIFIERS = _words("has with without no is tag category format type status")
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")

_LABEL = re.compile(
    r"\W*(?:advert(?:isement|ising)?s?|sponsored(?: content| links)?|publicité|publicidade?|anzeige"
    r"|werbung|(?:story|article) continues\b.{0,30}|continue reading\b.{0,30}|loading"
    r"|share(?: this\b.{0,12})?|partager(?: cet article)?|teilen|\d* ?comments|\d* ?commentaires"
    r"|related(?: \w+)?)\W*",
    re.I,
)
_POINTER = re.compile(
    r"\W*(?:read (?:more|also|next)|(?:also|must) (?:read|see)|see (?:also|more)|related|more"
    r"|watch|(?:[àa] )?(?:lire|voir) (?:aussi|également)|sur le même sujet|lesen sie auch"
    r"|auch interessant|mehr zum thema|lee también|leia também|leggi anche|czytaj t\w+)\b",
    re.I,
)
_APPEAL = re.compile(
    r"\b(?:subscribe|sign up|newsletters?|follow (?:us|him|her|me|@?\w+(?: \w+)? on)|click here"
    r"|share (?:it|this)|all rights reserved|(?:reached|contact \w+|email \w+) at"
    r"|abonnez-vous|inscrivez-vous|suivez-nous|tous droits réservés|abonnieren|suscríbete)\b|©",
    re.I,
)


def clutter_signs(element: HtmlElement) -> set[str]:
    """The tag, role and names that mark an element as clutter; none for most elements."""
    if element.tag in ("html", "body"):
        return set()
    names = element.get("class", "").split()
    if (name := element.get("id", "")) and _is_clutter_name(name) and not _is_anchor(element):
        names.append(name)
    signs = set(filter(_is_clutter_name, names))
    if signs and element.find("blockquote") is not None:  # a quoted post is part of the text
        signs = {sign for sign in signs if "social" not in sign.lower()}
    if element.tag in _TAGS or (element.tag == "figure" and not _holds_text(element)):
        signs.add(f"<{element.tag}>")
    if element.get("role") in _ROLES:
        signs.add(f"role={element.get('role')}")
    return signs


def is_filler(block: Block) -> bool:
    """A label such as "Advertisement", or a pointer to another page."""
    if block.kind in ("code", "table") or len(block.text) > 300:
        return False
    return bool(_LABEL.fullmatch(block.text) or (block.linked > 0.4 and _POINTER.match(block.text)))


def is_appeal(block: Block) -> bool:
    """A line that asks the reader to subscribe or follow. It counts only after the text's end."""
    return block.kind == "text" and len(block.text) < 250 and bool(_APPEAL.search(block.text))


@lru_cache(maxsize=4096)
def _is_clutter_name(name: str) -> bool:
    if "[" in name or ":" in name:  # a utility class: it says how the element looks
        return False
    words = [word.lower() for word in _NAME_WORD.findall(name)]
    for word in words:
        if word in _QUALIFIERS:
            break
        if word in _WORDS:
            return True
    return words[:1] == ["widget"]  # page builders call every paragraph some kind of widget


def _is_anchor(element: HtmlElement) -> bool:
    """Whether its id comes from the heading of a section, which may be about cookies or menus."""
    if element.tag in HEADINGS or element.tag == "dt":
        return True
    heading = next(element.iterchildren(*HEADINGS), None)
    name = letters(element.get("id", "")).lower()
    if heading is None or name.startswith(("comment", "related")):
        return False
    return letters(heading.text_content()).lower().endswith(name)


def _holds_text(figure: HtmlElement) -> bool:
    return next(figure.iter("pre", "table", "blockquote"), None) is not None


def letters(text: str) -> str:
    """The text without spaces or punctuation, for comparing two renderings of it."""
    return re.sub(r"[\W_]+", "", text)
