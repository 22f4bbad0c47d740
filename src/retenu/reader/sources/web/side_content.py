"""Find what belongs to an article although it stands beside its paragraphs.

Warnings, footnotes, captions, folded answers, ingredients and lists of links have the markup of
boilerplate. What tells them apart is their name, or their place within the article.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import filterfalse, groupby, pairwise, takewhile

from lxml.html import HtmlElement

from retenu.reader.sources.web.blocked_pages import offers_the_rest
from retenu.reader.sources.web.blocks import Block, BlockKind
from retenu.reader.sources.web.boilerplate import (
    WARNING_NAME,
    is_call_to_action,
    is_date_marker,
    is_filler,
    letters,
    may_hold_facts,
    only_sets_apart,
    points_to_other_stories,
)
from retenu.reader.sources.web.folded import is_fold
from retenu.reader.sources.web.link_lists import is_outward_link, links_in_the_text

_BOX_NAME = re.compile(
    r"(?<![a-z])(?:callout|alert|important|note|tip|hint|fact|info(?=-?box)|claim|verdict"
    r"|correction|references|key-?(?:points|facts|takeaways))(?:box)?(?![a-z])",
    re.I,
)
# These may stand outside the article's element, in a column or a section of their own.
_APPENDIX_NAME = re.compile(r"(?:foot|end|side|margin)-?note|ingr[eé]dient|zutaten", re.I)
_APPENDIX_TITLE = re.compile(
    r"(?:(?:foot|end)notes|ingr[eé]dient[ei]?s?|zutaten|(?:the )?claim|affirmation|behauptung)"
    r"(?: (?:for|pour|für) .{1,20}| \(.{1,20}\))?\s*(?::|$)",
    re.I,
)
_NOTES_TITLE = re.compile(r"(?:notes?|r[eé]f[eé]rences|sources|anmerkungen|quellen)\s*:?", re.I)
_VERDICT_TITLE = re.compile(r"(?:our |the )?(?:rating|verdict|ruling|bewertung)\s*(?::|$)", re.I)
_AMENDMENT = re.compile(
    r"(?:update|correction|clarification|editor.s note|rectificatif|korrektur)\b[^:]{0,30}:.{20}",
    re.I,
)
_CAPTION_NAME = re.compile(r"caption|l[eé]gende", re.I)
_CREDIT = re.compile(
    r"\W*(?:©|\(c\)|(?:photo(?:graph)?|image|picture|foto|bild|illustration|cr[eé]dit|copyright)s?"
    r"(?: credits?| photo| source)?\s*(?::|©|/|by\b|copyright|courtesy|via\b))",
    re.I,
)
_COPYRIGHT = re.compile(r"©|\(c\)", re.I)
_SENTENCE_END = re.compile(r"[.。](?:\s|$)|。")
_NOTE_MARK = re.compile(r"\W*(?:note ?)?(?:\d{1,3}|[a-z]|[ivx]{1,5})?\W*", re.I)
_MIN_CAPTION_LENGTH = 25  # characters; a shorter one is a name or a credit, unless it has a figure
_MAX_BOX_BLOCKS = 80


def side_content(
    blocks: list[Block], body: list[Block], container: HtmlElement, markers: dict[Block, set[str]]
) -> set[Block]:
    """The blocks to add to `body`. `markers` are those that mean boilerplate on this page."""
    kept = set(body)
    body_elements = {element for block in body for element in block.path}
    scope = next(container.iterancestors("article"), container)
    span = set(blocks[blocks.index(body[0]) : blocks.index(body[-1])])
    others = [
        block for block in blocks if block not in kept and all(map(only_sets_apart, markers[block]))
    ]
    appendices = {*_titled_boxes(blocks, body_elements), *_footnotes(body, body_elements)}
    found: set[Block] = set()
    # A box is the outermost element that holds none of the body.
    wrappers = {b: list(takewhile(lambda e: e not in body_elements, b.path)) for b in others}
    for _, group in groupby(others, key=lambda block: wrappers[block][-1:]):
        box = list(group)
        is_text = _reads_as_text(box)
        has_notes = len(box) > 1 and bool(_NOTES_TITLE.fullmatch(box[0].text))
        for block in filterfalse(is_filler, box):
            around = wrappers[block]
            if any(e in appendices or _is_appendix(e) for e in around):
                found.add(block)
            elif scope not in block.path:
                continue
            elif has_notes or _is_amendment(block) or any(map(_is_warning, around)):
                found.add(block)
            elif block.kind == BlockKind.TEXT and any(map(_is_caption, around)):
                if container in block.path and _says_something(block, block in span):
                    found.add(block)
            elif is_text and (any(map(_is_named_box, around)) or _is_inset(block, around, span)):
                found.add(block)
    found = _without_repeats([block for block in others if block in found], body)
    found.update(_facts_in_forms(blocks, markers, appendices, body_elements))
    found.update(_timeline_dates(blocks, markers, span & kept))
    unmarked = [block for block in blocks if container in block.path and not markers[block]]
    return found | set(links_in_the_text(unmarked, kept | found, span))


def _facts_in_forms(
    blocks: list[Block],
    markers: dict[Block, set[str]],
    appendices: set[HtmlElement],
    body_elements: set[HtmlElement],
) -> Iterator[Block]:
    """Ingredients to tick in a form, or a claim and its rating among a post's details."""
    for block in blocks:
        own = markers[block]
        if own and all(map(may_hold_facts, own)) and not all(map(only_sets_apart, own)):
            around = takewhile(lambda element: element not in body_elements, block.path)
            is_fact = any(e in appendices or _is_appendix(e) for e in around)
            if is_fact and block.linked <= 0.8 and not is_filler(block):
                yield block


