"""What Prefect is told of a deposit: a short name and messages, with no markup in them."""

import re

from retenu.system.text import one_line

_MARKUP = re.compile(r"<(?=\S)|\](?=[(\[:])|\{(?=[{%])")
_QUERY = re.compile(r"(https?://[^\s?#]*)[?#]\S*")


def shown(text: str, limit: int = 500) -> str:
    """A link loses its query, which may hold a key."""
    line = _QUERY.sub(r"\1", one_line(text)).replace("`", "'")
    return one_line(_MARKUP.sub(r"\g<0> ", line), limit)
