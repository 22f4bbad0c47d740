"""What an amendment makes of a note's outcome. The owner's side and the filer share this."""

from dataclasses import replace

from retenu.records.outcome import Highlight, Outcome
from retenu.spool.change_requests import Amendment
from retenu.spool.links.remarks import join_reasons
from retenu.system.errors import Code, Failure
from retenu.system.text import one_line
from retenu.text.find_passage import find_passage
from retenu.text.tags import same_tag, typed_tags


def amended(outcome: Outcome, words: Amendment, text: str) -> Outcome:
    """Equal to `outcome` if it has all these words already. `text` is the kept text.

    An outcome of format 1 must first be given its `owner_tags`.
    """
    if (title := one_line(words.title)) and title != outcome.title:
        outcome = replace(outcome, title=title, has_owners_title=True)
    for reason in words.dropped_reasons:
        outcome = _without_reason(outcome, one_line(reason))
    for reason in words.reasons:
        outcome = _with_reason(outcome, one_line(reason))
    for tag in typed_tags(words.untags):
        outcome = _without_tag(outcome, tag)
    for tag in typed_tags(words.tags):
        outcome = _with_tag(outcome, tag)
    for selection in words.highlights:
        outcome = _with_highlight(outcome, selection, text)
    return outcome


def find_highlight(text: str, selection: str) -> Highlight | None:
    span = find_passage(text, selection)
    return Highlight(text[span.start : span.end], span.start) if span else None


def relocated(highlight: Highlight, text: str) -> Highlight:
    """The highlight in a text that was read again. If it is not there, it loses only its place."""
    if highlight.offset is not None and text.startswith(highlight.text, highlight.offset):
        return highlight
    return find_highlight(text, highlight.text) or Highlight(highlight.text, None)


def differences(old: Outcome, new: Outcome) -> list[str]:
    """Names what changed among the owner's words, without quoting them."""
    changed = {
        "title": new.title != old.title,
        "reason": new.all_reasons != old.all_reasons,
        "tags": (new.tags, new.untagged) != (old.tags, old.untagged)
        or (old.owner_tags is not None and new.owner_tags != old.owner_tags),
        "highlight": len(new.highlights) != len(old.highlights),
    }
    return [name for name, has_changed in changed.items() if has_changed]


def _with_reason(outcome: Outcome, reason: str) -> Outcome:
    if not reason or reason in map(one_line, outcome.all_reasons):
        return outcome
    reasons = [*outcome.all_reasons, reason]
    return replace(outcome, reasons=reasons, why=join_reasons(reasons))


def _without_reason(outcome: Outcome, reason: str) -> Outcome:
    reasons = [each for each in outcome.all_reasons if one_line(each) != reason]
    if reasons == outcome.all_reasons:
        return outcome
    return replace(outcome, reasons=reasons, why=join_reasons(reasons))


def _with_tag(outcome: Outcome, tag: str) -> Outcome:
    return replace(
        outcome,
        tags=_including(outcome.tags, tag),
        owner_tags=_including(outcome.owner_tags or [], tag),
        keywords=_excluding(outcome.keywords, tag),
        untagged=_excluding(outcome.untagged, tag),
    )


def _without_tag(outcome: Outcome, typed: str) -> Outcome:
    tag = next((each for each in outcome.tags_and_keywords if same_tag(typed, each)), typed)
    return replace(
        outcome,
        tags=_excluding(outcome.tags, tag),
        owner_tags=_excluding(outcome.owner_tags or [], tag),
        keywords=_excluding(outcome.keywords, tag),
        untagged=_including(outcome.untagged, tag),
    )


def _including(tags: list[str], tag: str) -> list[str]:
    return tags if any(same_tag(tag, each) for each in tags) else [*tags, tag]


def _excluding(tags: list[str], tag: str) -> list[str]:
    return [each for each in tags if not same_tag(tag, each)]


def _with_highlight(outcome: Outcome, selection: str, text: str) -> Outcome:
    highlight = find_highlight(text, selection)
    if not highlight:
        raise Failure(Code.NOT_IN_SOURCE, f"a highlight is not in the kept text of {outcome.id}")
    if highlight in outcome.highlights:
        return outcome
    return replace(outcome, highlights=[*outcome.highlights, highlight])
