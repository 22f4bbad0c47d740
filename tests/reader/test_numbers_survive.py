"""In any format, every number of an article is in its text unchanged, or a part is "Not read"."""

import re
from collections import Counter
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retenu.text.markdown import plain
from support.office import document, docx, epub, opendocument
from support.pdf import Text, build_pdf
from support.web import paragraphs

RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Figure(NamedTuple):
    """`second` follows `first` with no space, and in the given style."""

    first: str
    style: str = ""
    second: str = ""

    def expected(self):
        written = {
            "": "",
            "sup": self.second.translate(RAISED),
            "sub": self.second.translate(LOWERED),
            "del": f"~~{self.second}~~",
            "b": self.second,
        }
        return self.first + written[self.style]


digits = st.integers(1, 99_999).map(str)
numbers = st.from_regex(r"[$€]?-?[1-9][0-9]{0,2}(,[0-9]{3})?([.,:/-][0-9]{1,2})?%?", fullmatch=True)
figures = numbers.map(Figure) | st.builds(
    Figure, digits, st.sampled_from(["sup", "sub", "del", "b"]), st.integers(2, 99).map(str)
)
PLACES = ["paragraph", "list", "table", "heading", "quote", "caption", "folded", "warning"]
articles = st.lists(
    st.tuples(st.sampled_from(PLACES), st.lists(figures, min_size=2, max_size=3)),
    min_size=1,
    max_size=5,
    unique_by=lambda block: tuple(each.expected() for each in block[1]),  # a repeat is kept once
)
PROSE = paragraphs(1)


def sentence(parts):
    return f"The keepers counted {' and then '.join(parts)} in the hives of the orchard."


def html_body(article):
    shapes = {
        "paragraph": "<p>{}</p>",
        "heading": "<h2>{}</h2>",
        "quote": "<blockquote>{}</blockquote>",
        "caption": '<figure><img src="a.png"><figcaption>{}</figcaption></figure>',
        "folded": "<details><summary>How many were there?</summary><p>{}</p></details>",
        "warning": '<aside class="warning"><p>{}</p></aside>',
    }
    body = f"<h1>Bees</h1><p>{PROSE[0]}</p>"
    for place, found in article:
        parts = [f"{a}<{style}>{b}</{style}>" if style else a for a, style, b in found]
        if place == "list":
            body += f"<ul>{''.join(f'<li>{part}</li>' for part in parts)}</ul>"
        elif place == "table":
            head, cells = "<th>Hive</th>" * len(parts), "".join(f"<td>{p}</td>" for p in parts)
            body += f"<table><tr>{head}</tr><tr>{cells}</tr></table>"
        else:
            body += shapes[place].format(sentence(parts))
    return body + "".join(f"<p>{each}</p>" for each in PROSE[1:])


def as_page(article):
    return f"<html><title>Bees</title><nav><a href=/>Home</a></nav><article>{html_body(article)}"


def as_epub(article):
    return epub({"one.xhtml": html_body(article)})


def as_mail(article):
    headers = "From: a@bees.example\nTo: b@bees.example\nSubject: Bees\nMIME-Version: 1.0\n"
    return f"{headers}Content-Type: text/html; charset=utf-8\n\n<html>{html_body(article)}"


def office_body(article, figure, words, paragraph, table, cell):
    body = ""
    for place, found in article:
        parts = [figure(each) for each in found]
        if place == "table":
            body += table.format("".join(cell.format(paragraph.format(part)) for part in parts))
        else:
            body += paragraph.format(words("Counted ") + words(" then ").join(parts) + words("."))
    return body


def as_docx(article):
    styles = {
        "sup": '<w:vertAlign w:val="superscript"/>',
        "sub": '<w:vertAlign w:val="subscript"/>',
        "del": "<w:strike/>",
        "b": "<w:b/>",
    }

    def run(text, style=""):
        return f'<w:r><w:rPr>{styles.get(style, "")}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'  # noqa: E501

    shapes = "<w:p>{}</w:p>", "<w:tbl><w:tr>{}</w:tr></w:tbl>", "<w:tc>{}</w:tc>"
    return docx(office_body(article, lambda f: run(f.first) + run(f.second, f.style), run, *shapes))


def as_odt(article):
    properties = {
        "sup": 'style:text-position="super 58%"',
        "sub": 'style:text-position="sub 58%"',
        "del": 'style:text-line-through-style="solid"',
    }
    styles = "".join(
        f'<style:style style:name="{name}" style:family="text"><style:text-properties {value}/>'
        "</style:style>"
        for name, value in properties.items()
    )
    prefix = "urn:oasis:names:tc:opendocument:xmlns"
    part = (
        f'<office:document-styles xmlns:office="{prefix}:office:1.0"'
        f' xmlns:style="{prefix}:style:1.0"><office:styles>{styles}</office:styles>'
        "</office:document-styles>"
    )
    body = office_body(
        article,
        lambda f: f'{f.first}<text:span text:style-name="{f.style}">{f.second}</text:span>',
        str,
        "<text:p>{}</text:p>",
        "<table:table><table:table-row>{}</table:table-row></table:table>",
        "<table:table-cell>{}</table:table-cell>",
    )
    return opendocument("text", body, {"styles.xml": part})


def as_rtf(article):
    words = {"sup": r"\super ", "sub": r"\sub ", "del": r"\strike ", "b": r"\b ", "": ""}
    shapes = r"{} ", r"\trowd\intbl {}\row\pard ", r"{}\cell "
    body = r"\par ".join(
        office_body([block], lambda f: f"{f.first}{{{words[f.style]}{f.second}}}", str, *shapes)
        for block in article
    )
    return r"{\rtf1\ansi " + body.replace("€", r"\'80") + "}"


def as_pdf(article):
    digit_width, drawn, y = 0.556 * 11, [], 700  # Helvetica at 11 points
    for figure in (figure for _, found in article for figure in found):
        drawn.append(Text("The keepers of the orchard counted the hives, and they found", y=y))
        y -= 14
        drawn.append(Text(figure.first, y=y))
        x = 72 + digit_width * len(figure.first)
        end = x + digit_width * len(figure.second)
        if figure.style in ("sup", "sub"):
            drawn.append(Text(figure.second, x, y + (4 if figure.style == "sup" else -2), size=7))
        elif figure.style:
            drawn.append(Text(figure.second, x, y, bold=figure.style == "b"))
        if figure.style == "del":
            drawn.append(f"0.6 w {x} {y + 3.3} m {end} {y + 3.3} l S")
        y -= 26
    return build_pdf([drawn])


@pytest.mark.parametrize("write", [as_page, as_epub, as_mail, as_docx, as_odt, as_rtf, as_pdf])
@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(articles)
def test_every_number_is_kept_unchanged_or_the_note_says_what_was_not_read(write, article):
    found = document(write(article))
    text = " ".join(map(plain, found.text.splitlines()))
    kept = Counter(word.rstrip(".") for word in re.split(r"[\s|]+", text))
    wanted = Counter(figure.expected() for _, figures in article for figure in figures)
    assert not wanted - kept or found.unread, (wanted - kept, found.text)
