"""The texts of a note that are embedded."""

from retenu.owner.recall.memory import Memory
from retenu.owner.recall.passages import cut
from retenu.text.markdown import plain


def texts_of(memory: Memory) -> list[str]:
    """First what describes the whole note, then each passage under the note's title."""
    outcome, text = memory.outcome, memory.text
    about = [outcome.title, outcome.why, ", ".join(outcome.tags), outcome.summary]
    passages = (f"{outcome.title}\n{plain(text[start:end])}" for start, end in cut(text))
    return ["\n".join(filter(None, about)), *passages]
