"""Turn a model's claims into key points, each with a quote that code found and copied."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from retenu.reader.language import detect
from retenu.reader.summarisers.excerpts.attribution import unattributed
from retenu.reader.summarisers.llm.borrowed_claims import lacks_attribution
from retenu.reader.summarisers.llm.evidence import Evidence
from retenu.reader.summarisers.llm.reply import Claim
from retenu.reader.summarisers.llm.thirds import thirds
from retenu.reader.summarisers.llm.unsourced_numbers import numbers_in, source_numbers
from retenu.reader.summarisers.sentences import Sentence
from retenu.reader.summarisers.stop_words import stop_words
from retenu.spool.card import Document, Point

_MAX_POINTS = 8


@dataclass(frozen=True)
class _Candidate:
    point: Point
    index: int  # of the quote's first sentence
    translated: bool


class Points:
    """Collects the claims of each reply about one document, and chooses among them."""

    def __init__(
        self, document: Document, sentences: list[Sentence], source: str | None, target: str | None
    ):
        """`source` and `target` are the codes of the document's language and of the note's."""
        self._text, self._sentences = document.text, sentences
        self._source, self._target = source, target
        self._figures = source_numbers("\n".join([document.title, *(s.text for s in sentences)]))
        self._borrowed = unattributed(sentences)
        self._sections: list[range] = []
        self._candidates: dict[str, _Candidate] = {}
        self._rejected = 0

    def add(self, chunk: range, claims: Sequence[Claim]) -> None:
        """`chunk` holds the indexes of the sentences that the model saw, numbered from 1."""
        seen = self._sentences[chunk.start : chunk.stop]
        # A model does not always write in the language that it was asked for.
        written = detect(" ".join(claim.text for claim in claims)) or self._target
        translated = written != self._source and (self._source or self._target) is not None
        evidence = Evidence(self._text, seen, stop_words(self._source) | stop_words(written))
        if not self._sections or chunk.start >= self._sections[-1].stop:
            self._sections += thirds(self._sentences, chunk)
        for claim in claims:
            found = evidence.find(claim, translated=translated)
            span = found or _cited(claim, len(seen))
            if not span or not claim.text:
                self._rejected += 1
                continue
            first, last = seen[span[0]], seen[span[-1]]
            quote = self._text[first.offset : last.end]
            is_borrowed = all(seen[index].offset in self._borrowed for index in span)
            if is_borrowed and lacks_attribution(claim.text, quote):
                self._rejected += 1
                continue
            point = Point(
                text=claim.text,
                quote=quote,
                offset=first.offset,
                unsourced_figure=not numbers_in(claim.text) <= self._figures,
                unsupported=found is None,
            )
            self._candidates.setdefault(claim.text, _Candidate(point, chunk[span[0]], translated))

    def covers(self, span: range) -> bool:
        return any(candidate.index in span for candidate in self._kept())

    def dropped(self) -> int:
        return self._rejected + len(self._candidates) - len(self._kept())

    def choose(self) -> tuple[Point, ...]:
        """Each section's first point, then its second, given in the source's order."""
        kept = sorted(self._kept(), key=lambda candidate: candidate.point.unsupported)
        groups = [[c.point for c in kept if c.index in section] for section in self._sections]
        groups = [group for group in groups if group]
        if len(groups) > _MAX_POINTS:
            step = (len(groups) - 1) / (_MAX_POINTS - 1)
            groups = [groups[round(n * step)] for n in range(_MAX_POINTS)]
        ranked = [point for rank in zip_longest(*groups) for point in rank if point]
        return tuple(sorted(ranked[:_MAX_POINTS], key=lambda point: point.offset))

    def _kept(self) -> list[_Candidate]:
        """An unsupported point stays, marked, if it is a translation or if there is no other.

        A true translation may share no term with its source.
        """
        candidates = list(self._candidates.values())
        return [c for c in candidates if c.translated or not c.point.unsupported] or candidates


def _cited(claim: Claim, sentence_count: int) -> range | None:
    if claim.sentence and claim.sentence <= sentence_count:
        return range(claim.sentence - 1, claim.sentence)
    return None
