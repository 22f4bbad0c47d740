"""Show what the reader makes of links or files. Nothing is stored."""

import argparse
import os
import signal
import sys
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

from retenu.cli._output import say, say_json, warn, warn_of_failure
from retenu.cli._points import part_blocks, point_line
from retenu.cli._protections import warn_of_gaps
from retenu.reader import sandbox_rights
from retenu.settings import load
from retenu.system.errors import Code, Failure

_PROGRESS_SECONDS = 10


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sources", nargs="+", metavar="SOURCE", help="a link, a file, or - for standard input")
    add("--json", action="store_true", help="print a line of JSON for each, with the whole text")


def main(arguments: argparse.Namespace) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # otherwise Ctrl-C would wait for the threads
    settings = load("reader")
    warn_of_gaps(settings)
    sandbox_rights.server()  # start the fork server now, so that it loads during the import below
    from retenu.reader.preview import preview

    threads = ThreadPoolExecutor(min(4, os.cpu_count() or 1))
    futures = [threads.submit(preview, settings, source) for source in arguments.sources]
    failed = False
    for source, future in zip(arguments.sources, futures, strict=True):
        report = _wait_with_progress(source, future)
        failed |= "error" in report
        if arguments.json:
            say_json(report)
        else:
            _show(report)
    return int(failed)


def _wait_with_progress(source: str, future: Future[dict[str, Any]]) -> dict[str, Any]:
    while not wait([future], _PROGRESS_SECONDS).done:
        if sys.stderr.isatty():
            warn(f"… still reading {source}")
    return future.result()


def _show(report: dict[str, Any]) -> None:
    if "error" in report:
        failure = Failure(**report["error"])
        # The advice for other codes is to retry or dismiss a deposit, and a preview makes none.
        warn_of_failure(failure, report["input"], advise=failure.code == Code.BLOCKED)
        return
    details = [report[key] for key in ("author", "published", "lang") if report[key]]
    details.append(f"{len(report['text'].split()):,} words")
    say(f"{report['title']}\n{', '.join(details)}")
    say(f"\n{report['summary']}")
    for block in part_blocks(report["parts"]):
        say(f"\n{block}")
    if report["points"]:
        say()
    for point in report["points"]:
        say(point_line(point))
    if report["tags"]:
        say(f"\nTags: {', '.join(report['tags'])}")
    for omission in report["unread"]:
        say(f"Not read: {omission}")
    say()
