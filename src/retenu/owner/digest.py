"""A summary of what went in, as Markdown. All text from a source is escaped."""

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby

from retenu.home import Home
from retenu.owner.recall.entry import paragraphs
from retenu.owner.recall.highlights import highlight_fields, highlight_line
from retenu.owner.recall.memory import Memory, load
from retenu.owner.recall.passages import cut
from retenu.owner.recall.scope import Scope
from retenu.owner.status import Item, status
from retenu.records.history import History
from retenu.records.outcome import Outcome
from retenu.spool.links.recognise_url import without_password
from retenu.spool.result_kinds import OutcomeKind
from retenu.system.text import one_line
from retenu.text.escape import escape_markdown
from retenu.text.markdown import plain

_MAX_SUMMARY_LENGTH = 240


def digest(home: Home, since: float, tags: tuple[str, ...] = (), *, quotes: bool = False) -> str:
    """With tags or quotes it has only notes: no duplicates, and nothing that is held."""
    if tags or quotes:
        return _of_notes(home, Scope(tags, since), quotes)
    unfinished = status(home)
    with History.open(home) as history:
        outcomes = history.since(since)
        duplicates = [
            _duplicate(outcome, history.get(outcome.earlier or ""))
            for outcome in outcomes
            if outcome.kind == OutcomeKind.DUPLICATE
        ]
    notes = [outcome for outcome in outcomes if outcome.has_own_note]
    counts = {
        "Filed": len(notes),
        "Duplicates": len(duplicates),
        "Held": len(unfinished.held),
        "Waiting": len(unfinished.waiting),
    }
    totals = " ".join(f"{label}: {count}." for label, count in counts.items() if count)
    sections = {day: [_entry(note) for note in group] for day, group in groupby(notes, _day)}
    sections["Duplicates"] = duplicates
    sections["Still held"] = [_held(item) for item in unfinished.held]

    heading = f"# What went in since {datetime.fromtimestamp(since):%Y-%m-%d %H:%M}"
    blocks = [heading, totals or "Nothing went in."]
    blocks += [f"## {name}\n\n" + "\n".join(lines) for name, lines in sections.items() if lines]
    return "\n\n".join(blocks)


def _of_notes(home: Home, scope: Scope, quotes: bool) -> str:
    with History.open(home) as history:
        outcomes = history.since(scope.since)
    notes = [outcome for outcome in outcomes if outcome.has_own_note and scope.allows(outcome)]
    heading = "# What went in"
    if scope.required_keys:
        heading += f" under {escape_markdown(', '.join(scope.tags))}"
    if scope.since:
        heading += f" since {datetime.fromtimestamp(scope.since):%Y-%m-%d %H:%M}"
    blocks = [heading, f"Filed: {len(notes)}." if notes else "Nothing went in."]
    if quotes:
        blocks += [block for note in notes for block in _with_quotes(load(home, note))]
    else:
        for day, group in groupby(notes, _day):
            blocks += [f"## {day}", "\n".join(map(_entry, group))]
    return "\n\n".join(blocks)


def _with_quotes(memory: Memory) -> Iterator[str]:
    outcome, document, locator = memory.outcome, memory.document, memory.locator()
    yield f"## {escape_markdown(outcome.title)}"
    # A citation needs the whole address, but a password in it must not be shared.
    address = without_password(outcome.url or document.saved_from or outcome.source)
    citation = (document.author, outcome.title, document.published, address)
    yield escape_markdown(", ".join(str(part) for part in citation if part))
    if outcome.why:
        yield f"*Why:* {escape_markdown(outcome.why)}"
    for highlight in highlight_fields(memory):
        yield f"> *Highlight:* {escape_markdown(highlight_line(highlight))}"
    quotes = [(point.quote, point.offset, point.label) for point in memory.synthesis.all_points()]
    if not (quotes or outcome.highlights):  # a short source has no key points: quote its opening
        quotes = [(memory.text[start:end], start, None) for start, end in cut(memory.text)[:1]]
    for quote, offset, label in quotes:
        text = " ".join(line for line in paragraphs(quote) if line and line != outcome.title)
        place = locator.place(offset).label
        place = escape_markdown(f"{label}, {place}" if label and label not in place else place)
        yield f"> {escape_markdown(text or outcome.title)} ({place})"


def _day(outcome: Outcome) -> str:
    return f"{datetime.fromisoformat(outcome.at).astimezone():%A %Y-%m-%d}"


def _entry(outcome: Outcome) -> str:
    return "  \n  ".join(_lines(outcome))  # two spaces end a line in Markdown


def _lines(outcome: Outcome) -> Iterator[str]:
    revised = ", a revision" if outcome.kind == OutcomeKind.REVISION else ""
    yield f"- **{escape_markdown(outcome.title)}** ({_source(outcome)}{revised})"
    if outcome.summary:
        yield escape_markdown(one_line(outcome.summary, _MAX_SUMMARY_LENGTH))
    if outcome.why:
        yield f"*Why:* {escape_markdown(outcome.why)}"
    for highlight in outcome.highlights:
        text = one_line(plain(highlight.text), _MAX_SUMMARY_LENGTH)
        yield f"*Highlight:* {escape_markdown(text)}"


def _duplicate(outcome: Outcome, earlier: Outcome | None) -> str:
    title = escape_markdown((earlier or outcome).title)
    amended = ", which was amended" if earlier and earlier.has_applied(outcome.id) else ""
    return f"- {_source(outcome)}: already filed as **{title}**{amended}"


def _held(item: Item) -> str:
    reason = escape_markdown(f"{item.code}: {item.message}")
    return f"- {escape_markdown(item.name)} ({item.id}): {reason}"


def _source(outcome: Outcome) -> str:
    """The source without its scheme or any password, since a digest may be shared."""
    return escape_markdown(one_line(re.sub(r"^https?://(?:[^/]*@)?", "", outcome.source), 100))
