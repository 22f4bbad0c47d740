"""Let an assistant search and read what you deposited, except what is tagged private.

This is an MCP server on standard input and output, which the assistant's program starts.
"""

import argparse
import sys
from importlib.util import find_spec

from retenu.cli._output import warn, warn_of_failure
from retenu.cli._protections import warn_of_gaps
from retenu.owner.assistant import launch
from retenu.settings import load_readable
from retenu.system.errors import Code, Failure
from retenu.system.extras import install_command
from retenu.text.tags import typed_tags


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--tag",
        type=_tag,
        action="append",
        default=[],
        metavar="T",
        help="show only what you gave this tag; if repeated, all are required",
    )
    parser.add_argument(
        "--sealed",
        action="store_true",
        help="give no word of any source: only ids, dates, your reasons and tags, and links",
    )


def main(arguments: argparse.Namespace) -> int:
    if not find_spec("mcp"):
        message = f"this needs the extra `mcp`. Install it with: {install_command('mcp')}"
        warn_of_failure(Failure(Code.MISSING_TOOL, message), advise=False)
        return 1
    settings = load_readable()
    warn_of_gaps(settings)
    config = launch.configure(settings, arguments.tag, sealed=arguments.sealed)
    if sys.stdin.isatty():
        warn("Waiting for an MCP client. Give this command to your assistant; Ctrl-C stops it.")
    return launch.run(config)


def _tag(text: str) -> str:
    """An empty tag, as from an unset variable, would otherwise show everything."""
    if not typed_tags([text]):
        raise argparse.ArgumentTypeError("give a tag")
    return text
