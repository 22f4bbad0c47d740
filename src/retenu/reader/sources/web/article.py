"""Choose the blocks that make a page's main text.

Extractors are good at finding where the text is, but they drop code, table rows and sometimes half
an article. So the blocks that they find are only seeds: we take the element that best contains the
seeds, and keep everything in it that is not boilerplate.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from lxml.html import HtmlElement

from retenu.reader.sources.web.blocks import Block, BlockKind
from retenu.reader.sources.web.boilerplate import (
    SLIDESHOW_NAME,
    boilerplate_markers,
    is_call_to_action,
    is_filler,
    points_to_other_stories,
)
from retenu.reader.sources.web.find_main_text import find_seeds
from retenu.reader.sources.web.other_stories import other_stories
from retenu.reader.sources.web.side_content import side_content

# Sizes, in characters.
_MAX_LABEL_LENGTH = 40  # a block this short may just be a date or a button
_MIN_PROSE_LENGTH = 80
_MAX_INTRO_LENGTH = 200
_MAX_STANDFIRST_LENGTH = 800
_SMALL_PAGE_LENGTH = 1_000
_MIN_FULL_ARTICLE_LENGTH = 2_000

_MIN_SEED_SHARE = 0.25  # the share of the seeds' text that an element needs to be the article


def main_blocks(root: HtmlElement, blocks: list[Block]) -> list[Block]:
    markers = _inherited_markers(blocks)
    if not any(markers.values()) and not any(map(_is_link, blocks)):
        # No menus or links surround the text, as in a fragment, an export or a hand-written page.
        return blocks
    prose = [block for block in blocks if _is_prose(block) and not markers[block]]
    for block in other_stories(blocks, prose):
        del markers[block]
    blocks = list(markers)
    seeds = find_seeds(root, markers) or set(blocks)
    wrappers = _wrapper_markers(markers, seeds)
    wrappers -= _inset_slideshows(markers, wrappers)
    candidates = [block for block in blocks if markers[block] <= wrappers and not is_filler(block)]
    if not candidates:
        return []
    seeds = _with_lookalikes(candidates, seeds.intersection(candidates)) or set(candidates)
    container = _container(blocks, set(candidates), seeds)
    inside = [block for block in candidates if container in block.path]
    if index := _index_around(inside, candidates):
        return index
    unlinked = [block for block in inside if not _is_link(block)]
    if _size(unlinked) < _size(inside) / 2:
        # The page is mostly a list of links, so the links are its content.
        return inside
    body = _without_header(_trim(unlinked, seeds))
    own_markers = {block: markers[block] - wrappers for block in blocks} if wrappers else markers
    kept = side_content(blocks, body, container, own_markers)
    kept.update(_standfirst(candidates, body[0]), body)
    return [block for block in blocks if block in kept]


def _index_around(inside: list[Block], candidates: list[Block]) -> list[Block]:
    """A blog's front page has no article: its few lines of text introduce a list of posts."""
    main = next((e for e in inside[0].path if e.tag == "main"), None) if inside else None
    if main is None or _size(block for block in inside if not _is_link(block)) > _MAX_INTRO_LENGTH:
        return []
    listed = [block for block in candidates if main in block.path]
    titles = [block for block in listed if block.kind == BlockKind.HEADING and _is_link(block)]
    return listed if len(titles) >= 3 else []


def _inherited_markers(blocks: list[Block]) -> dict[Block, set[str]]:
    """Each block's boilerplate markers, including those of its ancestors."""
    known: dict[HtmlElement, set[str]] = {}
    for block in blocks:
        new: list[HtmlElement] = []
        markers: set[str] = set()
        for element in block.path:
            if element in known:
                markers = known[element]
                break
            new.append(element)
        for element in reversed(new):
            own = boilerplate_markers(element)
            known[element] = markers = markers | own if own else markers
    return {block: known[block.element] for block in blocks}


def _wrapper_markers(markers: dict[Block, set[str]], seeds: set[Block]) -> set[str]:
    """The markers that cover most of the text, and so do not mean boilerplate on this page.

    Examples are a wrapper of class "content-sidebar" and a page-wide form.
    """
    total = _size(seeds)
    unmarked = [block for block in markers if not markers[block] and block.element.tag == "p"]
    unmarked_size = _size(block for block in unmarked if not _is_link(block))
    if total < _SMALL_PAGE_LENGTH and unmarked_size > max(_MAX_LABEL_LENGTH, total / 8):
        return set()  # on a small page, a mere banner can outweigh the text
    weights: Counter[str] = Counter()
    for block in seeds:
        weights.update(dict.fromkeys(markers[block], len(block.text)))
    return {marker for marker, weight in weights.items() if weight > total / 2} - {"<nav>"}


