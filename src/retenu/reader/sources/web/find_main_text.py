"""Find roughly where a page's text is. The blocks found are votes, not yet the text."""

from collections import defaultdict

import trafilatura
from lxml.html import HtmlElement
from trafilatura.settings import Document as Extraction

from retenu.reader.sources.clean_text import clean
from retenu.reader.sources.web.blocks import Block
from retenu.reader.sources.web.boilerplate import letters

# What a block counts for in its container, in that one's parent, and so on up.
_CREDITS = (1, 0.7, 0.5, 0.35, 0.25)
_NOT_CONTAINERS = ("p", "li", "ul", "ol", "blockquote")
_CLEAR_SHARE = 0.7
# Sizes, in characters.
_CLEAR_SIZE = 500
_FEW_WORDS = 25
_KEY = 80
_MOST_BLOCKS = 5_000  # on more, trafilatura can take minutes


def find_votes(root: HtmlElement, signs: dict[Block, set[str]]) -> set[Block]:
    """Most pages hold nearly all their prose in one element. The others are worth a slower look."""
    weights = {block: w for block, found in signs.items() if (w := _weight(block, found))}
    densest = _densest(weights)
    held = sum(weight for block, weight in weights.items() if densest in block.path)
    is_clear = held > max(_CLEAR_SIZE, _CLEAR_SHARE * sum(weights.values()))
    if not is_clear and len(signs) < _MOST_BLOCKS:
        return _by_trafilatura(root, list(signs))
    return {
        block
        for block in signs
        if densest in block.path
        and block.linked < 0.5
        and (block.element.tag == "p" or len(block.text) >= 40)
    }


def _weight(block: Block, signs: set[str]) -> float:
    if block.kind == "heading" or block.linked > 0.5:
        return 0
    # A sign of clutter only lowers the weight: it may be on a wrapper of the whole page.
    trust = 0.25 ** min(len(signs), 2)
    if any("omment" in sign for sign in signs):  # readers can write more than the author did
        trust *= 0.2
    return max(len(block.text) - _FEW_WORDS, 0) * (1 - block.linked) * trust


def _densest(weights: dict[Block, float]) -> HtmlElement | None:
    scores: dict[HtmlElement, float] = defaultdict(float)
    for block, weight in weights.items():
        containers = (element for element in block.path if element.tag not in _NOT_CONTAINERS)
        for element, credit in zip(containers, _CREDITS, strict=False):
            scores[element] += weight * credit
    return max(scores, key=scores.__getitem__, default=None)


def _by_trafilatura(root: HtmlElement, blocks: list[Block]) -> set[Block]:
    found = trafilatura.bare_extraction(root, include_comments=False)
    if not isinstance(found, Extraction):
        return set()
    text = letters(clean("".join(map(str, found.body.itertext()))))
    votes, position = set(), 0
    for block in blocks:
        key = letters(block.text[:_KEY])
        # A few words occur anywhere: they count only right after the block found before.
        found_at = text.find(key, position, position + 2 * _KEY) if key else -1
        if found_at < 0 and len(key) > _KEY / 4:
            found_at = text.find(key)
        if found_at >= 0:
            votes.add(block)
            position = found_at + len(letters(block.text))
    return votes
