"""Tell what surrounds a text (menus, adverts, comments, captions) by its markup or its wording."""

import re
from functools import lru_cache

from lxml.html import HtmlElement

from retenu.reader.sources.web.blocks import HEADINGS, Block, BlockKind


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_BOILERPLATE_TAGS = _words("nav aside footer menu dialog figcaption form label fieldset address")
_BOILERPLATE_ROLES = _words(
    "navigation complementary contentinfo banner dialog alertdialog menu search toolbar tooltip"
)
_BOILERPLATE_WORDS = _words(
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
# These say that an element stands apart from the paragraphs, and not that it is foreign to them.
_SET_APART_WORDS = _words("aside sidebar footer caption captions rating disclaimer")
_SET_APART_MARKERS = _words(
    "<aside> <footer> <figure> <figcaption> <label> <fieldset> <address> role=complementary"
)
# After one of these words, a class name describes a property, as in "has-sidebar".
_QUALIFIERS = _words("has with without no is tag category format type status")
SLIDESHOW_NAME = re.compile(r"gallery|slideshow|carousel", re.I)
WARNING_NAME = re.compile(r"warning|caution|danger|admonition", re.I)
_NOT_LETTERS = re.compile(r"[\W_]+")
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")

_LABEL = re.compile(
    r"\W*(?:advert(?:isement|ising)?s?|sponsored(?: content| links)?|publicité|publicidade?|anzeige"
    r"|werbung|(?:story|article) continues\b.{0,30}|continue reading\b.{0,30}|loading"
    r"|share(?: this\b.{0,12})?|partager(?: cet article)?|teilen|\d* ?comments|\d* ?commentaires"
    r"|related(?: \w+)?)\W*",
    re.I,
)
_READ_MORE = re.compile(
    r"\W*(?:read (?:more|also|next)|(?:also|must) (?:read|see)|see (?:also|more)|related|more"
    r"|watch|(?:[àa] )?(?:lire|voir) (?:aussi|également)|sur le même sujet|lesen sie auch"
    r"|auch interessant|mehr zum thema|lee también|leia também|leggi anche|czytaj t\w+"
    r"|más sobre|te puede interesar|mehr themen|dowiedz się więcej|lees ook|читайте также)\b",
    re.I,
)
_OTHER_STORIES = re.compile(
    r"\b(?:related|recommended|popular|trending|most read|latest|you (?:may|might) (?:also )?like"
    r"|more (?:from|on|stories|news|articles)|(?:other|previous|recent) (?:stories|posts|articles)"
    r"|don.t miss|share (?:this|on)|follow us|tags|contents|similaires|aussi|ähnliche|empfohlene"
    r"|weitere|relacionad\w+)\b",
    re.I,
)
_CALL_TO_ACTION = re.compile(
    r"\b(?:subscribe|sign up|newsletters?|follow (?:us|him|her|me|@?\w+(?: \w+)? on)|click here"
    r"|share (?:it|this)|all rights reserved|(?:reached|contact \w+|email \w+) at"
    r"|download (?:the|our) .{0,30}app|(?:telegram|whatsapp) channel|canal de (?:telegram|whatsapp)"
    r"|abonnez-vous|inscrivez-vous|suivez-nous|tous droits réservés|abonnieren|suscríbete"
    r"|subskryp\w+|iscriviti|assine)\b|©",
    re.I,
)


def boilerplate_markers(element: HtmlElement) -> set[str]:
    """The tag, role, classes and id that mark an element as boilerplate. Most have none."""
    tag, attributes = element.tag, dict(element.items())
    if tag in ("html", "body"):
        return set()
    role, name = attributes.get("role"), attributes.get("id")
    markers = set(_boilerplate_classes(attributes.get("class", "")))
    if name and _is_boilerplate_name(name) and not _is_anchor(element):
        markers.add(name)
    if "menu" in markers and element.find("p") is not None and element.find(".//a") is None:
        markers.remove("menu")  # with paragraphs and no link, it is a menu of dishes
    social = markers and {marker for marker in markers if "social" in marker.lower()}
    if social and element.find("blockquote") is not None:  # a quoted post is part of the text
        markers -= social
    if tag in _BOILERPLATE_TAGS or (tag == "figure" and not _holds_text(element)):
        markers.add(f"<{tag}>")
    if role in _BOILERPLATE_ROLES:
        markers.add(f"role={role}")
    return markers


def is_filler(block: Block) -> bool:
    """A label such as "Advertisement", or a pointer to another page."""
    if block.kind in (BlockKind.CODE, BlockKind.TABLE) or len(block.text) > 300:
        return False
    return bool(
        _LABEL.fullmatch(block.text) or (block.linked > 0.4 and _READ_MORE.match(block.text))
    )


def points_to_other_stories(title: Block) -> bool:
    """Whether a short line introduces links to the rest of the site."""
    text = title.text
    return len(text) < 50 and bool(_READ_MORE.match(text) or _OTHER_STORIES.search(text))


@lru_cache(maxsize=4096)
def only_sets_apart(marker: str) -> bool:
    """Whether a part of the article, such as a warning or a caption, may have this marker."""
    words = _marker_words(marker)
    if words == {"banner"} and WARNING_NAME.search(marker):
        return True
    return marker in _SET_APART_MARKERS or (bool(words) and words <= _SET_APART_WORDS)


@lru_cache(maxsize=4096)
def may_hold_facts(marker: str) -> bool:
    """Whether ingredients or a claim may have this marker: a shopping form, a box of details."""
    is_details = _marker_words(marker) in ({"meta"}, {"metadata"}, {"postmeta"})
    return is_details or marker == "<form>" or only_sets_apart(marker)


def is_date_marker(marker: str) -> bool:
    return _marker_words(marker) in ({"date"}, {"timestamp"})


def _marker_words(marker: str) -> frozenset[str]:
    return _BOILERPLATE_WORDS.intersection(map(str.lower, _NAME_WORD.findall(marker)))


def is_call_to_action(block: Block) -> bool:
    """A line that asks the reader to subscribe or follow. It counts only after the text's end."""
    return (
        block.kind == BlockKind.TEXT
        and len(block.text) < 250
        and bool(_CALL_TO_ACTION.search(block.text))
    )


@lru_cache(maxsize=4096)
def _boilerplate_classes(classes: str) -> tuple[str, ...]:
    return tuple(filter(_is_boilerplate_name, classes.split()))


@lru_cache(maxsize=4096)
def _is_boilerplate_name(name: str) -> bool:
    if "[" in name or ":" in name:  # a utility class: it says how the element looks
        return False
    words = [word.lower() for word in _NAME_WORD.findall(name)]
    for word in words:
        if word in _QUALIFIERS:
            break
        if word in _BOILERPLATE_WORDS:
            return True
    # Only as the first word, since page builders name every paragraph "something-widget".
    return words[:1] == ["widget"]


def _is_anchor(element: HtmlElement) -> bool:
    """Whether the id was made from a section's heading, which may be about cookies or menus."""
    if element.tag in HEADINGS or element.tag == "dt":
        return True
    heading = next(element.iterchildren(*HEADINGS), None)
    name = letters(element.get("id", "")).lower()
    if heading is None or name.startswith(("comment", "related")):
        return False
    return letters(heading.text_content()).lower().endswith(name)


def _holds_text(figure: HtmlElement) -> bool:
    if next(figure.iter("pre", "table", "blockquote"), None) is not None:
        return True
    return bool(figure.xpath("count(.//p[not(ancestor::figcaption)]) > 3"))


def letters(text: str) -> str:
    """The text without spaces or punctuation, for comparing two renderings of it."""
    return _NOT_LETTERS.sub("", text.replace(" ", ""))  # the spaces go quicker this way
