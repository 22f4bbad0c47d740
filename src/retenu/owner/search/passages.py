"""The parts of a filed deposit that search reads, and the passage that it shows."""

import html
from collections.abc import Iterator
from itertools import chain

from retenu.home import Home
from retenu.owner.search.tokenise import around, count_in
from retenu.records import read_archive
from retenu.records.outcome import TEXT, Outcome
from retenu.system.text import one_line
from retenu.text.markdown import plain


def of_note(home: Home, outcome: Outcome) -> Iterator[str]:
    """Without the headings and remarks that every note has, or "model" would find them all."""
    yield outcome.why
    body = read_archive.note_body(home, outcome).rpartition("\n## Source\n")[0]
    for line in body.splitlines():
        if not line.startswith(("#", "*")):  # a source's own would be escaped
            yield html.unescape(plain(line))


def of_source(home: Home, outcome: Outcome) -> Iterator[str]:
    paragraph: list[str] = []
    for line in chain(read_archive.lines(home, outcome, TEXT), [""]):
        paragraph.append(line)
        if not line.strip() or len(paragraph) >= 40:
            yield plain("".join(paragraph))
            paragraph = []


def snippet(home: Home, outcome: Outcome, wanted: list[str]) -> str:
    """From the first passage that holds most of what is wanted, or else from the summary."""
    best, most = outcome.summary, 0
    for passage in chain(of_source(home, outcome), of_note(home, outcome)) if wanted else ():
        if passage != outcome.title and (count := count_in(passage, wanted)) > most:
            best, most = passage, count
            if most == len(wanted):
                break
    return one_line(around(best, wanted))
