"""The command line. Each command is a module, imported only when it is asked for."""

import argparse
import io
import os
import signal
import sys
from importlib import import_module

from retenu.cli._output import warn_of_failure
from retenu.system.errors import Failure, as_failure
from retenu.system.invocation import runnable

COMMANDS = {
    "up": "start everything, in the foreground",
    "add": "deposit links or files",
    "status": "show what is waiting or held, and why",
    "log": "list what went in",
    "search": "search the notes and their sources",
    "show": "show a note, or the text kept of its source",
    "digest": "sum up what went in, as Markdown",
    "amend": "add a title, a reason, tags or a highlight to a note",
    "mcp": "let an assistant read what you choose",
    "redo": "read and summarise notes again, from the archive",
    "forget": "move a deposit out of the memory, into one folder that you may delete",
    "restore": "bring back what you forgot",
    "retry": "try waiting or held deposits again now",
    "dismiss": "archive deposits without filing them",
    "accept": "use a new inbox, vault or archive in place of one that is gone",
    "preview": "show what the reader makes of a link or a file",
    "run": "read and file what is waiting, once, with no server",
    "doctor": "check rights, confinement, tools and services",
    "verify": "check the ledger, the archive and the notes",
    "env": "print the exports for the prefect command",
    "worker": "run one side against a Prefect server",
    "install": "give each side its own account and system service",
}


def main() -> int:
    _use_utf8()
    arguments = _parse(sys.argv[1:])
    try:
        return int(arguments.main(arguments))
    except BrokenPipeError:  # the output's reader has gone, as in `retenu log | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except (Failure, OSError) as error:
        warn_of_failure(as_failure(error))
        return 1


def _use_utf8() -> None:
    """Use UTF-8 where the locale is ASCII, which usually means that none is set, as under cron."""
    if (
        sys.getfilesystemencoding() == "ascii"
    ):  # it cannot change once Python has started, so restart
        os.environ["PYTHONUTF8"] = "1"
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = "utf-8" if stream.encoding == "ascii" else None
            stream.reconfigure(encoding=encoding, errors="replace", line_buffering=True)


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="retenu",
        description="A personal memory that holds only what you deposit.",
        formatter_class=argparse.RawDescriptionHelpFormatter,  # do not wrap the epilog's command
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, allow_abbrev=False)
        if argv[:1] == [name]:
            module = import_module(f"{__name__}.{name}")
            command.description = module.__doc__
            command.set_defaults(main=module.main)
            module.declare(command)
            # The intermixed parser allows `add A --tag t B`, but ignores `--` before Python 3.13.
            parse = command.parse_args if "--" in argv else command.parse_intermixed_args
            return parse(argv[1:])
    parser.epilog = runnable(
        "Everything is kept under RETENU_HOME, by default ~/retenu.\nStart with `retenu up`."
    )
    if not argv:
        parser.exit(2, parser.format_help())
    from importlib.metadata import version

    parser.add_argument("--version", action="version", version=f"retenu {version('retenu')}")
    return parser.parse_args(argv)
