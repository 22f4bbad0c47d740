"""What the index holds of one note."""

from collections.abc import Iterator
from typing import NamedTuple

from retenu.owner.recall.memory import Memory
from retenu.owner.recall.passages import cut
from retenu.owner.recall.stems import STOP_WORDS, spelling, stem
from retenu.owner.recall.tokenise import words, written_words
from retenu.text.markdown import plain

_MAX_PARAGRAPH_LINES = 40


class Stems(NamedTuple):
    """Each stem has a space of its own on both sides, so `str.count` counts it."""

    owners: str  # the owner's reasons, tags, title and highlights
    heading: str  # the title, all the tags, and the author
    details: str  # the address, and what was written about the source
    passages: list[str]

    def joined(self) -> str:
        return "\n".join([self.owners, self.heading, self.details, *self.passages])

    @classmethod
    def split(cls, joined: str) -> "Stems":
        owners, heading, details, *passages = joined.split("\n")
        return cls(owners, heading, details, passages)


class Entry(NamedTuple):
    words: list[str]  # for exact matches: one text for each column of the `words` table
    stems: Stems
    vocabulary: set[tuple[str, str]]  # each word with its stem


def entry_of(memory: Memory, owner_tags: list[str]) -> Entry:
    outcome, lang = memory.outcome, memory.document.lang
    owners, titles = [outcome.why, *owner_tags], [outcome.title]
    if outcome.has_owners_title:  # the source's own title still finds the note
        owners, titles = [outcome.title, *owners], [memory.document.title]
    owners += [plain(highlight.text) for highlight in outcome.highlights]
    labels = [*outcome.tags_and_keywords, memory.document.author or ""]
    details = [outcome.source, outcome.url or "", memory.document.saved_from or ""]
    details += synthesis_lines(memory)
    vocabulary: set[str] = set()

    def stems_of(text: str) -> str:
        kept = [word for word in written_words(text) if word not in STOP_WORDS]
        vocabulary.update(kept)
        return f" {'  '.join([stem(word, lang) for word in kept])} "

    stems = Stems(
        stems_of(" ".join(owners)),
        stems_of(" ".join([*titles, *labels])),
        stems_of(" ".join(details)),
        [stems_of(plain(memory.text[start:end])) for start, end in cut(memory.text)],
    )
    columns = (owners, titles, labels, details, paragraphs(memory.text))
    return Entry(
        [" ".join(words("\n".join(column))) for column in columns],
        stems,
        {(spelling(word), stem(word, lang)) for word in vocabulary},
    )


def synthesis_lines(memory: Memory) -> Iterator[str]:
    yield from memory.synthesis.summary.split("\n")
    yield from (point.text for point in memory.synthesis.all_points())
    yield from (text for change in memory.outcome.changes for text in change)


def paragraphs(markdown: str) -> Iterator[str]:
    """As plain text."""
    paragraph: list[str] = []
    for line in [*markdown.split("\n"), ""]:
        paragraph.append(line)
        if not line.strip() or len(paragraph) >= _MAX_PARAGRAPH_LINES:
            yield plain("\n".join(paragraph))
            paragraph = []
