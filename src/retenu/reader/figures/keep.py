"""Turns the pictures that were found into a document's figures. No picture can fail a deposit."""

import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO, NamedTuple
from urllib.parse import unquote

from retenu.reader import run_steps
from retenu.reader.earlier_reading import EarlierReading
from retenu.reader.results import Fetched
from retenu.reader.sources.pictures import Picture, Scheme
from retenu.settings import Settings
from retenu.spool.card import (
    FIGURE_SIGNATURES,
    MAX_ALL_FIGURES_BYTES,
    MAX_FIGURE_BYTES,
    MAX_FIGURES,
    MAX_UNREAD,
    Document,
    Figure,
)
from retenu.spool.links.recognise_url import without_password
from retenu.system.errors import Code, Failure, as_failure
from retenu.system.text import one_line

ALL_PICTURES_SECONDS = 45
_AT_ONCE = 4
_MAX_NAMED = 5  # failures beyond these are only counted


class Holder(NamedTuple):
    """What the pictures were found in."""

    file: BinaryIO
    fetched_from: Fetched | None  # only a page that was fetched may have its pictures fetched
    scratch: Path | None
    earlier: EarlierReading | None = None  # in a redo, which takes its web pictures from there


def keep_figures(
    settings: Settings, document: Document, found: tuple[Picture, ...], holder: Holder
) -> tuple[Document, dict[str, bytes]]:
    """The document with its figures, and their bytes by file name."""
    if holder.earlier and document.figures:  # it was taken over whole, with nothing to parse
        return document, {x.file: holder.earlier.pictures[x.origin] for x in document.figures}
    was_fetched = holder.fetched_from or (holder.earlier and holder.earlier.fetched)
    wanted = [each for each in found if was_fetched or not each.is_on_the_web]
    if not wanted or settings.figures == "none":
        return document, {}
    tried = sorted(wanted[:MAX_FIGURES], key=lambda each: each.offset)
    deadline = time.monotonic() + ALL_PICTURES_SECONDS
    figures: list[Figure] = []
    files: dict[str, bytes] = {}
    failures: list[str] = []
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        results = pool.map(lambda each: _get(settings, each, holder, deadline), tried)
        for each, result in zip(tried, results, strict=True):
            if isinstance(result, Failure):
                failures.append(f"{_name(each)}: {one_line(result.message, 200)}")
            elif result is None or result in files.values():
                continue
            elif sum(map(len, files.values())) + len(result) > MAX_ALL_FIGURES_BYTES:
                failures.append(
                    f"{_name(each)}: the pictures are over {MAX_ALL_FIGURES_BYTES >> 20} MB"
                )
            else:
                name = f"figure-{len(files) + 1}.{_suffix(result)}"
                files[name] = result
                offset = min(each.offset, len(document.text))
                figures.append(
                    Figure(
                        offset=offset,
                        file=name,
                        caption=each.caption,
                        origin=without_password(each.origin),
                    )
                )
    unread = _unread(document.unread, failures, len(wanted) - len(tried))
    if holder.earlier and any(each.is_on_the_web for each in wanted):
        # What could not be fetched the first time is still missing.
        first, known = holder.earlier.document, len(document.unread)
        missing = first.unread[len(first.unread) - first.unread_picture_lines :]
        unread = (*document.unread, *dict.fromkeys((*missing, *unread[known:])))[:MAX_UNREAD]
    update = {
        "figures": tuple(figures),
        "unread": unread,
        "unread_picture_lines": len(unread) - len(document.unread),
    }
    return document.model_copy(update=update), files


def _get(
    settings: Settings, picture: Picture, holder: Holder, deadline: float
) -> bytes | Failure | None:
    """Each picture has its own processes, so that one that hangs or crashes costs no other."""
    if picture.is_on_the_web and holder.earlier:
        return holder.earlier.pictures.get(without_password(picture.origin))
    try:
        if time.monotonic() >= deadline:
            raise Failure(Code.TOO_LARGE, f"the pictures took over {ALL_PICTURES_SECONDS} s")
        if picture.is_on_the_web:
            assert holder.fetched_from
            with tempfile.TemporaryFile(dir=holder.scratch, buffering=0) as download:
                run_steps.fetch_picture(settings, download, picture.origin, holder.fetched_from)
                content = run_steps.encode_picture(download, picture)
        else:
            content = run_steps.encode_picture(holder.file, picture)
        # The filer would refuse the whole card for such a picture.
        if content is not None and (len(content) > MAX_FIGURE_BYTES or not _suffix(content)):
            raise Failure(Code.TOO_LARGE, "it could not be encoded within the limits")
    except (Failure, OSError) as error:
        return as_failure(error)
    return content


def _suffix(content: bytes) -> str | None:
    return next(
        (key for key, start in FIGURE_SIGNATURES.items() if content.startswith(start)), None
    )


def _name(picture: Picture) -> str:
    scheme, _, place = picture.origin.partition(":")
    if picture.caption:
        return f'the picture "{one_line(picture.caption, 80)}"'
    if scheme == Scheme.PDF:
        return f"a picture on page {one_line(place.partition(',')[0], 10)}"
    has_file_name = picture.is_on_the_web or scheme == Scheme.ZIP
    name = (
        os.path.basename(without_password(picture.origin).partition("?")[0].partition(":")[2])
        if has_file_name
        else ""
    )
    return f"the picture {one_line(unquote(name), 80)}" if name else "a picture"


def _unread(earlier: tuple[str, ...], failures: list[str], not_tried: int) -> tuple[str, ...]:
    room = MAX_UNREAD - len(earlier)
    lines = failures[: max(0, min(_MAX_NAMED, room - 1))]
    if others := len(failures) - len(lines) + not_tried:
        limit = f" (at most {MAX_FIGURES} are kept)" if not_tried else ""
        lines.append(f"{others} more picture{'s' * (others > 1)}{limit}")
    return (*earlier, *lines[:room])
