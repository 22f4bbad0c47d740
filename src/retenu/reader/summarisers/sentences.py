"""Splits a document into sentences that can be cited: each knows its offset and its section."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from retenu.reader.summarisers.blocks import Block, BlockKind, split_blocks
from retenu.reader.summarisers.stop_words import NEEDS_NEXT_WORD, STARTS_CLAUSE, word_set
from retenu.spool.card import Document
from retenu.text.markdown import FORMULA, LINK, STRUCK_OUT, plain

_SENTENCE_END = re.compile(
    r"(?=[.!?…।؟。！？])"  # for speed only
    r"(?:(?<![.!?…])([.!?…।؟]++)(?:[\"'”’)\]*_]|\s»|\\?\[\d{1,3}\\?\]|\[\^\w{1,20}\]){0,8}+(?=\s)"
    r"|[。！？]++[」』”）*]*+)"
)
_SOUND_LABEL = re.compile(r"([(\[][A-Z]\w{2,20}[)\]]) (?=[A-ZÀ-Ý])")  # "(Laughter)", "[Musique]"
_SPACE = re.compile(r"[\s>]*+")
_LAST_WORD = re.compile(r"[\w.]*\Z")
_INITIALS = re.compile(r"(?:[^\W\d_]\.)+[^\W\d_]|[A-ZÀ-Ý]")
_ABBREVIATIONS = word_set(
    "mr mrs ms dr prof pr st ste mt jr sr gen gov sen rep rev lt col sgt capt mme mlle mm mgr "
    "vs cf al ex resp approx env av bd éd ph.d bzw ca sra"
)
_BEFORE_A_NUMBER = word_set(
    "no nos nr p pp fig figs tab eq sec sect ch chap vol art ref jan feb mar apr aug sep sept oct "
    "nov dec janv févr déc"
)
_GAP = re.compile(r"\s+|(?<=[，、；：])")
_SPACE_OR_STOP = re.compile(r"[\s.!?]")
_MASK = "\0"
_MAX_SENTENCE_LENGTH = 600
# This counts the URLs of links. Two quotes of this length still fit in a card's summary.
MAX_QUOTE_LENGTH = 2_200
_MIN_PIECE_LENGTH, _MAX_PIECE_LENGTH = 100, 260
_MIN_PROSE_SENTENCES = 3


@dataclass(frozen=True, slots=True)
class Sentence:
    """`quote` is the Markdown at `offset` in the document, and `text` is its plain text.

    `section` is the path of headings above it, outermost first. `paragraph` counts from zero.
    """

    offset: int
    quote: str
    text: str
    section: tuple[str, ...]
    paragraph: int
    is_heading: bool = False
    in_block_quote: bool = False
    is_piece: bool = False  # of a sentence that was too long to keep whole

    @property
    def end(self) -> int:
        return self.offset + len(self.quote)


def split_sentences(document: Document) -> list[Sentence]:
    """The prose and headings, in order. Tables and code too, if there is almost no prose."""
    blocks = list(split_blocks(document.text))
    prose = _sentences(
        document.text, [b for b in blocks if b.kind in (BlockKind.PROSE, BlockKind.HEADING)]
    )
    if sum(not sentence.is_heading for sentence in prose) >= _MIN_PROSE_SENTENCES:
        return prose
    return _sentences(document.text, blocks)


def split_everything(document: Document) -> list[Sentence]:
    """Tables and code too, a line at a time."""
    return _sentences(document.text, list(split_blocks(document.text)))


def _sentences(text: str, blocks: list[Block]) -> list[Sentence]:
    found = []
    titles: dict[int, str] = {}
    section: tuple[str, ...] = ()
    for number, block in enumerate(blocks):
        source = text[block.start : block.end]
        is_heading = block.kind == BlockKind.HEADING
        if is_heading:
            titles = {level: title for level, title in titles.items() if level < block.level}
            titles[block.level] = plain(source[:_MAX_SENTENCE_LENGTH])
            section = tuple(titles.values())
        masked = _mask(source)
        is_quote = ">" in text[text.rfind("\n", 0, block.start) + 1 : block.start]
        for whole in _spans(masked) if block.kind == BlockKind.PROSE else [(0, len(masked))]:
            for start, end in _pieces(masked, *whole):
                quote = source[start:end].rstrip()
                if (words := plain(quote)).strip("|-: "):
                    offset = block.start + start
                    traits = is_heading, is_quote, (start, end) != whole
                    found.append(Sentence(offset, quote, words, section, number, *traits))
    return found


def _mask(paragraph: str) -> str:
    """The same length of text, in which no sentence ends inside a link, formula or deletion."""
    if "](" in paragraph:
        paragraph = LINK.sub(_mask_link, paragraph)
    if "~~" in paragraph:
        paragraph = STRUCK_OUT.sub(_mask_span, paragraph)
    return FORMULA.sub(_mask_span, paragraph) if "$" in paragraph else paragraph


def _mask_span(span: re.Match[str]) -> str:
    return _SPACE_OR_STOP.sub("x", span[0])


def _mask_link(link: re.Match[str]) -> str:
    return _SPACE_OR_STOP.sub("x", link[2]).ljust(len(link[0]), _MASK)


def _spans(paragraph: str) -> Iterator[tuple[int, int]]:
    start = 0
    for stop in _SENTENCE_END.finditer(paragraph):
        following = _skip_space(paragraph, stop.end())
        if following < len(paragraph) and _ends_sentence(paragraph, start, stop, following):
            yield start, stop.end()
            start = following
            if label := _SOUND_LABEL.match(paragraph, start):
                yield label.span(1)
                start = label.end()
    yield start, len(paragraph)


def _skip_space(paragraph: str, position: int) -> int:
    space = _SPACE.match(paragraph, position)
    return space.end() if space else position


def _ends_sentence(paragraph: str, start: int, stop: re.Match[str], following: int) -> bool:
    if stop[1] is None:
        return True
    opener = paragraph[following]
    before = paragraph[max(start, stop.start() - 12) : stop.start()]
    if opener in ",;:)»" or before.endswith(("(", "[")):
        return False
    if opener == "—" and stop.start() - start < 30 and ", " in paragraph[start : stop.start()]:
        return False  # a dateline: "DeKalb, Ill. — The match…"
    match = _LAST_WORD.search(before)
    word = match[0] if match else ""
    if opener.islower():
        # Some people write with no capitals at all.
        uncased = paragraph[start].islower() and stop[0] in (".", "?", "!")
        return uncased and len(word) > 3 and "." not in word
    if stop[0] != ".":
        return True
    if word.lower() in _ABBREVIATIONS or _INITIALS.fullmatch(word):
        return False
    if word.isupper() and len(word) < 3 and paragraph[following : following + 3].isupper():
        return False  # part of a name in capitals
    if word.isdigit() and word == before:  # the number of an item
        return False
    return not (opener.isdigit() and word.lower() in _BEFORE_A_NUMBER)


def _pieces(paragraph: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield the span, cut into pieces if it is too long, as in unpunctuated captions."""
    visible_length = end - start - paragraph.count(_MASK, start, end)
    punctuated = any(mark in paragraph[start:end] for mark in ".,!?。")
    longest = _MAX_SENTENCE_LENGTH if punctuated else _MAX_PIECE_LENGTH
    if visible_length > longest or end - start > MAX_QUOTE_LENGTH:
        while end - start > _MAX_PIECE_LENGTH:
            cut = _best_cut(paragraph, start, end)
            yield start, cut
            start = _skip_space(paragraph, cut)
    if start < end:
        yield start, end


