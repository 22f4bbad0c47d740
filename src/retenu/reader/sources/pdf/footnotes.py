"""Link raised numbers to the notes at the foot of their page. Others stay raised."""

import re
from collections import Counter, defaultdict

from retenu.reader.sources.inline_marks import footnote_mark
from retenu.reader.sources.pdf.line import Line, Page

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_TO_DIGITS = str.maketrans(_RAISED, "0123456789")
_RAISED_NUMBER = re.compile(f"(?<=[^{_RAISED}⁺⁻⁽])[{_RAISED}]{{1,3}}(?![\\w⁺⁻⁾])")
_NOTE = re.compile(f"([{_RAISED}]{{1,3}})(?![{_RAISED}]) ?(?=.)|([0-9]{{1,3}})[.)]? ")
# What comes before a footnote mark. An exponent follows a figure, a unit or a variable.
_WORD_END = re.compile(r"(?:[^\W\d]{4}|[.,;:!?»”’\"%]) ?$")
_POWER_BASE = re.compile(r"(?:\b10|\b[^\W\d]{1,2})$")


def link_footnotes(pages: list[Page], body_size: float) -> None:
    uses: Counter[str] = Counter()
    for page in pages:
        marks: dict[str, list[tuple[Line, str]]] = defaultdict(list)  # with the text before them
        for line in sorted(page.lines, key=lambda line: line.y):
            start = _NOTE.match(line.text) if _may_be_note(line, page, body_size) else None
            if start and (start[1] or line.size < 0.95 * body_size):
                number = (start[1] or start[2]).translate(_TO_DIGITS)
                if calls := _calls(marks.pop(number, [])):
                    uses[number] += 1
                    # Numbering may start again on each page, and labels must differ.
                    label = number if uses[number] == 1 else f"{number}-{uses[number]}"
                    _link(calls, number, footnote_mark(label))
                    line.text = f"{footnote_mark(label)}: {line.text[start.end() :]}"
            for mark in _RAISED_NUMBER.finditer(line.text):
                marks[mark[0].translate(_TO_DIGITS)].append((line, _before(mark)))


def _may_be_note(line: Line, page: Page, body_size: float) -> bool:
    return line.size < 0.95 * body_size or line.y > 0.7 * page.height


def _before(mark: re.Match[str]) -> str:
    return mark.string[max(0, mark.start() - 5) : mark.start()]


def _calls(marks: list[tuple[Line, str]]) -> list[tuple[Line, str]]:
    if after_words := [mark for mark in marks if _WORD_END.search(mark[1])]:
        return after_words
    return marks if len(marks) == 1 and not _POWER_BASE.search(marks[0][1]) else []


def _link(calls: list[tuple[Line, str]], number: str, link: str) -> None:
    raised = "".join(_RAISED[int(digit)] for digit in number)
    for line, before in calls:
        pattern = f"(?<={re.escape(before)}){raised}(?![{_RAISED}])"
        line.text = re.sub(pattern, link, line.text, count=1)
        for row in line.rows or []:
            row[:] = [re.sub(pattern, link, cell, count=1) for cell in row]
