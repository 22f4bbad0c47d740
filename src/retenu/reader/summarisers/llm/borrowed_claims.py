"""Catch a point that gives as a fact what the author only quotes or refutes."""

import re

from retenu.reader.summarisers.excerpts import claim_phrases, phrases

# A model's ways to attribute, besides the verbs with which an author reports speech.
_ATTRIBUTION = re.compile(r"\b(?:claim|alleg|believ|think|suggest|myth|pens[ae]|cro[iy]|prétend)")
_LATER_WORD = re.compile(r"(?<=[\s(])\w+")


def lacks_attribution(point: str, quote: str) -> bool:
    """For a quote that is not the author's view: whether the point fails to say so."""
    folded = phrases.fold(point)
    signs = (_ATTRIBUTION, claim_phrases.REPORTING, claim_phrases.VERDICT)
    if any(sign.search(folded) for sign in signs):
        return False
    # A name that the quote lacks is most often the speaker's.
    return all(word in quote for word in _LATER_WORD.findall(point) if word[0].isupper())
