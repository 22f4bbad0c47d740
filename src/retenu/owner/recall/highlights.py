"""A note's highlights as `show`, the digest and the assistant give them."""

from retenu.owner.recall.memory import Memory
from retenu.text.markdown import plain


def highlight_fields(memory: Memory) -> list[dict[str, str]]:
    """In the order of the source. Those that are not in the kept text come last, with no locator.

    `quote` is verbatim from the kept text, and `text` is the same without its Markdown.
    """
    locator = memory.locator()
    marked = sorted(memory.outcome.highlights, key=lambda each: (each.offset is None, each.offset))
    return [
        {
            "text": plain(each.text),
            "quote": each.text,
            "locator": "" if each.offset is None else locator.place(each.offset).label,
        }
        for each in marked
    ]


def highlight_line(fields: dict[str, str]) -> str:
    return f"{fields['text']} ({fields['locator'] or 'not in the kept text'})"
