"""What the reader makes of a link or a file, with nothing stored."""

import os
import shutil
import sys
import tempfile
from typing import Any, BinaryIO

from retenu.reader.pipeline import Pipeline, Reading
from retenu.settings import Settings
from retenu.spool.deposit import readable_name
from retenu.spool.links.link_or_path import link_or_path
from retenu.spool.links.lists import MAX_LIST_BYTES, Link, links_in
from retenu.spool.links.urls import as_url, not_a_web_link
from retenu.spool.locator import Locator
from retenu.spool.size_limit import within_limit
from retenu.system.errors import Code, Failure, as_failure


def preview(settings: Settings, thing: str) -> dict[str, Any]:
    try:
        reading = _read(Pipeline(settings, may_take_long=True), thing)
    except Exception as error:
        failure = as_failure(error)
        return {"input": thing, "error": {"code": failure.code, "message": failure.message}}
    document, synthesis = reading.document, reading.synthesis
    locator = Locator(document, synthesis.lang or document.lang)
    return {
        "input": thing,
        **document.model_dump(mode="json", include={"title", "author", "published", "lang"}),
        "text": document.text,
        "summary": synthesis.summary,
        "points": [
            {"text": point.text, "quote": point.quote, "locator": locator.place(point.offset).label}
            for point in synthesis.points
        ],
        "tags": list(synthesis.tags),
        "unread": list(document.unread),
    }


def _read(pipeline: Pipeline, thing: str) -> Reading:
    if thing == "-":
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(within_limit(sys.stdin.buffer), copy)
            copy.flush()
            return _read_file(pipeline, copy, "")
    target = link_or_path(thing)
    if isinstance(target, Link):
        return _read_link(pipeline, target.typed)
    with target.open("rb") as file:
        return _read_file(pipeline, file, readable_name(target.name))


def _read_file(pipeline: Pipeline, file: BinaryIO, name: str) -> Reading:
    links = links_in(os.pread(file.fileno(), MAX_LIST_BYTES + 1, 0))
    if len(links) > 1:
        raise Failure(
            Code.UNSUPPORTED, f"it is a list of {len(links)} links: preview them one by one"
        )
    if not links:
        return pipeline.read_file(file, name)
    return _read_link(pipeline, links[0])


def _read_link(pipeline: Pipeline, typed: str) -> Reading:
    if url := as_url(typed):
        return pipeline.read_link(url)
    raise not_a_web_link()