def _inset_slideshows(markers: dict[Block, set[str]], wrappers: set[str]) -> set[str]:
    """A slideshow's captions can outweigh the article that it is set in."""
    slideshows = set(filter(SLIDESHOW_NAME.search, wrappers))
    if not slideshows:
        return set()
    others = wrappers - slideshows
    prose = (block for block in markers if markers[block] <= others and _is_prose(block))
    return slideshows if _size(prose) > _MIN_FULL_ARTICLE_LENGTH else set()


def _with_lookalikes(blocks: list[Block], seeds: set[Block]) -> set[Block]:
    """Add prose with the same markup as the seeds, such as the rest of an article after an ad."""
    shapes = {block: _markup_shape(block) for block in blocks if _is_prose(block)}
    seed_shapes = Counter(shape for block, shape in shapes.items() if block in seeds)
    return seeds | {block for block, shape in shapes.items() if seed_shapes[shape] >= 2}


def _markup_shape(block: Block) -> tuple[object, ...]:
    nearest = ((e.tag, *e.get("class", "").split()[:1]) for e in block.path[:3])
    return (len(block.path), *nearest)


def _container(blocks: list[Block], candidates: set[Block], seeds: set[Block]) -> HtmlElement:
    """The element with the most seed text and the least of everything else."""
    scores: dict[HtmlElement, float] = defaultdict(float)
    for block in blocks:
        size = len(block.text)
        if block not in candidates:
            # It is dropped anyway, but suggests that this element reaches beyond the article.
            weight = -0.02 * size
        elif _is_link(block):
            weight = -0.5 * size
        elif block in seeds or block.kind == BlockKind.CODE:
            weight = max(size - _MAX_LABEL_LENGTH, 0.2 * size)
        else:
            weight = 0 if block.kind == BlockKind.TABLE else -0.4 * size
        for element in block.path:
            scores[element] += weight
    # On a page of short lines and links, a single line could score best. Require the element to
    # contain a fair share of the seeds.
    seed_sizes: dict[HtmlElement, int] = defaultdict(int)
    for block in seeds:
        size = 0 if _is_link(block) else len(block.text)
        for element in block.path:
            seed_sizes[element] += size
    min_seed_size = _MIN_SEED_SHARE * max(seed_sizes.values())
    holders = (element for element in scores if seed_sizes.get(element, -1) >= min_seed_size)
    return max(holders, key=scores.__getitem__)


def _trim(blocks: list[Block], seeds: set[Block]) -> list[Block]:
    """Cut what stands before the first and after the last block that is surely text."""
    parents = {b.element.getparent() for b in blocks if b in seeds and b.element.tag == "p"}
    sure = [
        index
        for index, block in enumerate(blocks)
        if block.kind in (BlockKind.CODE, BlockKind.TABLE)
        or (block.kind != BlockKind.HEADING and block in seeds)
        or any(e.tag in ("p", "ul", "ol") and e.getparent() in parents for e in block.path[:2])
    ]
    if not sure:
        return blocks
    while len(sure) > 3 and _is_sign_off(blocks[sure[-1]]):
        sure.pop()
    start = sure[0]
    while start and blocks[start - 1].kind == BlockKind.HEADING:
        start -= 1
    return blocks[start : sure[-1] + 1]


def _is_sign_off(block: Block) -> bool:
    is_title = block.text.endswith(":") and points_to_other_stories(block)
    return is_title or is_call_to_action(block)


def _without_header(blocks: list[Block]) -> list[Block]:
    """Drop a headline that stands apart from the text, and what leads up to it."""
    for index, (block, following) in enumerate(pairwise(blocks[:6])):
        if block.kind in (BlockKind.CODE, BlockKind.TABLE) or _is_prose(block):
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
    if _size(prose) < _MAX_STANDFIRST_LENGTH:
        return list(filter(_is_prose, between[:8]))[:2]
    # This much prose is the first part of the text, such as an abstract above a longer list of
    # references.
    return [b for b in between[: between.index(prose[-1]) + 1] if _is_prose(b) or _is_section(b)]


def _is_section(block: Block) -> bool:
    return block.kind == BlockKind.HEADING and not _is_link(block)


def _is_prose(block: Block) -> bool:
    return (
        block.kind == BlockKind.TEXT and len(block.text) >= _MIN_PROSE_LENGTH and block.linked < 0.5
    )


def _is_link(block: Block) -> bool:
    if block.linked <= 0.8 or block.kind == BlockKind.TABLE:
        return False
    return block.kind != BlockKind.HEADING or not block.element.xpath(
        ".//a[starts-with(@href, '#')]"
    )


def _size(blocks: Iterable[Block]) -> int:
    return sum(len(block.text) for block in blocks)
