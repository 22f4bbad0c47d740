"""The address of an <img>, among those of `srcset`, <picture> and scripts that load it late."""

import re

from lxml.html import HtmlElement

from retenu.reader.sources.pictures import MAX_ORIGIN_LENGTH
from retenu.reader.sources.web.addresses import resolve

_LAZY_SETS = ("data-srcset", "data-lazy-srcset")
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-original-src")
# An address may have commas in it: only one at its end, or after its size, ends a candidate.
_CANDIDATE = re.compile(
    r"([^\s,]\S*?)(?:,+(?:\s|$)|\s+(?:([0-9]{1,5})(?:\.[0-9]+)?([wx]))?[^,]*|$)"
)
_ENOUGH = {"w": 1_200, "x": 2}  # a larger picture would only take longer
_MAX_SET_LENGTH = 20_000
_MAX_PLACEHOLDER_LENGTH = 400  # of a data: address


def picture_address(image: HtmlElement) -> str:
    """Absolute if the page's address is known. It is empty if there is none."""
    sources = [each for frame in image.iterancestors("picture") for each in frame.iter("source")]
    choices = (
        *(_best_of(image.get(name, "")) for name in _LAZY_SETS),
        *(image.get(name, "") for name in _LAZY_SOURCES),
        _best_of(image.get("srcset", "")),
        *(_best_of(each.get("data-srcset") or each.get("srcset", "")) for each in sources[-1:]),
        image.get("src", ""),
    )
    for choice in filter(None, map(str.strip, choices)):
        if choice[:5].lower() == "data:":
            if len(choice) > _MAX_PLACEHOLDER_LENGTH and "svg" not in choice[:20]:
                return choice
        elif choice[0] in "{[#":  # JSON for the site's own script, or a placeholder
            continue
        elif len(address := resolve(image, choice)) <= MAX_ORIGIN_LENGTH:
            return address
    return ""


def _best_of(srcset: str) -> str:
    """The smallest candidate that is large enough, or else the largest."""
    candidates = sorted(
        (int(size or 1) / _ENOUGH[unit or "x"], str(address))
        for address, size, unit in _CANDIDATE.findall(srcset[:_MAX_SET_LENGTH])
    )
    large_enough = (address for share, address in candidates if share >= 1)
    return next(large_enough, candidates[-1][1] if candidates else "")
