"""The costliest shapes of markup inside a page, a book or a message."""

import io
import zipfile
from collections.abc import Callable


def _page(body: str) -> tuple[str, bytes]:
    return "page.html", f"<!doctype html><title>A page</title><body>{body}".encode()


def _book(body: str) -> tuple[str, bytes]:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/epub+zip")
        archive.writestr("META-INF/container.xml", '<c><rootfile full-path="book.opf"/></c>')
        archive.writestr("book.opf", '<p><item id="a" href="a.xhtml"/><itemref idref="a"/></p>')
        archive.writestr("a.xhtml", f"<body>{body}</body>")
    return "book.epub", file.getvalue()


def _message(body: str) -> tuple[str, bytes]:
    return (
        "message.eml",
        f"From: a@example.org\nSubject: A\nContent-Type: text/html\n\n{body}".encode(),
    )


def _repeat(markup: str, count: int) -> str:
    return "".join(markup.format(n=number) for number in range(count))


_LINE = '<span class="linenos">{n}</span>total += {n}\n'
_MARK = '<p>A claim<sup><a href="#n{n}">{n}</a></sup></p>'
_FORMULA = "and <math><msup><mi>x</mi><mn>{n}</mn></msup></math> "
_ROW = '<tr><td rowspan="2">{n}<td colspan="2">a<td>10<sup>2</sup>'

CASES: dict[str, Callable[[int], tuple[str, bytes]]] = {
    "hidden line numbers": lambda scale: _page(f"<pre>{_repeat(_LINE, 12_000 * scale)}</pre>"),
    "nested quotations": lambda scale: _book(
        _repeat("<blockquote>" + "<p>Reply {n}</p>" * 10, 400 * scale)
    ),
    "nested tables": lambda scale: _message(
        _repeat("<table><tr><td>" + "<p>Line {n}</p>" * 30, 150 * scale)
    ),
    "list in a book": lambda scale: _book(
        f"<ol>{_repeat('<li>Item {n}</li>', 4_000 * scale)}</ol>"
    ),
    "footnotes": lambda scale: _book(
        _repeat(_MARK, 1_000 * scale) + _repeat('<p id="n{n}">A note</p>', 1_000 * scale)
    ),
    "formulas in a paragraph": lambda scale: _page(f"<p>{_repeat(_FORMULA, 2_000 * scale)}"),
    "spanning cells": lambda scale: _page(f"<table>{_repeat(_ROW, 1_500 * scale)}</table>"),
}
