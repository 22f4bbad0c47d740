"""Say what of an article was not read: the part behind a paywall, other pages, dropped text."""

import re
from dataclasses import dataclass
from urllib.parse import urljoin

from lxml.html import HtmlElement

from retenu.reader.sources.completeness import missing_text
from retenu.reader.sources.web.blocked_pages import stops_at_paywall
from retenu.reader.sources.web.blocks import Block, BlockKind
from retenu.reader.sources.web.boilerplate import SLIDESHOW_NAME

_NOT_FREE = re.compile(r'"isAccessibleForFree"\s*:\s*"?(?:https?://schema.org/)?false', re.I)
_PAID_PART = re.compile(r'"cssSelector"\s*:\s*\[?\s*"[.#]([\w-]+)"')
_WORD_COUNT = re.compile(r'"wordCount"\s*:\s*"?(\d{1,7})', re.I)
_LOCKED = (
    "//meta[(@property='article:content_tier' or @name='article:content_tier')"
    " and @content='locked' or @itemprop='isAccessibleForFree' and"
    " (@content='false' or @content='False')]"
)
_WALL_NAME = re.compile(r"pay-?wall|reg-?wall|(?:content|premium|subscriber)[-_]*gate", re.I)
_ELLIPSIS = re.compile(r"(?:…|\.\.\.)[\])]?$")
_PAGE_OF = re.compile(
    r"\b(?:page|seite|p[aá]gina|strona) (\d{1,3}) ?(?:of|sur|de|von|di|van|z|/) ?(\d{1,3})\b", re.I
)
_NEXT_PAGE = re.compile(
    r"\W*(?:next page|page suivante|nächste seite|página siguiente|pagina successiva|下一页"
    r"|次のページへ?|continued? (?:reading )?(?:on|to) page \d+)\W*",
    re.I,
)
# WordPress's ?p= names a post, so `p` counts only with a small number.
_PAGE_ADDRESS = re.compile(
    r"(?:[?&](?:page|pg|p|seite|pagina|pagenum|pagewanted)=|[/_-](?:page|seite)[/_-]?)"
    r"[1-9]\d?(?![\w-])|[a-z]/[2-9]/?$",
    re.I,
)
_OTHER_REGIONS = ("article", "aside", "footer", "nav", "form", "dialog", "figure")
_OTHER_REGION_NAME = re.compile(
    r"omment|forum|related|recommend|teaser|author|bio|cookie|consent|footer|sidebar|nav|modal"
    r"|gallery|newsletter|subscri|donat|paywall|promo|widget",
    re.I,
)

# Sizes, in characters.
_MAX_TEASER_LENGTH = 2_500
_MIN_PAID_PART_LENGTH = 1_000
_MIN_PARAGRAPH_LENGTH = 80
_NEARBY_BLOCKS = 12
# An article's element also holds notices and a biography, so losing a little of it is normal.
_TOLERANCE = 0.25


@dataclass(frozen=True)
class Access:
    """What a page tells search engines about its paywall."""

    is_paid: bool
    paid_parts: frozenset[str]  # class names and ids
    word_count: int


def declared_access(root: HtmlElement) -> Access:
    """Call it before the scripts are stripped."""
    data = " ".join(s.text or "" for s in root.iter("script") if "ld+json" in s.get("type", ""))
    count = _WORD_COUNT.search(data)
    return Access(
        is_paid=bool(_NOT_FREE.search(data) or root.xpath(_LOCKED)),
        paid_parts=frozenset(_PAID_PART.findall(data)),
        word_count=int(count[1]) if count else 0,
    )


def unread_parts(
    access: Access, blocks: list[Block], kept: list[Block], url: str | None
) -> tuple[str, ...]:
    end = blocks.index(kept[-1])
    nearby = blocks[max(0, end - 2) : end + _NEARBY_BLOCKS]
    lines = []
    if stops_at_paywall(kept, blocks) or _is_teaser(access, kept, nearby):
        lines.append("the rest of the page, which is behind a login or a paywall")
    elif access.is_paid and _may_be_teaser(access, kept):
        lines.append("perhaps the rest of the page: it is short, and declares a paywall")
    if other_pages := _other_pages(kept[0].path[-1], nearby, url):
        lines.append(other_pages)
    if _has_long_slideshow(blocks, kept):
        lines.append("the captions of a slideshow")
    if dropped := _dropped_paragraphs(blocks, kept):
        text = " ".join(block.text for block in kept)
        lines += missing_text(text, f"{text} {dropped}", _TOLERANCE)
    return tuple(lines)


