"""What a search returns."""

from dataclasses import dataclass, field
from enum import StrEnum

from retenu.records.outcome import Outcome


class Match(StrEnum):
    EXACT = "exact"  # the note has all the words
    CLOSE = "close"


@dataclass(frozen=True)
class Hit:
    outcome: Outcome
    match: Match
    passage: str  # verbatim from the kept text, at most 700 characters
    locator: str  # the passage's page, time, section or paragraph
    snippet: str  # one short line of plain text
    offset: int = 0  # of the passage in the kept text
    stems: frozenset[str] = frozenset()  # as in `Score`


@dataclass(frozen=True)
class Results:
    hits: list[Hit]  # one for each note, the best first
    notices: list[str] = field(default_factory=list)  # sentences to show beside them


@dataclass(frozen=True)
class Score:
    """How well a note answers a query. Scores from several methods are added."""

    note: float  # on the scale of BM25, or of a cosine once meaning is added
    passages: dict[int, float]  # by position in `cut(text)`; a passage that is absent scores 0
    is_exact: bool = False
    stems: frozenset[str] = frozenset()  # those that matched, corrected and completed ones too
