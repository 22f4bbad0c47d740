"""All that the commands print goes through here, so that no source can drive the terminal."""

import json
import re
import sys

from retenu.system.errors import ADVICE, Failure
from retenu.system.invocation import runnable
from retenu.system.text import strip_controls

# Their standard output is data: a source's words, or what was stored.
_DATA_COMMANDS = ("digest", "env", "log", "preview", "search")
# In a line about a deposit, its name and its note's path are not our words either.
_NAMES = re.compile(
    r"^((?:deposited|filed|revision|info|damage|will|…|Folders) .*"
    r"|(?:held|waiting|duplicate|dismissed|skipped|not deposited:) .*?(?:: |$))",
    re.MULTILINE,
)


def say(text: str = "") -> None:
    is_data = any(command in _DATA_COMMANDS for command in sys.argv[1:2])
    sys.stdout.write(strip_controls(text if is_data else _with_runnable_advice(text)) + "\n")


def say_json(value: object) -> None:
    sys.stdout.write(json.dumps(value) + "\n")


def warn(text: str) -> None:
    sys.stderr.write(strip_controls(_with_runnable_advice(text)) + "\n")


def _with_runnable_advice(text: str) -> str:
    pieces = _NAMES.split(text)  # every second piece is a match, which stays as it is
    pieces[::2] = map(runnable, pieces[::2])
    return "".join(pieces)


def complain(failure: Failure, about: str = "retenu", *, advise: bool = True) -> None:
    warn(f"{about}: {failure}")
    if advise and (advice := ADVICE.get(failure.code)):
        warn(f"  {advice}")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
