"""Write a line's pieces as Markdown: escaped prose, links and struck-out text."""

import re
from itertools import groupby

from retenu.reader.sources.clean_text import collapse_spaces, escape
from retenu.reader.sources.inline_marks import struck_out
from retenu.reader.sources.web.addresses import link_target
from retenu.reader.sources.web.inline import Line, Piece

# TeX that a script would have drawn, had it run.
_RAW_TEX = re.compile(r"\\\(((?:(?!\\[()]).)+)\\\)|\\\[((?:(?!\\[\[\]]).)+)\\\]", re.S)
_TAG = re.compile(r"<(?=[a-zA-Z/!])")


def line_markdown(line: Line, with_links: bool = True) -> str:
    if len(line) == 1 and line[0] == Piece(line[0].text) and "\\" not in line[0].text:
        return escape(collapse_spaces(line[0].text))  # most lines are plain
    parts = []
    for is_struck, pieces in groupby(line, lambda piece: piece.is_struck):
        text = (_linked if with_links else _escaped)(list(pieces))
        parts.append(struck_out(text) if is_struck else text)
    markdown = collapse_spaces("".join(parts))
    # Tags are escaped already. What is left is a start that reads as a heading or a quotation.
    start = markdown[:8].partition("<")[0]
    is_rule = not markdown.strip("-=_")
    return escape(markdown) if is_rule else escape(start) + markdown[len(start) :]


def _linked(line: Line) -> str:
    parts = [""]
    for link, pieces in groupby(line, lambda piece: None if piece.is_note_mark else piece.link):
        text = _escaped(list(pieces))
        words = text.strip()
        if link is not None and words and (target := link_target(link)):
            label = words if "`" in words else re.sub(r"[\[\]]|\\$", r"\\\g<0>", words)
            text = text.replace(words, f"[{label}]({target})")
            if text[0] == "[" and parts[-1].endswith("!"):  # this would be a picture
                parts[-1] = parts[-1][:-1] + r"\!"
        parts.append(text)
    return "".join(parts)


def _escaped(line: Line) -> str:
    parts = []
    for is_verbatim, pieces in groupby(line, lambda piece: piece.is_verbatim):
        texts = [piece.text for piece in pieces]
        # Two code spans or formulas with nothing between them would read as one.
        parts.append(" ".join(texts) if is_verbatim else _prose("".join(texts)))
    return "".join(parts)


def _prose(text: str) -> str:
    parts, position = [], 0
    for formula in _RAW_TEX.finditer(text) if "\\" in text else ():
        tex = f"${formula[1].strip()}$" if formula[1] else f"$${formula[2].strip()}$$"
        parts += [_TAG.sub(r"\\<", text[position : formula.start()]), tex]
        position = formula.end()
    return "".join(parts) + _TAG.sub(r"\\<", text[position:])