def _best_cut(paragraph: str, start: int, end: int) -> int:
    limit = min(start + _MAX_PIECE_LENGTH, end - _MIN_PIECE_LENGTH // 2)
    gaps = [gap.span() for gap in _GAP.finditer(paragraph, start + _MIN_PIECE_LENGTH, limit)]
    if gaps:
        return max(gaps, key=lambda gap: (_cut_quality(paragraph, *gap), gap))[0]
    if _MASK in paragraph[start:limit]:
        beyond = _GAP.search(paragraph, limit, min(end, start + MAX_QUOTE_LENGTH))
        return beyond.start() if beyond else min(end, start + MAX_QUOTE_LENGTH)
    return limit


def _cut_quality(paragraph: str, left: int, right: int) -> int:
    """Rate a gap as a place to cut: after punctuation, or before a word that starts a clause."""
    before = "".join(paragraph[left - 20 : left].lower().split()[-1:])
    after = "".join(paragraph[right : right + 20].lower().split()[:1])
    if before.endswith((".", "?", "!", ";", ":", "；")):
        return 6
    if before[-1:].isdigit() or after[:1].isdigit():
        return -5  # a number stays with its unit, and with what it numbers
    pause = 3 * before.endswith((",", "，", "、"))
    return pause + STARTS_CLAUSE.get(after, 0) - 4 * (before in NEEDS_NEXT_WORD)
