"""Recognise the text in a picture with Tesseract, through pipes: readers can write no file."""

import io
import os
import shutil
import subprocess
from itertools import groupby
from statistics import fmean, median
from typing import NamedTuple

from PIL import Image

from retenu.reader.detour import Detour, takes_long
from retenu.reader.extras import tesseract_advice
from retenu.reader.sources.clean_text import collapse_spaces
from retenu.reader.sources.input import Raw
from retenu.reader.sources.pdf.line import Line
from retenu.system.errors import Code, Failure

INSTALL = tesseract_advice()
LONGEST_SIDE = 4_200  # pixels; more is slower and no better
_QUICK_PAGES = 3
_SECONDS_A_PAGE = 180
# Tesseract's confidence, out of 100.
_NOISE, _DOUBTFUL = 45, 65


class _Word(NamedTuple):
    paragraph: tuple[str, str]
    line: str
    left: int
    top: int
    width: int
    height: int
    confidence: float
    text: str


def languages() -> list[str]:
    """The data that Tesseract has; none if it is not installed."""
    if not shutil.which("tesseract"):
        return []
    return _run("--list-langs").splitlines()[1:]


def needs_time(pages: int, raw: Raw) -> Detour | None:
    is_long = pages > _QUICK_PAGES and not raw.may_take_long
    return takes_long(f"text recognition on {pages} pages") if is_long else None


def recognise(image: Image.Image, installed: list[str]) -> list[Line]:
    """The lines in reading order, placed in pixels."""
    spoken = [name for name in installed if name != "osd"]
    chosen = "+".join([name for name in ("fra", "eng") if name in spoken] or spoken[:2])
    words = _words(image, chosen)
    # Tesseract makes a quarter turn by itself; its test for a half turn fails on short texts.
    if words and _confidence(words) < _DOUBTFUL:
        words = max(words, _words(image.rotate(180), chosen), key=_confidence)
    lines = []
    for number, (_, group) in enumerate(groupby(words, lambda word: word.paragraph)):
        paragraph = list(group)
        has_word = any(sum(map(str.isalnum, word.text)) > 1 for word in paragraph)
        if has_word and _confidence(paragraph) > _NOISE:  # a photograph's grain gives letters too
            rows = groupby(paragraph, lambda word: word.line)
            lines += [_line(list(row), number) for _, row in rows]
    return lines


def _words(image: Image.Image, language: str) -> list[_Word]:
    # Always our own encoding: Tesseract takes input that it cannot decode for a list of paths.
    image.convert("L").save(encoded := io.BytesIO(), "PPM")
    options = ("-l", language, "-c", "tessedit_create_tsv=1")
    table = _run("stdin", "stdout", *options, image=encoded.getvalue())
    rows = (row.split("\t") for row in table.split("\n"))
    return [
        _Word((r[2], r[3]), r[4], int(r[6]), int(r[7]), int(r[8]), int(r[9]), float(r[10]), text)
        for r in rows
        if len(r) == 12 and r[0] == "5" and (text := collapse_spaces(r[11]))
    ]


def _confidence(words: list[_Word]) -> float:
    return fmean(word.confidence for word in words) if words else 0


def _line(words: list[_Word], paragraph: int) -> Line:
    return Line(
        text=" ".join(word.text for word in words),
        left=words[0].left,
        right=words[-1].left + words[-1].width,
        y=median(word.top + word.height for word in words),
        size=max(word.height for word in words),
        scanned_paragraph=paragraph,
    )


def _run(*arguments: str, image: bytes = b"") -> str:
    try:
        done = subprocess.run(
            ["tesseract", *arguments],
            input=image,
            capture_output=True,
            timeout=_SECONDS_A_PAGE,
            env={**os.environ, "OMP_THREAD_LIMIT": "1"},  # its threads mostly wait for each other
        )
    except subprocess.TimeoutExpired as error:
        raise Failure(
            Code.TOO_LARGE, f"Tesseract took over {_SECONDS_A_PAGE} s on a page"
        ) from error
    except OSError as error:
        raise Failure(Code.MISSING_TOOL, f"Tesseract cannot start ({error}); {INSTALL}") from error
    if done.returncode:
        said = collapse_spaces(done.stderr.decode(errors="replace"))[-300:]
        raise Failure(Code.CRASHED, f"Tesseract ended with status {done.returncode}: {said}")
    return done.stdout.decode(errors="replace")
