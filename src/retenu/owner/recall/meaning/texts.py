"""The texts of a note that are embedded."""

import hashlib

from retenu.owner.recall.memory import Memory
from retenu.owner.recall.passages import cut
from retenu.records.outcome import TEXT_FILE, Outcome
from retenu.text.markdown import plain


def texts_of(memory: Memory) -> list[str]:
    """What describes the whole note, then each passage, then each reason and highlight."""
    outcome, text = memory.outcome, memory.text
    passages = (f"{outcome.title}\n{plain(text[start:end])}" for start, end in cut(text))
    return [_about(outcome), *passages, *_owners_texts(outcome)]


def stamp(outcome: Outcome) -> str:
    """Changes only when those texts do, since embedding is slow."""
    texts = (
        _about(outcome),
        *_owners_texts(outcome),
        outcome.files.get(outcome.current_file(TEXT_FILE)),
        outcome.fingerprint,
    )
    return hashlib.blake2b(ascii(texts).encode(), digest_size=8).hexdigest()


def _owners_texts(outcome: Outcome) -> list[str]:
    """Each has a vector of its own, so that the summary or a passage does not drown it."""
    texts = [*outcome.all_reasons, *(plain(each.text) for each in outcome.highlights)]
    return [f"{outcome.title}\n{text}" for text in texts]


def _about(outcome: Outcome) -> str:
    parts = (outcome.title, outcome.why, ", ".join(outcome.tags_and_keywords), outcome.summary)
    return "\n".join(filter(None, parts))
