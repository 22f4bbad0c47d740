"""Composes the kept copy: where it comes from, then the text with its marks and pictures."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from retenu.filer.kept_copy.blocks import AddAnchor, BlockWriter
from retenu.filer.kept_copy.inline import write_text
from retenu.filer.note.compose import Note
from retenu.filer.note.locator_links import encode_target, link, marked_target
from retenu.spool.card import Figure
from retenu.spool.quote_position import Locator
from retenu.text.markdown import plain
from retenu.text.parse_markdown import Block, ParsedText
from retenu.text.translations import wording

_CAPTION_REACH = 3_000  # characters around a figure in which the text may give its caption


@dataclass(frozen=True)
class CopyLinks:
    """How a destination writes the copy's links and anchors."""

    add_anchor: AddAnchor
    pictures: Mapping[str, str]  # the target of each, by its name on the card
    original: str | None = None  # a Markdown link
    pdf: str | None = None  # the original's target, if a link can open one of its pages


class KeptCopy(NamedTuple):
    body: str  # without the title
    anchors: Mapping[int, str]  # the id of the block at each offset that the note may cite


def compose_copy(note: Note, links: CopyLinks, also_cited: Iterable[int] = ()) -> KeptCopy:
    """`also_cited` are the offsets that an earlier version of the note links to."""
    document = note.card.document
    parsed, locator = ParsedText(document.text), Locator(document, note.lang)
    cited = [point.offset for point in note.card.synthesis.all_points()]
    cited += [each.offset for each in note.outcome.highlights if each.offset is not None]
    if document.marks:  # the outline then gives the place of each section
        cited += [section.offset for section in locator.sections]
    writer = BlockWriter(parsed, [*cited, *also_cited], links.add_anchor)
    parts = ["\n".join(_origin(note, links)), "***"]
    figures, last_place = deque(document.figures), None
    for block in _without_title(parsed.blocks, note.outcome.title):
        while figures and figures[0].offset <= block.start:
            parts.append(_figure(figures.popleft(), document.text, links))
        markdown, place = writer.write(block), locator.marked(block.start)
        if place and place != last_place:
            target = marked_target(document, block.start, note.outcome.url, links.pdf)
            label = f"*{link(place.label, target) if target else place.label}*"
            if place.second is None:
                parts.append(label)
                last_place = place
            elif block.token.type == "paragraph_open":
                markdown, last_place = f"{label} {markdown}", place
        parts.append(markdown)
    parts += [_figure(figure, document.text, links) for figure in figures]
    return KeptCopy("\n\n".join(filter(None, parts)) + "\n", writer.anchors)


def _origin(note: Note, links: CopyLinks) -> Iterator[str]:
    document, outcome, words = note.card.document, note.outcome, wording(note.lang)
    byline = " · ".join(str(part) for part in (document.author, document.published) if part)
    if byline := write_text(byline):
        yield f"{byline}\n"
    source = f"<{encode_target(outcome.url)}>" if outcome.url else write_text(outcome.source)
    lines = [
        (words.deposited, f"{source} ({outcome.at[:10]})"),
        (words.saved_from, note.saved_from and f"<{encode_target(note.saved_from)}>"),
        (words.original, links.original),
        *((words.unread, write_text(part)) for part in document.unread),
    ]
    yield from (f"- {label} {text}" for label, text in lines if text)


def _without_title(blocks: list[Block], title: str) -> list[Block]:
    """The destination shows the title, so a first heading that repeats it is left out."""
    if blocks and blocks[0].token.type == "heading_open":
        heading = plain(blocks[0].children[0].token.content)
        if heading.casefold() == title.casefold():
            return blocks[1:]
    return blocks


def _figure(figure: Figure, text: str, links: CopyLinks) -> str:
    picture = f"![]({encode_target(links.pictures[figure.file])})"
    nearby = text[max(0, figure.offset - _CAPTION_REACH) : figure.offset + _CAPTION_REACH]
    caption = write_text(figure.caption)
    if not caption or any(plain(line).startswith(figure.caption) for line in nearby.split("\n")):
        return picture
    return f"{picture}\n*{caption}*"
