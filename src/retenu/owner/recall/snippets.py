"""The parts of a filed deposit that search reads, and the passage that it shows."""

import html
from collections.abc import Iterator
from itertools import chain

from retenu.home import Home
from retenu.owner.recall.tokenise import around, count_in
from retenu.records import read_archive
from retenu.records.outcome import TEXT_FILE, Outcome
from retenu.system.text import one_line
from retenu.text.markdown import plain

_MAX_PARAGRAPH_LINES = 40


def of_note(home: Home, outcome: Outcome) -> Iterator[str]:
    """The note's lines, without the standard headings and remarks: those would match every note."""
    yield outcome.why
    body = read_archive.note_body(home, outcome).rpartition("\n## Source\n")[0]
    for line in body.splitlines():
        if not line.startswith(("#", "*")):  # in a source's text, these would be escaped
            yield html.unescape(plain(line))


def of_source(home: Home, outcome: Outcome) -> Iterator[str]:
    paragraph: list[str] = []
    for line in chain(read_archive.lines(home, outcome, TEXT_FILE), [""]):
        paragraph.append(line)
        if not line.strip() or len(paragraph) >= _MAX_PARAGRAPH_LINES:
            yield plain("".join(paragraph))
            paragraph = []


def snippet(home: Home, outcome: Outcome, wanted: list[str]) -> str:
    """An extract of the first passage with the most wanted phrases, or else of the summary."""
    best, best_count = outcome.summary, 0
    passages = chain(of_source(home, outcome), of_note(home, outcome)) if wanted else ()
    for passage in passages:
        if passage != outcome.title and (count := count_in(passage, wanted)) > best_count:
            best, best_count = passage, count
            if best_count == len(wanted):
                break
    return one_line(around(best, wanted))
