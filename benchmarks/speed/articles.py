"""As many distinct articles as wanted, made from a folder of real pages."""

import gzip
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from support.web import page

_PROSE = re.compile(rb"(?<=>)[^<>{}=]{30,}(?=<)")
_FEW_WORDS = re.compile(rb"(?:[^ ]+ ){6}|\xe3\x80\x82")  # or a Japanese full stop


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
    return _PROSE.sub(lambda prose: _FEW_WORDS.sub(mark, prose[0]), html) if round else html