def _timeline_dates(
    blocks: list[Block], markers: dict[Block, set[str]], body: set[Block]
) -> list[Block]:
    """Dates that each head a part of the text. One alone is the article's own date."""
    dates = [
        block
        for block, following in pairwise(blocks)
        if following in body and markers[block] and all(map(is_date_marker, markers[block]))
    ]
    return dates if len({block.text for block in dates}) > 1 else []


def _is_inset(block: Block, around: list[HtmlElement], span: set[Block]) -> bool:
    """Whether a box with no telling name is set between the paragraphs, or is a plain aside."""
    if block in span:
        return block.linked <= 0.8
    is_aside = bool(around) and around[-1].tag == "aside" and not around[-1].get("class")
    return is_aside and block.linked <= 0.8 and any(e.tag == "article" for e in block.path)


def _reads_as_text(box: list[Block]) -> bool:
    size = sum(len(block.text) for block in box)
    is_linked = sum(block.linked * len(block.text) for block in box) > 0.4 * size
    return not (
        is_linked
        or points_to_other_stories(box[0])
        or any(block.kind == BlockKind.HEADING and is_outward_link(block) for block in box)
        or any(map(is_call_to_action, box))
        or offers_the_rest(box)
    )


def _is_amendment(block: Block) -> bool:
    return block.linked < 0.5 and bool(_AMENDMENT.match(block.text))


def _is_warning(element: HtmlElement) -> bool:
    return _matches(WARNING_NAME, _names(element))


def _is_named_box(element: HtmlElement) -> bool:
    return is_fold(element) or _matches(_BOX_NAME, _names(element))


def _is_appendix(element: HtmlElement) -> bool:
    return _matches(_APPENDIX_NAME, _names(element))


def _is_caption(element: HtmlElement) -> bool:
    if element.tag in ("figure", "figcaption"):
        return True
    return any(_matches(_CAPTION_NAME, e.get("class", "")) for e in (element, *element[:3]))


def _names(element: HtmlElement) -> str:
    return f"{element.get('class', '')} {element.get('role', '')} {element.get('itemprop', '')}"


@lru_cache(maxsize=4096)
def _matches(pattern: re.Pattern[str], names: str) -> bool:
    return bool(pattern.search(names))


def _says_something(caption: Block, is_within_text: bool) -> bool:
    text = caption.text
    if (_CREDIT.match(text) and not text.endswith(".")) or caption.linked > 0.8:
        return False
    if any(map(str.isdigit, text)) or _SENTENCE_END.search(text, _MIN_CAPTION_LENGTH):
        return True
    # The picture above a text is a decoration, unless its caption is a sentence or has a figure.
    is_declared = is_within_text and any(e.tag == "figcaption" for e in caption.path[:3])
    return is_declared and len(text) >= _MIN_CAPTION_LENGTH and not _COPYRIGHT.search(text)


def _titled_boxes(blocks: list[Block], body_elements: set[HtmlElement]) -> Iterator[HtmlElement]:
    """The elements that start with a title such as "Ingredients" or "Claim"."""
    titles = [block for block in blocks if _APPENDIX_TITLE.match(block.text) and not block.linked]
    if titles:  # with no claim before it, a rating is a row of stars to click
        titles += [block for block in blocks if _VERDICT_TITLE.match(block.text)]
    for title in titles[:_MAX_BOX_BLOCKS]:
        box, *outer = list(takewhile(lambda e: e not in body_elements, title.path)) or [None]
        if box is None:
            continue
        while outer and box.getnext() is None and box.getprevious() is None:
            box = outer.pop(0)
        yield box
        if outer and box.getprevious() is None and box.tag != "dt":
            yield outer[0]
        elif (following := box.getnext()) is not None:
            yield following


def _footnotes(body: list[Block], body_elements: set[HtmlElement]) -> Iterator[HtmlElement]:
    """The elements that the text's footnote marks point to."""
    wanted = {
        link.get("href").partition("#")[2]
        for element in {block.element for block in body if block.linked}
        for link in element.iter("a")
        if "#" in link.get("href", "") and _NOTE_MARK.fullmatch(link.text_content()[:20])
    } - {""}
    for target in body[0].path[-1].xpath("//*[@id or @name]") if wanted else ():
        if target.get("id", target.get("name")) in wanted:
            note = target.getparent() if target.tag in ("a", "sup", "span") else target
            if note not in body_elements:
                yield note


def _without_repeats(found: list[Block], body: list[Block]) -> set[Block]:
    """Drop pull quotes, and captions given again for an enlarged picture."""
    if not found or len(found) > 1_000:  # each search reads the whole text
        return set(found)
    text, seen, new = letters(" ".join(block.text for block in body)).lower(), set(), set()
    for block in found:
        key = letters(block.text).lower()
        if len(key) < 30 or (key not in seen and key not in text):
            new.add(block)
        seen.add(key)
    return new
