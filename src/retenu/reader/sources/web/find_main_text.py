"""Find roughly where a page's text is. `article.py` grows these seed blocks into the text."""

from collections import defaultdict

import trafilatura
from lxml.html import HtmlElement
from trafilatura.settings import Document as Extraction

from retenu.reader.sources.clean_text import clean
from retenu.reader.sources.web.blocks import Block, BlockKind
from retenu.reader.sources.web.boilerplate import letters

# The share of a block's weight that goes to its container, to that one's parent, and so on.
_ANCESTOR_SHARES = (1, 0.7, 0.5, 0.35, 0.25)
_NOT_CONTAINERS = ("p", "li", "ul", "ol", "blockquote")
_DOMINANT_SHARE = 0.7
# Sizes, in characters.
_DOMINANT_LENGTH = 500
_IGNORED_LENGTH = 25
_KEY_LENGTH = 80
# On more blocks than this, trafilatura can take minutes.
_MAX_BLOCKS = 5_000


def find_seeds(root: HtmlElement, markers: dict[Block, set[str]]) -> set[Block]:
    """Take the blocks of the element that has nearly all the prose.

    If no element does, ask trafilatura, which is slower.
    """
    weights = {
        block: weight for block, found in markers.items() if (weight := _weight(block, found))
    }
    densest = _densest(weights)
    densest_weight = sum(weight for block, weight in weights.items() if densest in block.path)
    is_dominant = densest_weight > max(_DOMINANT_LENGTH, _DOMINANT_SHARE * sum(weights.values()))
    if not is_dominant and len(markers) < _MAX_BLOCKS:
        return _by_trafilatura(root, list(markers))
    return {
        block
        for block in markers
        if densest in block.path
        and block.linked < 0.5
        and (block.element.tag == "p" or len(block.text) >= 40)
    }


def _weight(block: Block, markers: set[str]) -> float:
    if block.kind == BlockKind.HEADING or block.linked > 0.5:
        return 0
    # A boilerplate marker only lowers the weight, since it may be on a wrapper of the whole page.
    trust = 0.25 ** min(len(markers), 2)
    # Comments can be longer than the article. This matches "comment" and "Comment".
    if any("omment" in marker for marker in markers):
        trust *= 0.2
    return max(len(block.text) - _IGNORED_LENGTH, 0) * (1 - block.linked) * trust


def _densest(weights: dict[Block, float]) -> HtmlElement | None:
    scores: dict[HtmlElement, float] = defaultdict(float)
    for block, weight in weights.items():
        containers = (element for element in block.path if element.tag not in _NOT_CONTAINERS)
        for element, share in zip(containers, _ANCESTOR_SHARES, strict=False):
            scores[element] += weight * share
    return max(scores, key=scores.__getitem__, default=None)


def _by_trafilatura(root: HtmlElement, blocks: list[Block]) -> set[Block]:
    found = trafilatura.bare_extraction(root, include_comments=False)
    if not isinstance(found, Extraction):
        return set()
    text = letters(clean("".join(map(str, found.body.itertext()))))
    seeds, position = set(), 0
    for block in blocks:
        key = letters(block.text[:_KEY_LENGTH])
        # A short text could match anywhere, so it counts only just after the previous match.
        found_at = text.find(key, position, position + 2 * _KEY_LENGTH) if key else -1
        if found_at < 0 and len(key) > _KEY_LENGTH / 4:
            found_at = text.find(key)
        if found_at >= 0:
            seeds.add(block)
            position = found_at + len(letters(block.text))
    return seeds
