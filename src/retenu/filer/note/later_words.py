"""The Markdown of what the owner added to a note after it was filed."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from retenu.filer.note.sections import Places
from retenu.records.outcome import Highlight, Outcome
from retenu.spool.card import Point
from retenu.text.escape import escape_markdown
from retenu.text.markdown import plain
from retenu.text.translations import Wording


def highlights(marked: Iterable[Highlight], places: Places) -> str:
    """In the order of the source, then those that are no longer in it."""
    in_order = sorted(marked, key=lambda each: (each.offset is None, each.offset))
    return "\n\n".join(_highlight(each, places) for each in in_order)


def reasons(texts: Iterable[str], words: Wording) -> Iterator[str]:
    return (f"**{words.why}** {escape_markdown(text)}" for text in texts)


def dated_heading(new: Outcome, words: Wording) -> str:
    day = datetime.fromisoformat(new.applied[-1].at).date()
    return f"## {words.added_on.format(day)}"


def additions(old: Outcome, new: Outcome, places: Places) -> Iterator[str]:
    """A paragraph for each thing that the owner added between two versions."""
    words = places.words
    if new.title != old.title:
        yield f"**{words.title}** {escape_markdown(new.title)}"
    for dropped in (each for each in old.all_reasons if each not in new.all_reasons):
        yield f"**{words.dropped_reason}** {escape_markdown(dropped)}"
    yield from reasons((each for each in new.all_reasons if each not in old.all_reasons), words)
    added = [tag for tag in new.owner_tags or () if tag not in old.tags]
    if added:
        # As hashtags they work in a vault, although the note's properties stay as they are.
        yield f"**{words.tags}** " + " ".join(f"#{tag}" for tag in added)
    if removed := [tag for tag in new.untagged if tag not in old.untagged]:
        yield f"**{words.untagged}** {escape_markdown(', '.join(removed))}"
    if marked := new.highlights[len(old.highlights) :]:
        yield highlights(marked, places)


def _highlight(highlight: Highlight, places: Places) -> str:
    if highlight.offset is None:
        place = places.words.not_in_text
    else:
        # A highlight may be longer than a card's quote, so the point is not validated.
        place = places.of(
            Point.model_construct(text="", quote=highlight.text, offset=highlight.offset)
        )
    paragraphs = filter(None, map(plain, highlight.text.split("\n\n")))
    return "\n>\n".join(f"> {escape_markdown(each)}" for each in paragraphs) + f" ({place})"
