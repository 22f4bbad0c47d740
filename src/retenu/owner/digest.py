"""What went in, as Markdown in which nothing from a source is active."""

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby

from retenu.home import Home
from retenu.owner.status import Item, status
from retenu.records.history import History
from retenu.records.outcome import Outcome
from retenu.spool.kinds import OutcomeKind
from retenu.system.text import one_line
from retenu.text.escape import escape_markdown

_SUMMARY_LETTERS = 240


def digest(home: Home, since: float) -> str:
    found = status(home)
    with History.open(home) as history:
        outcomes = history.since(since)
        repeats = [
            _repeat(each, history.get(each.earlier or ""))
            for each in outcomes
            if each.kind == OutcomeKind.DUPLICATE
        ]
    notes = [each for each in outcomes if each.has_own_note]
    sections = {day: list(map(_entry, group)) for day, group in groupby(notes, _day)}
    sections |= {"Duplicates": repeats, "Still held": list(map(_held, found.held))}
    counts = {"Filed": len(notes), "Duplicates": len(repeats)}
    counts |= {"Held": len(found.held), "Waiting": len(found.waiting)}
    blocks = [
        f"# What went in since {datetime.fromtimestamp(since):%Y-%m-%d %H:%M}",
        " ".join(f"{word}: {count}." for word, count in counts.items() if count)
        or "Nothing went in.",
    ]
    blocks += [f"## {name}\n\n" + "\n".join(lines) for name, lines in sections.items() if lines]
    return "\n\n".join(blocks)


def _day(outcome: Outcome) -> str:
    return f"{datetime.fromisoformat(outcome.at).astimezone():%A %Y-%m-%d}"


def _entry(outcome: Outcome) -> str:
    return "  \n  ".join(_lines(outcome))  # two spaces end a line in Markdown


def _lines(outcome: Outcome) -> Iterator[str]:
    revised = ", a revision" if outcome.kind == OutcomeKind.REVISION else ""
    yield f"- **{escape_markdown(outcome.title)}** ({_source(outcome)}{revised})"
    if outcome.summary:
        yield escape_markdown(one_line(outcome.summary, _SUMMARY_LETTERS))
    if outcome.why:
        yield f"*Why:* {escape_markdown(outcome.why)}"


def _repeat(outcome: Outcome, earlier: Outcome | None) -> str:
    return (
        f"- {_source(outcome)}: already filed as **{escape_markdown((earlier or outcome).title)}**"
    )


def _held(item: Item) -> str:
    reason = escape_markdown(f"{item.code}: {item.message}")
    return f"- {escape_markdown(item.name)} ({item.id}): {reason}"


def _source(outcome: Outcome) -> str:
    """With no scheme, and no password: a digest is made to be passed on."""
    return escape_markdown(one_line(re.sub(r"^https?://(?:[^/]*@)?", "", outcome.source), 100))
