"""The part of a page where an article's own author and date stand, apart from other stories'."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import dropwhile, islice, takewhile

from lxml.html import HtmlElement

from retenu.reader.sources.web.blocks import Block, BlockKind

_OTHER_CONTENT = re.compile(
    r"repl(?:y|ies)|related|recommend|sidebar|popular|trending|teaser|promo|webmention"
    r"|more-|latest|recent|caption|credit|tweet|masthead|infobox|citation",
    re.I,
)
_COMMENT = re.compile(r"comment(?!ary)", re.I)
# Outside these, a header or a footer is the site's.
_IN_CONTENT = "ancestor::article | ancestor::main | ancestor::div[contains(@class, 'post')]"
_CREDITS = ("author", "datePublished")
_OTHER_TAGS = ("aside", "nav", "figure", "blockquote", "pre", "code")
_MAX_LINE_LENGTH = 160  # characters; a longer block is a paragraph
_LINES_BELOW, _LINES_ABOVE = 10, 3
_PARAGRAPHS_BELOW = 2  # the first paragraph may be a standfirst, with the byline under it
_BANNER_LINES = 2
_MIN_PROSE_LENGTH = 80
_MAX_ELEMENTS = 300
_MAX_MARKED_ELEMENTS = 100


class BylineArea:
    def __init__(
        self, root: HtmlElement, blocks: list[Block], kept: list[Block], headline: Block | None
    ) -> None:
        self._root, self._blocks = root, blocks
        self._start = blocks.index(headline or kept[0])
        self._has_headline = headline is not None
        paragraphs = (block for block in kept if block.kind != BlockKind.HEADING)
        self._prose = next((p for p in paragraphs if len(p.text) >= _MIN_PROSE_LENGTH), kept[-1])
        # The first paragraph may be a standfirst, outside the article's own element.
        self._longest = max(kept[:10], key=lambda block: len(block.text))
        # In a thread, the opening post is itself marked as a comment.
        self._is_thread = any(
            _COMMENT.search(outer.get("class", "")) for outer in self._prose.path[:3]
        )

    @cached_property
    def lines(self) -> list[Block]:
        """The short blocks under the headline, then those just above it."""
        above = self._blocks[max(0, self._start - _LINES_ABOVE) : self._start]
        # The site's header may show today's date, and it shares only the body with the headline.
        wrappers = set(self._blocks[self._start].path[1:3]) - {self._root, self._root.find("body")}
        above = [block for block in reversed(above) if wrappers.intersection(block.path)]
        return [
            block
            for block in self._below + above
            if len(block.text) <= _MAX_LINE_LENGTH
            and block.kind not in (BlockKind.CODE, BlockKind.TABLE)
            and self._is_own(block.element)
        ]

    @cached_property
    def elements(self) -> list[HtmlElement]:
        """The elements from the headline to the start of the text, then in the lines above."""
        first = self._blocks[self._start].element
        last = self._below[-1].element if self._below else first
        following = islice(dropwhile(lambda e: e is not first, self._root.iter()), _MAX_ELEMENTS)
        found = list(takewhile(lambda element: element is not last, following))
        for line in self.lines:
            found += islice(line.element.iter(), _MAX_ELEMENTS // _LINES_BELOW)
        return list(dict.fromkeys(found))

    def other_lines(self, start: re.Pattern[str]) -> list[Block]:
        """The blocks that begin in this way, anywhere in the article or in the site's banner."""
        found = (block for block in self._blocks if start.match(block.text))
        return [
            block
            for block in islice(found, _MAX_MARKED_ELEMENTS)
            if block in self._blocks[:_BANNER_LINES] or self._is_own(block.element)
        ]

    def own(self, elements: Iterable[HtmlElement]) -> list[HtmlElement]:
        """Those that are not in a comment, a sidebar or another story."""
        return list(filter(self._is_own, islice(elements, _MAX_MARKED_ELEMENTS)))

    @cached_property
    def _below(self) -> list[Block]:
        start = self._start + self._has_headline
        found, paragraphs = [], 0
        for block in self._blocks[start : start + _LINES_BELOW]:
            found.append(block)
            paragraphs += len(block.text) > _MAX_LINE_LENGTH
            if paragraphs == _PARAGRAPHS_BELOW:
                break
        return found

    @cached_property
    def _around_article(self) -> set[HtmlElement]:
        return {*self._prose.path, *self._longest.path, *self._blocks[self._start].path}

    def _is_own(self, element: HtmlElement) -> bool:
        for outer in (element, *islice(element.iterancestors(), _MAX_ELEMENTS)):
            if outer in self._around_article:
                return True
            # An aside in the article may hold its credits, and microdata then says so.
            is_credits = outer.tag == "aside" and element.get("itemprop") in _CREDITS
            if outer.tag in (*_OTHER_TAGS, "article") and not is_credits:
                return False
            if outer.tag in ("header", "footer", "aside") and not outer.xpath(_IN_CONTENT):
                return False
            names = f"{outer.get('class', '')} {outer.get('id', '')}"
            if _OTHER_CONTENT.search(names) or (not self._is_thread and _COMMENT.search(names)):
                return False
        return False


def labels(element: HtmlElement) -> str:
    """The attributes in which a theme says what an element holds."""
    names = ("class", "id", "itemprop", "rel", "property", "data-testid")
    return " ".join(filter(None, map(element.get, names))).lower()


def texts(element: HtmlElement) -> list[str]:
    """The first pieces of text in an element."""
    pieces = (" ".join(piece.split()) for piece in islice(element.itertext(), 40))
    return list(filter(None, pieces))
