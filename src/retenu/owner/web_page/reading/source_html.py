"""Writes a kept text as HTML. Every tag is chosen here, and every word of the source is escaped."""

from collections import deque
from collections.abc import Callable, Sequence
from html import escape

from retenu.owner.recall.memory import Memory
from retenu.owner.web_page.reading.inline_html import InlineWriter, Marked
from retenu.spool.card import Figure, Mark
from retenu.spool.quote_position import clock
from retenu.text.markdown import plain
from retenu.text.parse_markdown import Block, ParsedText

_CONTAINERS = ("p", "ul", "li", "blockquote", "thead", "tbody", "tr", "th", "td")
_CODE = ("fence", "code_block", "formula")
_DEEPEST_HEADING = 6


def source_html(memory: Memory, marked: Sequence[Marked], address: Callable[[str], str]) -> str:
    """`address` gives the address of a figure, from its file's name."""
    return _Writer(memory, marked, address).document()


class _Writer:
    def __init__(
        self, memory: Memory, marked: Sequence[Marked], address: Callable[[str], str]
    ) -> None:
        document = memory.document
        self._text, self._title, self._address = document.text, memory.outcome.title, address
        self._parsed = ParsedText(document.text)
        self._inline = InlineWriter(document.text, marked)
        self._marks = deque(sorted(document.marks, key=lambda mark: mark.offset))
        self._figures = deque(document.figures)

    def document(self) -> str:
        blocks = self._parsed.blocks
        if blocks and self._repeats_title(blocks[0]):
            blocks = blocks[1:]
        end = len(self._text) + 1
        return "".join(map(self._block, blocks)) + self._due_figures(end) + self._places(end)

    def _repeats_title(self, block: Block) -> bool:
        is_heading = block.token.type == "heading_open"
        return is_heading and plain(block.children[0].token.content) == self._title

    def _block(self, block: Block) -> str:
        token = block.token
        is_paragraph = token.type == "paragraph_open"
        # A list or a table may hold only its own items, so nothing is put between those.
        if token.level and not is_paragraph:
            return self._element(block)
        figures = self._due_figures(before=block.start + 1)
        # A page that begins within a paragraph is announced before it.
        last = max(block.start + 1, block.end - 1) if is_paragraph else block.start + 1
        return figures + self._places(before=last) + self._element(block)

    def _element(self, block: Block) -> str:
        token = block.token
        if token.type == "inline":
            self._inline.enter(block.start, block.end)
            return self._inline.tokens(self._parsed.inline(token.content))
        if token.type in _CODE:
            has_opening_line = token.type != "code_block"
            start = self._text.find("\n", block.start) if has_opening_line else block.start
            self._inline.enter(start, block.end)
            return f'<pre tabindex="0"><code>{self._inline.lines(token.content)}</code></pre>'
        if token.type == "hr":
            return "<hr>"
        inside = "".join(map(self._block, block.children))
        if token.type == "heading_open":  # the note's title is the page's only h1
            level = min(max(int(token.tag[1]), 2), _DEEPEST_HEADING)
            return f"<h{level}>{inside}</h{level}>"
        if token.tag == "ol":
            return f'<ol start="{int(token.attrs.get("start", 1))}">{inside}</ol>'
        if token.tag == "table":
            return f'<div class="table" tabindex="0"><table>{inside}</table></div>'
        if token.tag in _CONTAINERS and not token.hidden:
            return f"<{token.tag}>{inside}</{token.tag}>"
        return inside

    def _due_figures(self, before: int) -> str:
        """The figures that have not been written yet, up to an offset, each after its page mark."""
        html = ""
        while self._figures and self._figures[0].offset < before:
            figure = self._figures.popleft()
            html += self._places(before=figure.offset) + self._figure(figure)
        return html

    def _places(self, before: int) -> str:
        due = []
        while self._marks and self._marks[0].offset < before:
            due.append(self._marks.popleft())
        if due and due[0].unit == "second":  # a transcript has a time for every sentence
            due = due[:1]
        return "".join(map(_place, due))

    def _figure(self, figure: Figure) -> str:
        caption = f"<figcaption>{escape(figure.caption)}</figcaption>" if figure.caption else ""
        address = escape(self._address(figure.file))
        return f'<figure><img src="{address}" alt="" data-file="{figure.file}">{caption}</figure>'


def _place(mark: Mark) -> str:
    """The page's script adds the word for a page or a slide, in the owner's language."""
    label = clock(mark.value) if mark.unit == "second" else mark.value
    return f'<div class="place" data-unit="{mark.unit}">{label}</div>'