def _is_teaser(access: Access, kept: list[Block], nearby: list[Block]) -> bool:
    words = sum(len(block.text.split()) for block in kept)
    size = sum(len(block.text) for block in kept)
    # Counting a word for every four characters covers scripts that have no spaces.
    if access.is_paid and max(words, size / 4) < access.word_count:
        return True
    trails_off = any(_ELLIPSIS.search(b.text) for b in kept[-4:] if b.kind == BlockKind.TEXT)
    if access.is_paid and trails_off:
        return True
    text_elements = set(kept[0].path)
    walls = {e for block in nearby for e in block.path if e not in text_elements}
    walls = {e for e in walls if _WALL_NAME.search(_names(e))}
    # For a subscriber, the same element holds the rest of the text.
    within = sum(len(block.text) for block in kept if not walls.isdisjoint(block.path))
    is_short = size < _MAX_TEASER_LENGTH
    return bool(walls) and within < _MIN_PAID_PART_LENGTH and (is_short or trails_off)


def _may_be_teaser(access: Access, kept: list[Block]) -> bool:
    """A subscriber's saved copy declares the paywall too, and is whole."""
    paid = (
        block
        for block in kept
        for e in block.path
        if not access.paid_parts.isdisjoint([e.get("id"), *e.get("class", "").split()])
    )
    if sum(len(block.text) for block in set(paid)) >= _MIN_PAID_PART_LENGTH:
        return False
    if access.word_count:
        return sum(len(block.text.split()) for block in kept) < 0.8 * access.word_count
    return sum(len(block.text) for block in kept) < _MAX_TEASER_LENGTH


def _other_pages(root: HtmlElement, nearby: list[Block], url: str | None) -> str | None:
    """A link marked "next" is not enough: blogs and manuals point so to the next post."""
    nearby = [b for b in nearby if len(b.text) < 200 and not any(map(_is_comments, b.path[:4]))]
    for block in nearby:
        match = _PAGE_OF.search(block.text)
        is_label = len(block.text) < _MIN_PARAGRAPH_LENGTH and not block.text.endswith(".")
        if match and int(match[2]) > 1 and is_label:
            return f"the other pages of the article: this is page {match[1]} of {match[2]}"
    links = [link for block in nearby if block.linked for link in block.element.iter("a")]
    for link in [*root.iterfind("head/link[@rel='next']"), *links]:
        address, label = link.get("href", ""), link.text_content().strip()
        leads_on = link.get("rel") == "next" or label == "2" or label.lower().startswith("next")
        is_page = _NEXT_PAGE.fullmatch(label) or (leads_on and _PAGE_ADDRESS.search(address))
        if is_page and address and "comment" not in address:
            return f"the following pages of the article{_place(url, address)}"
    return None


def _place(url: str | None, address: str) -> str:
    try:
        absolute = urljoin(url or "", address)
    except ValueError:
        return ""
    return f", from {absolute}" if re.fullmatch(r"https?://[^\s<>\[\]]{1,300}", absolute) else ""


def _has_long_slideshow(blocks: list[Block], kept: list[Block]) -> bool:
    """Whether a slideshow set within the text has more to say than a few captions."""
    chosen, text_elements = set(kept), set(kept[0].path)
    captions = {
        block.text
        for block in blocks[blocks.index(kept[0]) : blocks.index(kept[-1])]
        if block not in chosen
        and block.linked < 0.3
        and any(SLIDESHOW_NAME.search(_names(e)) for e in block.path if e not in text_elements)
    }
    return sum(map(len, captions)) > _MAX_TEASER_LENGTH


def _dropped_paragraphs(blocks: list[Block], kept: list[Block]) -> str:
    """The long paragraphs left out of the element that the page calls its text."""
    longest = max(kept, key=lambda block: len(block.text))
    article = next((e for e in longest.path if e.tag in ("article", "main")), None)
    chosen = set(kept)

    def is_paragraph(block: Block) -> bool:
        if block.kind == BlockKind.HEADING or len(block.text) < _MIN_PARAGRAPH_LENGTH:
            return False
        is_inside = block.element.tag == "p" if article is None else article in block.path
        return is_inside and block.linked < 0.3 and not any(map(_is_other_region, own(block)))

    def own(block: Block) -> list[HtmlElement]:
        return [element for element in block.path if element not in longest.path]

    return " ".join(block.text for block in blocks if block not in chosen and is_paragraph(block))


def _is_other_region(element: HtmlElement) -> bool:
    return element.tag in _OTHER_REGIONS or bool(_OTHER_REGION_NAME.search(_names(element)))


def _is_comments(element: HtmlElement) -> bool:
    return element.tag not in ("html", "body", "article") and "omment" in _names(element)


def _names(element: HtmlElement) -> str:
    return f"{element.get('class', '')} {element.get('id', '')}"
