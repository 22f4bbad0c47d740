"""What the reader makes of a link or a file, with nothing stored."""

import shutil
import sys
import tempfile
from dataclasses import replace
from typing import Any, BinaryIO

from retenu.reader.pipeline import Pipeline, Source
from retenu.reader.results import Reading
from retenu.settings import Settings
from retenu.spool.deposit import readable_name
from retenu.spool.drain.retries import retry_plainly
from retenu.spool.key_points_json import points_and_parts
from retenu.spool.links.link_or_path import link_or_path
from retenu.spool.links.lists import Link, links_in, read_enough
from retenu.spool.links.recognise_url import as_url, not_a_web_link
from retenu.spool.quote_position import Locator
from retenu.spool.reader_lanes import ReaderLane
from retenu.spool.size_limit import within_limit
from retenu.system.errors import Code, Failure, as_failure


def preview(settings: Settings, given: str) -> dict[str, Any]:
    try:
        reading = _read(settings, given)
    except Exception as error:
        failure = as_failure(error)
        return {"input": given, "error": {"code": failure.code, "message": failure.message}}
    document, synthesis = reading.document, reading.synthesis
    locator = Locator(document, synthesis.lang or document.lang)
    return {
        "input": given,
        **document.model_dump(mode="json", include={"title", "author", "published", "lang"}),
        "text": document.text,
        "summary": synthesis.summary,
        **points_and_parts(synthesis, locator),
        "tags": list(dict.fromkeys((*document.tags, *synthesis.tags))),
        "unread": list(document.unread),
    }


def _read(settings: Settings, given: str) -> Reading:
    if given == "-":
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(within_limit(sys.stdin.buffer), copy)
            copy.flush()
            return _read_file(settings, copy, "")
    target = link_or_path(given)
    if isinstance(target, Link):
        return _read_link(settings, target.typed)
    with target.open("rb") as file:
        return _read_file(settings, file, readable_name(target.name))


def _read_file(settings: Settings, file: BinaryIO, name: str) -> Reading:
    file.seek(0)
    links = links_in(read_enough(file))
    file.seek(0)
    if len(links) > 1:
        raise Failure(
            Code.UNSUPPORTED, f"it is a list of {len(links)} links: preview them one by one"
        )
    if not links:
        return _run(settings, Source(file=file, name=name))
    return _read_link(settings, links[0])


def _read_link(settings: Settings, typed: str) -> Reading:
    if url := as_url(typed):
        return _run(settings, Source(url=url))
    raise not_a_web_link()


def _run(settings: Settings, source: Source) -> Reading:
    with Pipeline(replace(settings, figures="none"), source, lanes=list(ReaderLane)) as pipeline:
        reading = pipeline.run(retry_plainly)
    assert isinstance(reading, Reading)  # with every lane, nothing is handed over
    return reading
