"""Links to one sentence of a live page, with a text fragment (`#:~:text=first,last`)."""

import re
from urllib.parse import quote as percent_encode

from retenu.text.markdown import FOOTNOTE_MARK, FORMULA, plain

_WORDS = 4  # at each end: few enough to survive a small edit of the page
_MAX_TERM = 300  # characters
# What the page shows in another form than the kept text does, or in another block.
_DIFFERS_ON_PAGE = re.compile(
    "|".join(
        (
            FORMULA.pattern,
            FOOTNOTE_MARK.pattern,
            r"[\^_]\([^()]*\)|[²³¹\u2070-\u209f]+",  # raised and lowered text
            r"^[ >]*\d+[.)] ",  # an item's number
            r"~~|\|",
        )
    ),
    re.M,
)
# A match must begin and end with a whole word. Chinese and Japanese are cut at punctuation.
_WORD = re.compile(r"[^\s、。，：；！？]+[、。，：；！？]?")


def sentence_url(url: str, text: str, offset: int, quote: str) -> str | None:
    """The link to `quote`, which is at `offset` in `text`. None if no words can be searched for."""
    runs = [run for run in _visible_runs(quote) if any(map(str.isalnum, run))]
    if not runs:
        return None
    runs = [run for run in runs if len(_WORD.findall(run)) > 1] or runs
    first = runs[0]
    ends = [word.end() for word in _WORD.finditer(first)]
    # A browser stops at the first match, so take more words while they also occur earlier.
    earlier = text[:offset].casefold()
    openings = (first[:end] for end in ends[_WORDS - 1 :])
    start = next((each for each in openings if each.casefold() not in earlier), first)
    rest = runs[-1] if len(runs) > 1 else first[len(start) :]
    starts = [word.start() for word in _WORD.finditer(rest)]
    if len(runs) == 1 and len(starts) <= _WORDS:
        terms = [first]
    else:
        terms = [start, rest[starts[-_WORDS:][0] :]]
    if max(map(len, terms)) > _MAX_TERM:
        return None
    page = url.partition(":~:")[0]
    encoded = (percent_encode(term, safe="", errors="replace") for term in terms)
    return f"{page}{'' if '#' in page else '#'}:~:text={','.join(encoded).replace('-', '%2D')}"


def _visible_runs(quote: str) -> list[str]:
    """The stretches of a quote that the page shows word for word."""
    separator = "\ufdef"  # a noncharacter, so that links and emphasis around it are still read
    lines = (plain(_DIFFERS_ON_PAGE.sub(separator, line)) for line in quote.split("\n"))
    return [run.strip() for line in lines for run in line.split(separator)]
