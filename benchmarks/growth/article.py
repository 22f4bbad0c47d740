"""The shapes of page that cost most when choosing the article."""

from collections.abc import Callable

_PROSE = "<p>On day {n} the keeper opened the hive and weighed the honey that the bees stored.</p>"


def _repeated(markup: str, count: int) -> Callable[[int], tuple[str, bytes]]:
    def build(scale: int) -> tuple[str, bytes]:
        body = "".join(markup.format(n=n) for n in range(count * scale))
        page = f'<!doctype html><nav><a href="/">Home</a></nav><article><h1>Bees</h1>{body}'
        return "page.html", page.encode()

    return build


CASES = {
    "unclosed font tags": _repeated("<font size=2>line {n}<br>", 8_000),
    "unclosed blocks": _repeated("<div>" + _PROSE, 1_000),
    "hidden spans": _repeated('<span class="hidden">{n}</span>word {n} ', 12_000),
    "buttons": _repeated(_PROSE + '<button>Copy</button><i class="icon"></i>', 1_500),
    "asides": _repeated(_PROSE + '<aside class="note">Hive {n} swarmed that day.</aside>', 1_100),
    "footnotes": _repeated(
        _PROSE + '<p>So<a href="#n{n}">[1]</a></p><footer id="n{n}">Note {n}.</footer>', 600
    ),
    "lists of links": _repeated(
        _PROSE + '<p>Sources:</p><ul><li><a href="https://a.example/{n}">Book</a></ul>', 600
    ),
    "teasers": _repeated('<div><h3><a href="/{n}">Story {n}</a></h3>' + _PROSE + "</div>", 2_600),
}
