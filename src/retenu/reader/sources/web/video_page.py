"""Read a web page, unless it is chiefly a player: then its video is the source."""

import re

from lxml.html import HtmlElement

from retenu.reader.detour import Detour, Need
from retenu.reader.sources.input import Raw
from retenu.reader.sources.web.read import read_html
from retenu.reader.sources.web.tree import parse
from retenu.reader.video.links import is_video_link
from retenu.spool.card import Document
from retenu.system.errors import Code, Failure

# The most text that a video's page may have: a caption, or a longer description if the page
# declares that it is a video.
_MAX_CAPTION_LENGTH, _MAX_DESCRIPTION_LENGTH = 300, 1_500
_PLAYER_TAG = re.compile(
    rb"<(?:video|audio|iframe)\b|og:(?:video|audio)|(?:Video|Audio)Object", re.I
)


def read_page(raw: Raw) -> Document | Detour:
    try:
        document = read_html(raw)
    except Failure as failure:
        if failure.code == Code.EMPTY and _is_mostly_a_player(raw, 0):
            return Detour(need=Need.VIDEO)
        raise
    # A saved page may point to files beside it, which are not part of the deposit.
    raw.pictures[:] = [each for each in raw.pictures if each.is_on_the_web or each.data_address]
    return Detour(need=Need.VIDEO) if _is_mostly_a_player(raw, len(document.text)) else document


def _is_mostly_a_player(raw: Raw, text_size: int) -> bool:
    if not (raw.url and raw.may_be_video) or text_size > _MAX_DESCRIPTION_LENGTH:
        return False
    data = raw.read()
    if not _PLAYER_TAG.search(data):
        return False
    root = parse(data, raw.content_type)
    og_type = root.xpath("string(//meta[@property='og:type']/@content)").lower()
    declares_video = og_type.startswith(("video", "music"))
    has_video = _has_player(root) or (declares_video and _names_media(root))
    return has_video and (declares_video or text_size <= _MAX_CAPTION_LENGTH)


def _has_player(root: HtmlElement) -> bool:
    for player in root.iter("video", "audio", "iframe"):
        if next(player.iterancestors("aside", "nav", "footer"), None) is not None:
            continue
        if player.tag == "iframe":
            if is_video_link(re.sub("^//", "https://", player.get("src", ""))):
                return True
            continue
        # A backdrop, an animation or a notification's sound has no controls.
        attributes = set(player.attrib)
        is_decoration = player.tag == "audio" or attributes & {"loop", "muted"}
        if ("controls" in attributes or not is_decoration) and player.xpath("@src | source/@src"):
            return True
    return False


def _names_media(root: HtmlElement) -> bool:
    named = "//meta[starts-with(@property, 'og:video') or starts-with(@property, 'og:audio')]"
    described = root.xpath("//script[@type='application/ld+json']/text()")
    return bool(root.xpath(named) or re.search("(?:Video|Audio)Object", "".join(described)))
