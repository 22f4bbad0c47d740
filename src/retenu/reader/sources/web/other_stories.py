"""Find the other stories on an article's page: rows of teasers, and articles loaded below it."""

from collections import Counter, defaultdict

from lxml.html import HtmlElement

from retenu.reader.sources.web.blocks import Block, BlockKind

# Sizes, in characters.
_MIN_STORY_LENGTH = 300
_MAX_TEASER_LENGTH = 600
_MIN_TEASERS = 3


def other_stories(blocks: list[Block], prose: list[Block]) -> set[Block]:
    """`prose` is the page's paragraphs. A page of teasers alone is an index, and keeps them."""
    cards = _teaser_cards(blocks) | _later_articles(blocks, prose)
    if not cards:
        return set()
    sizes: Counter[HtmlElement] = Counter()
    for block in prose:
        if cards.isdisjoint(block.path):
            sizes[block.path[block.element.tag == "p"]] += len(block.text)
    if not sizes or max(sizes.values()) < _MIN_STORY_LENGTH:
        return set()
    # Within the story itself, linked headings are the items of a round-up.
    story = max(sizes, key=sizes.__getitem__)
    story = next((e for e in (story, *story.iterancestors()) if e.tag == "article"), story)
    return {b for b in blocks if story not in b.path and not cards.isdisjoint(b.path)}


def _teaser_cards(blocks: list[Block]) -> set[HtmlElement]:
    """Sibling elements that each hold one linked heading and a few lines."""
    headings = [b for b in blocks if b.kind == BlockKind.HEADING and _leads_elsewhere(b)]
    if len(headings) < _MIN_TEASERS:
        return set()
    counts = Counter(element for heading in headings for element in heading.path)
    rows: dict[HtmlElement | None, list[HtmlElement]] = defaultdict(list)
    for heading in headings:
        card = [element for element in heading.path if counts[element] == 1][-1:]
        if card and card[0].xpath("string-length(normalize-space())") < _MAX_TEASER_LENGTH:
            rows[card[0].getparent()] += card
    return {card for row in rows.values() if len(row) >= _MIN_TEASERS for card in row}


def _later_articles(blocks: list[Block], prose: list[Block]) -> set[HtmlElement]:
    """The <article> elements with a headline of their own, beside the first one that has text."""
    headlines = (block.element for block in blocks if block.element.tag == "h1")
    articles = [next(headline.iterancestors("article"), None) for headline in headlines]
    first, *later = [article for article in articles if article is not None] or [None]
    if not later or sum(len(b.text) for b in prose if first in b.path) < 2 * _MIN_STORY_LENGTH:
        return set()
    return {a for a in later if a is not first and first not in a.iterancestors()}


def _leads_elsewhere(heading: Block) -> bool:
    return heading.linked > 0.5 and not heading.element.xpath(".//a[starts-with(@href, '#')]")
