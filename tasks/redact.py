"""What Prefect is told of a deposit: a short name and messages, with no markup in them."""

import re

from retenu.system.text import one_line

# The start of an HTML tag, of a Markdown link's target, or of a Jinja expression.
_MARKUP = re.compile(r"<(?=\S)|\](?=[(\[:])|\{(?=[{%])")
_QUERY = re.compile(r"(https?://[^\s?#]*)[?#]\S*")
_MAX_LINES = 10


def redacted(text: str, limit: int = 500) -> str:
    """A link loses its query, which may hold a key."""
    line = _QUERY.sub(r"\1", one_line(text)).replace("`", "'")
    return one_line(_MARKUP.sub(r"\g<0> ", line), limit)


def label(id: str, name: str, limit: int = 100) -> str:
    """Names can be alike, so the id comes first, where the UI never cuts it off."""
    return f"{id} {redacted(name, limit)}"


def run_name(labels: list[str]) -> str:
    return one_line(labels[0], 75) + (f" and {len(labels) - 1} more" if labels[1:] else "")


def first_lines(lines: list[str]) -> str:
    more = [f"And {len(lines) - _MAX_LINES} more."] if lines[_MAX_LINES:] else []
    return "\n".join(lines[:_MAX_LINES] + more)
