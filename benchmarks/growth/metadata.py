"""Pages with many candidates for their author or date, and text files with long fields."""

from collections.abc import Callable

_PROSE = "<p>A bee that has found flowers dances on the comb, and the others follow it there.</p>"


def _page(head: str = "", body: str = "") -> tuple[str, bytes]:
    article = f"<article><h1>Bees</h1>{_PROSE * 5}{body}</article>"
    return "page.html", f"<html><head><title>Bees</title>{head}</head><body>{article}".encode()


def _bylines(scale: int) -> tuple[str, bytes]:
    line = '<p class="byline">By <a rel="author">Ann {0}</a> <time class="date">{0}</time></p>'
    return _page(body="".join(map(line.format, range(1_500 * scale))))


def _meta_tags(scale: int) -> tuple[str, bytes]:
    tag = '<meta name="author" content="{0}"><meta name="date" content="{0}">'
    return _page(head="".join(map(tag.format, range(3_000 * scale))))


def _json_ld_works(scale: int) -> tuple[str, bytes]:
    work = '{{"@type": "Article", "author": "{0}", "publisher": "Site {0}"}}'
    works = ",".join(map(work.format, range(5_000 * scale)))
    return _page(head=f'<script type="application/ld+json">[{works}]</script>')


def _untitled_table(scale: int) -> tuple[str, bytes]:
    return "export.csv", "".join(f"{n},{n * 7},2021\n" for n in range(40_000 * scale)).encode()


CASES: dict[str, Callable[[int], tuple[str, bytes]]] = {
    "bylines": _bylines,
    "meta tags": _meta_tags,
    "JSON-LD works": _json_ld_works,
    "untitled table": _untitled_table,
}
