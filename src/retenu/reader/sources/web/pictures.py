"""Choose the pictures that belong to a page's text, and the best address of each."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from itertools import islice, takewhile

from lxml.html import HtmlElement

from retenu.reader.sources.pictures import MAX_FOUND, Picture, picture
from retenu.reader.sources.web.blocks import Block
from retenu.reader.sources.web.boilerplate import SLIDESHOW_NAME, boilerplate_markers
from retenu.reader.sources.web.picture_address import picture_address

# For each <img>, the number of the page's blocks that come before it.
Places = dict[HtmlElement, int]

_MIN_DECLARED_SIDE = 64  # pixels; for a width, twice this
_MAX_BLOCKS_BEFORE, _MAX_BLOCKS_AFTER = 12, 2  # between the text and a picture outside it
_DECORATION_CLASS = re.compile(
    r"(?<![a-z])(?:(?:gr)?avatar|icon|logo|emoji|smiley|badge|spinner|headshot|profile)s?(?![a-z])",
    re.I,
)
_DECORATION_ADDRESS = re.compile(
    r"gravatar\.com/|/(?:avatar|icon|emoji|smilie|badge|button)s?/"
    r"|/(?:spacer|blank|pixel|1x1|transparent|placeholder|logo|avatar)\.\w+(?:\?|$)",
    re.I,
)
_FRAME_MARKER = re.compile(r"^<figure>$|caption|credit|copyright", re.I)
_PIXELS = re.compile(r"([0-9]{1,5})(?:px)?")
_LARGER_VERSION = re.compile(
    r"^#|^$|\.(?:jpe?g|png|gif|webp|avif|svg)\b|attachment|/photos?/", re.I
)
_CAPTION = "figcaption | *[contains(@class, 'caption')][not(.//img)]"
_MAX_CAPTION_DEPTH = 5


def article_pictures(
    places: Places, blocks: list[Block], starts: dict[Block, int]
) -> list[Picture]:
    """`starts` has the offset in the text of each block that was kept."""
    numbers = [number for number, block in enumerate(blocks) if block in starts]
    if not places or not numbers:
        return []
    first, last = numbers[0], numbers[-1]
    holders = {element for block in starts for element in block.path}
    around_last = set(blocks[last].path)
    container = next(element for element in blocks[first].path if element in around_last)
    container = container.getparent() if container.tag == "p" else container
    near = range(max(0, first - _MAX_BLOCKS_BEFORE), first)
    headline = max((n for n in near if blocks[n].element.tag == "h1"), default=first)

    def is_in_article(image: HtmlElement, place: int) -> bool:
        ancestors = list(image.iterancestors())
        is_close = near.start <= place <= last + 1 + _MAX_BLOCKS_AFTER
        if not (headline < place <= last or (is_close and container in ancestors)):
            return False
        wrappers = [image, *takewhile(lambda element: element not in holders, ancestors)]
        return not any(map(_is_foreign, wrappers)) and not _is_teaser(image, ancestors)

    chosen = (image for image, place in places.items() if is_in_article(image, place))
    return _pictures(chosen, places, blocks, starts)


def all_pictures(places: Places, blocks: list[Block], starts: dict[Block, int]) -> list[Picture]:
    """For HTML that is all content, such as a chapter or a message."""
    return _pictures(places, places, blocks, starts)


def _pictures(
    images: Iterable[HtmlElement], places: Places, blocks: list[Block], starts: dict[Block, int]
) -> list[Picture]:
    numbers = [number for number, block in enumerate(blocks) if block in starts]
    offsets = [starts[blocks[number]] for number in numbers]
    # A picture after the last block goes at its end.
    offsets.append(offsets[-1] + len(blocks[numbers[-1]].markdown) if numbers else 0)
    found = []
    for image in islice(images, MAX_FOUND):
        address = picture_address(image)
        if address and not _is_decoration(image, address):
            offset = offsets[bisect_left(numbers, places[image])]
            found.append(picture(offset, address, _caption(image)))
    return found


def _is_foreign(element: HtmlElement) -> bool:
    markers = boilerplate_markers(element)
    if not all(_FRAME_MARKER.search(each) or SLIDESHOW_NAME.search(each) for each in markers):
        return True
    return bool(_DECORATION_CLASS.search(element.get("class", "")))


def _is_teaser(image: HtmlElement, ancestors: list[HtmlElement]) -> bool:
    """A picture that leads to another page advertises it, unless it is set as part of the text."""
    link = next((element for element in ancestors if element.tag == "a"), None)
    if link is None or _LARGER_VERSION.search(link.get("href", "")):
        return False
    is_in_text = any(e.tag in ("figure", "p") for e in ancestors[:_MAX_CAPTION_DEPTH])
    return bool(link.text_content().strip()) or not (is_in_text or _printed_caption(image))


def _is_decoration(image: HtmlElement, address: str) -> bool:
    for name, least in (("width", 2 * _MIN_DECLARED_SIDE), ("height", _MIN_DECLARED_SIDE)):
        side = _PIXELS.fullmatch(image.get(name, "").strip())
        # A picture that loads late may declare the size of its placeholder.
        if (
            side
            and int(side[1]) < least
            and not any(k.startswith("data-") and "src" in k for k in image.attrib)
        ):
            return True
    is_named_so = not address.startswith("data:") and _DECORATION_ADDRESS.search(address)
    return bool(is_named_so or _DECORATION_CLASS.search(image.get("class", "")))


def _caption(image: HtmlElement) -> str:
    return _printed_caption(image) or image.get("alt", "").strip() or image.get("title", "")


def _printed_caption(image: HtmlElement) -> str:
    for frame in islice(image.iterancestors(), _MAX_CAPTION_DEPTH):
        is_frame = frame.tag == "figure" or "caption" in frame.get("class", "")
        if is_frame and (captions := frame.xpath(_CAPTION)):
            return str(captions[0].text_content()).strip()
    return ""
