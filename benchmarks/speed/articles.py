"""As many distinct articles as wanted, made from a folder of real pages."""

import gzip
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from support.web import page

_PROSE = re.compile(rb"(?<=>)[^<>{}=]{60,}(?=<)")
_TWELVE_WORDS = re.compile(rb"(?:[^ ]+ ){12}")


def articles(folder: Path | None) -> Iterator[bytes]:
    """Each round through the folder marks the prose anew, so that no page repeats another."""
    if not folder:
        return (page(f"Article {number}").encode() for number in itertools.count())
    paths = sorted(folder.glob("*.html*"))
    if not paths:
        raise SystemExit(f"{folder} holds no .html or .html.gz file")
    pages = [
        gzip.decompress(p.read_bytes()) if p.suffix == ".gz" else p.read_bytes() for p in paths
    ]
    return (_marked(each, round) for round in itertools.count() for each in pages)


def _marked(html: bytes, round: int) -> bytes:
    mark = rb"\g<0>%d " % round
    return _PROSE.sub(lambda prose: _TWELVE_WORDS.sub(mark, prose[0]), html) if round else html
