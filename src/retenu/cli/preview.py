"""Show what the reader makes of links or files. Nothing is stored."""

import argparse
import os
import signal
import sys
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

from retenu.cli._output import say, say_json, warn, warn_of_failure
from retenu.cli._protections import warn_of_gaps
from retenu.reader import permissions
from retenu.settings import load
from retenu.system.errors import Code, Failure

_PROGRESS_SECONDS = 10


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sources", nargs="+", metavar="SOURCE", help="a link, a file, or - for standard input")
    add("--json", action="store_true", help="print a line of JSON for each, with the whole text")


def main(arguments: argparse.Namespace) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # or Ctrl-C would wait for the threads
    settings = load("reader")
    warn_of_gaps(settings)
    permissions.server()  # it warms up while we import
    from retenu.reader.preview import preview

    threads = ThreadPoolExecutor(min(4, os.cpu_count() or 1))
    futures = [threads.submit(preview, settings, source) for source in arguments.sources]
    failed = False
    for source, future in zip(arguments.sources, futures, strict=True):
        found = _await(source, future)
        failed |= "error" in found
        (say_json if arguments.json else _show)(found)
    return int(failed)


def _await(source: str, future: Future[dict[str, Any]]) -> dict[str, Any]:
    while not wait([future], _PROGRESS_SECONDS).done:
        if sys.stderr.isatty():
            warn(f"… still reading {source}")
    return future.result()


def _show(found: dict[str, Any]) -> None:
    if "error" in found:
        failure = Failure(**found["error"])  # the other advice is about a deposit, and this is none
        warn_of_failure(failure, found["input"], advise=failure.code == Code.BLOCKED)
        return
    about = [found[key] for key in ("author", "published", "lang") if found[key]]
    about.append(f"{len(found['text'].split()):,} words")
    say(f"{found['title']}\n{', '.join(about)}")
    say(f"\n{found['summary']}")
    if found["points"]:
        say()
    for point in found["points"]:
        say(f"- {point['text']} ({point['locator']})")
    if found["tags"]:
        say(f"\nTags: {', '.join(found['tags'])}")
    for part in found["unread"]:
        say(f"Not read: {part}")
    say()
