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
from retenu.reader.sources.clean_text import collapse_spaces
from retenu.reader.sources.input import Raw
from retenu.reader.sources.pdf.line import Line
from retenu.system.errors import Code, Failure
from retenu.system.extras import tesseract_advice

INSTALL_ADVICE = tesseract_advice()
UNCLEAR = "where some text was too unclear to recognise"
LONGEST_SIDE = 4_200  # pixels; more is slower and no better
_QUICK_PAGES = 3
_SECONDS_PER_PAGE = 180
# Tesseract's confidence, out of 100.
_NOISE_CONFIDENCE = 45  # a paragraph at or under this is dropped
_DOUBTFUL_CONFIDENCE = 65  # a page under this is also tried upside down
_UNCLEAR_WORDS = 5  # fewer dropped words are the grain of a photograph
_TSV_COLUMNS, _WORD_LEVEL = 12, "5"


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
    """The languages that Tesseract has data for. Empty if it is not installed."""
    if not shutil.which("tesseract"):
        return []
    return _run("--list-langs").splitlines()[1:]


def detour_if_slow(pages: int, raw: Raw) -> Detour | None:
    is_long = pages > _QUICK_PAGES and not raw.may_take_long
    return takes_long(f"text recognition on {pages} pages") if is_long else None


def recognise(image: Image.Image, installed: list[str]) -> tuple[list[Line], bool]:
    """The lines in reading order, with positions in pixels, and whether any were too unclear."""
    available = [name for name in installed if name != "osd"]
    chosen = "+".join([name for name in ("fra", "eng") if name in available] or available[:2])
    words = _words(image, chosen)
    # Tesseract handles a 90° rotation itself, but misses 180° on short texts.
    if words and _confidence(words) < _DOUBTFUL_CONFIDENCE:
        words = max(words, _words(image.rotate(180), chosen), key=_confidence)
    lines, dropped = [], 0
    for number, (_, group) in enumerate(groupby(words, lambda word: word.paragraph)):
        paragraph = list(group)
        has_word = any(sum(map(str.isalnum, word.text)) > 1 for word in paragraph)
        # The grain of a photograph is also recognised as letters, with low confidence.
        if has_word and _confidence(paragraph) > _NOISE_CONFIDENCE:
            rows = groupby(paragraph, lambda word: word.line)
            lines += [_line(list(row), number) for _, row in rows]
        else:
            dropped += sum(sum(map(str.isalnum, word.text)) > 3 for word in paragraph)
    return lines, dropped >= _UNCLEAR_WORDS


def _words(image: Image.Image, language: str) -> list[_Word]:
    # Always re-encode the picture: Tesseract treats input that it cannot decode as a list of paths.
    encoded = io.BytesIO()
    image.convert("L").save(encoded, "PPM")
    options = ("-l", language, "-c", "tessedit_create_tsv=1")
    table = _run("stdin", "stdout", *options, image=encoded.getvalue())
    words = []
    for row in table.split("\n"):
        cells = row.split("\t")
        if len(cells) != _TSV_COLUMNS or cells[0] != _WORD_LEVEL:
            continue
        block, paragraph, line = cells[2:5]
        if text := collapse_spaces(cells[11]):
            left, top, width, height = map(int, cells[6:10])
            words.append(
                _Word((block, paragraph), line, left, top, width, height, float(cells[10]), text)
            )
    return words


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
        process = subprocess.run(
            ["tesseract", *arguments],
            input=image,
            capture_output=True,
            timeout=_SECONDS_PER_PAGE,
            env={**os.environ, "OMP_THREAD_LIMIT": "1"},  # its threads mostly wait for each other
        )
    except subprocess.TimeoutExpired as error:
        raise Failure(
            Code.TOO_LARGE, f"Tesseract took over {_SECONDS_PER_PAGE} s on a page"
        ) from error
    except OSError as error:
        raise Failure(
            Code.MISSING_TOOL, f"Tesseract cannot start ({error}); {INSTALL_ADVICE}"
        ) from error
    if process.returncode:
        stderr = collapse_spaces(process.stderr.decode(errors="replace"))[-300:]
        raise Failure(Code.CRASHED, f"Tesseract ended with status {process.returncode}: {stderr}")
    return process.stdout.decode(errors="replace")
