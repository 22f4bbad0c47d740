"""Decides which footnotes the copy writes as such. The others are shown as plain `[1]`.

Notes apps hide a footnote that no mark points to, so both must be there, the mark first.
"""

import re
from collections import Counter

from retenu.text.parse_markdown import Block, ParsedText

# A text of one word, or with a quoted second one, is a link's definition to some renderers.
_DEFINITION = re.compile(r"\[\^(\d{1,4})\]: +(?=[^\s<]*\w[^\s<]* +[\w\[])")


class Footnotes:
    def __init__(self, parsed: ParsedText) -> None:
        paragraphs = (block for block in parsed.blocks if block.token.type == "paragraph_open")
        found = [
            (b, m) for b in paragraphs if (m := _DEFINITION.match(b.children[0].token.content))
        ]
        counts = Counter(match[1] for _, match in found)
        self._definitions = {block.start: match for block, match in found if counts[match[1]] == 1}
        self._to_come = {match[1] for match in self._definitions.values()}
        self._marked: set[str] = set()

    def mark(self, number: str) -> bool:
        """Whether to write this mark as a real one. Its text will then be a real footnote."""
        if number in self._to_come:
            self._marked.add(number)
        return number in self._marked

    def definition(self, block: Block) -> tuple[str, str] | None:
        """The number and the Markdown of a paragraph that is a real footnote's text."""
        if not (match := self._definitions.get(block.start)):
            return None
        self._to_come.discard(match[1])
        return (match[1], match.string[match.end() :]) if match[1] in self._marked else None
