"""A general net: says so when much of the text that a source visibly holds was not kept."""

import re
from collections import Counter

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
_MIN_MISSING_WORDS = 30


def missing_text(kept: str, visible: str, tolerance: float = 0.1) -> list[str]:
    """A line for "Not read", if more than `tolerance` of the visible words are not in `kept`.

    `visible` must come from the source by a simpler route than the one that gave `kept`.
    """
    wanted = Counter(_WORD.findall(visible.casefold()))
    missing = (wanted - Counter(_WORD.findall(kept.casefold()))).total()
    if missing < _MIN_MISSING_WORDS or missing <= tolerance * wanted.total():
        return []
    return [f"about {missing:,} of the source's {wanted.total():,} words, which were not extracted"]
