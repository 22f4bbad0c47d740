"""Find a fact-check's verdict, so that its note does not open with the claim."""

from itertools import pairwise
from typing import NamedTuple

from retenu.reader.summarisers.excerpts import attribution, claim_phrases, phrases
from retenu.reader.summarisers.sentences import Sentence
from retenu.spool.card import Document

_QUOTATION_MARKS = ('"', "“", "«")
_OPENING_SENTENCES = 15
_MAX_LABEL_LENGTH = 30
_MAX_BARE_REFUTATION_LENGTH = 40


class Verdict(NamedTuple):
    """`opening` starts the summary, and `claim` is what it judges."""

    opening: str
    claim: str
    offsets: frozenset[int]  # of the sentences that the opening holds


class _Field(NamedTuple):
    name: str
    value: str
    offset: int


def find_verdict(document: Document, sentences: list[Sentence]) -> Verdict | None:
    claims, ratings = [], []
    for sentence, following in pairwise([*sentences, *sentences[-1:]]):
        start = phrases.fold(sentence.text[:_MAX_LABEL_LENGTH])
        if claim_phrases.CLAIM_HEADING.match(start):
            claims.append(_field(sentence, following))
        elif claim_phrases.RATING_HEADING.match(start):
            ratings.append(_field(sentence, following))
    # With several claims, no one verdict speaks for the whole text.
    if ratings and len({claim.value for claim in claims}) == 1:
        claim, rating = claims[0], ratings[0]
        colon = _colon(document.lang)
        opening = (
            f"{rating.name}{colon}{rating.value.rstrip('.')}. "
            f"{claim.name}{colon}{_quoted(claim.value, document.lang)}"
        )
        return Verdict(opening, claim.value, frozenset({claim.offset, rating.offset}))
    if claims or claim_phrases.FACT_CHECK_TITLE.search(phrases.fold(document.title)):
        return _verdict_in_prose(sentences, document.lang)
    return _verdict_on_opening_quotation(sentences)


def _verdict_on_opening_quotation(sentences: list[Sentence]) -> Verdict | None:
    """A fact-check with no label opens with the claim as a quotation, and judges it soon after."""
    prose = [s for s in sentences[:_OPENING_SENTENCES] if not s.is_heading]
    if not prose or not (prose[0].in_block_quote or prose[0].text.startswith(_QUOTATION_MARKS)):
        return None
    borrowed = attribution.unattributed(prose)
    for sentence in prose if prose[0].offset in borrowed else ():
        folded = phrases.fold(sentence.text)
        if sentence.offset not in borrowed and claim_phrases.judges_a_claim(folded):
            return Verdict(sentence.text, "", frozenset({sentence.offset}))
    return None


def _field(sentence: Sentence, following: Sentence) -> _Field:
    """A field is "Rating: False", or a heading with its value under it."""
    name, _, value = sentence.text.partition(":")
    if value.strip():
        return _Field(name.strip(), value.strip(), sentence.offset)
    return _Field(name.strip(), following.text, following.offset)


def _verdict_in_prose(sentences: list[Sentence], lang: str | None) -> Verdict | None:
    prose = [s for s in sentences if not s.is_heading]
    borrowed = attribution.unattributed(prose)
    for before, sentence in pairwise([*prose[:1], *prose]):
        folded = phrases.fold(sentence.text)
        if sentence.offset in borrowed or folded.endswith("?"):
            continue
        if claim_phrases.REFUTATION.match(folded) and before is not sentence:
            # "That is false" means nothing without what it denies.
            is_bare = len(folded) <= _MAX_BARE_REFUTATION_LENGTH
            denial = sentence.text.rstrip(".! ") + _colon(lang) if is_bare else f"{sentence.text} "
            claim = _quoted(before.text, lang)
            opening = denial + (claim if is_bare else f"({claim})")
            return Verdict(opening, before.text, frozenset({before.offset, sentence.offset}))
        # Someone who is reported to call a thing false may be the one who is being checked.
        if claim_phrases.VERDICT.search(folded) and not claim_phrases.REPORTING.search(folded):
            return Verdict(sentence.text, "", frozenset({sentence.offset}))
    return None


def _colon(lang: str | None) -> str:
    return " : " if lang == "fr" else ": "


def _quoted(text: str, lang: str | None) -> str:
    if text.startswith(_QUOTATION_MARKS):
        return text
    return f"« {text} »" if lang == "fr" else f"“{text}”"
