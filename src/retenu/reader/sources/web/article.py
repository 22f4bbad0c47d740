"""Choose the blocks that make a page's main text.

Extractors are good at finding where the text is, but they drop code, table rows and sometimes half
an article. So what they find only counts as votes: we take the element that best holds the voted
blocks, and keep all in it that is not clutter.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise, takewhile

from lxml.html import HtmlElement

from retenu.reader.sources.web.blocks import Block
from retenu.reader.sources.web.boilerplate import clutter_signs, is_appeal, is_filler
from retenu.reader.sources.web.find_main_text import find_votes

# Sizes, in characters.
_LABEL = 40  # up to here, a block may as well be a date or a button
_PROSE = 80
_OPENING = 800
_SMALL_PAGE = 1_000
_LEAST_HELD = 0.25  # the share of the voted text without which an element is not the article


def main_blocks(root: HtmlElement, blocks: list[Block]) -> list[Block]:
    signs = _signs(blocks)
    if not any(signs.values()) and not any(map(_is_link, blocks)):
        return blocks  # nothing surrounds the text: a fragment, an export, a page written by hand
    votes = find_votes(root, signs) or set(blocks)
    wrappers = _wrapper_signs(signs, votes)
    candidates = [block for block in blocks if signs[block] <= wrappers and not is_filler(block)]
    if not candidates:
        return []
    votes = _with_lookalikes(candidates, votes.intersection(candidates)) or set(candidates)
    container = _container(blocks, set(candidates), votes)
    inside = [block for block in candidates if container in block.path]
    unlinked = [block for block in inside if not _is_link(block)]
    if _size(unlinked) < _size(inside) / 2:
        return inside  # a list of links, which is then what the page is for
    body = _without_header(_trim(unlinked, votes))
    return _standfirst(candidates, body[0]) + body


def _signs(blocks: list[Block]) -> dict[Block, set[str]]:
    """Each block's signs of clutter, with those of all that holds it."""
    known: dict[HtmlElement, set[str]] = {}
    for block in blocks:
        new = list(takewhile(lambda element: element not in known, block.path))
        signs = known[block.path[len(new)]] if len(new) < len(block.path) else set()
        for element in reversed(new):
            own = clutter_signs(element)
            known[element] = signs = signs | own if own else signs
    return {block: known[block.element] for block in blocks}


def _wrapper_signs(signs: dict[Block, set[str]], votes: set[Block]) -> set[str]:
    """The signs of clutter that cover most of the text: "content-sidebar", a page-wide form."""
    total = _size(votes)
    unmarked = [block for block in signs if not signs[block] and block.element.tag == "p"]
    if total < _SMALL_PAGE and _size(b for b in unmarked if not _is_link(b)) > max(
        _LABEL, total / 8
    ):
        return set()  # on a small page, a mere banner can outweigh the text
    weights: Counter[str] = Counter()
    for block in votes:
        weights.update(dict.fromkeys(signs[block], len(block.text)))
    return {sign for sign, weight in weights.items() if weight > total / 2} - {"<nav>"}


def _with_lookalikes(blocks: list[Block], votes: set[Block]) -> set[Block]:
    """Add prose that is marked up as the voted prose is: the rest of an article cut by adverts."""
    shapes = {block: _shape(block) for block in blocks if _is_prose(block)}
    voted = Counter(shape for block, shape in shapes.items() if block in votes)
    return votes | {block for block, shape in shapes.items() if voted[shape] >= 2}


def _shape(block: Block) -> tuple[object, ...]:
    nearest = ((e.tag, *e.get("class", "").split()[:1]) for e in block.path[:3])
    return (len(block.path), *nearest)


def _container(blocks: list[Block], candidates: set[Block], votes: set[Block]) -> HtmlElement:
    scores: dict[HtmlElement, float] = defaultdict(float)
    for block in blocks:
        size = len(block.text)
        if block not in candidates:
            weight = -0.02 * size  # it is left out anyway, but it hints at the text's edge
        elif _is_link(block):
            weight = -0.5 * size
        elif block in votes or block.kind == "code":
            weight = max(size - _LABEL, 0.2 * size)
        else:
            weight = 0 if block.kind == "table" else -0.4 * size
        for element in block.path:
            scores[element] += weight
    # Among short lines and many links, one line alone can score best.
    held: dict[HtmlElement, int] = defaultdict(int)
    for block in votes:
        size = 0 if _is_link(block) else len(block.text)
        for element in block.path:
            held[element] += size
    least = _LEAST_HELD * max(held.values())
    holders = (element for element in scores if held.get(element, -1) >= least)
    return max(holders, key=scores.__getitem__)


def _trim(blocks: list[Block], votes: set[Block]) -> list[Block]:
    """Cut what stands before the first and after the last block that is surely text."""
    parents = {b.element.getparent() for b in blocks if b in votes and b.element.tag == "p"}
    sure = [
        index
        for index, block in enumerate(blocks)
        if block.kind in ("code", "table")
        or (block.kind != "heading" and block in votes)
        or any(e.tag in ("p", "ul", "ol") and e.getparent() in parents for e in block.path[:2])
    ]
    if not sure:
        return blocks
    while len(sure) > 3 and is_appeal(blocks[sure[-1]]):
        sure.pop()
    start = sure[0]
    while start and blocks[start - 1].kind == "heading":
        start -= 1
    return blocks[start : sure[-1] + 1]


def _without_header(blocks: list[Block]) -> list[Block]:
    """Drop a headline that stands apart from the text, and what leads up to it."""
    for index, (block, following) in enumerate(pairwise(blocks[:6])):
        if block.kind in ("code", "table") or _is_prose(block):
            break
        if block.element.tag == "h1":
            in_the_flow = block.element.getparent() in following.path[1:3]
            return blocks[index if in_the_flow else index + 1 :]
    return blocks


def _standfirst(blocks: list[Block], first: Block) -> list[Block]:
    """The opening lines that stand apart from the body, between it and the headline."""
    before = blocks[: blocks.index(first) + 1]
    headlines = [index for index, block in enumerate(before) if block.element.tag == "h1"]
    between = before[headlines[-1] + 1 : -1] if headlines else []
    prose = list(filter(_is_prose, between))
    if _size(prose) < _OPENING:
        return list(filter(_is_prose, between[:8]))[:2]
    # So much is the text's first part: an abstract above a longer list of references.
    return [b for b in between[: between.index(prose[-1]) + 1] if _is_prose(b) or _is_section(b)]


def _is_section(block: Block) -> bool:
    return block.kind == "heading" and not _is_link(block)


def _is_prose(block: Block) -> bool:
    return block.kind == "text" and len(block.text) >= _PROSE and block.linked < 0.5


def _is_link(block: Block) -> bool:
    if block.linked <= 0.8 or block.kind == "table":
        return False
    return block.kind != "heading" or not block.element.xpath(".//a[starts-with(@href, '#')]")


def _size(blocks: Iterable[Block]) -> int:
    return sum(len(block.text) for block in blocks)
