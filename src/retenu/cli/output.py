"""All that the commands print goes through here, so that no source can drive the terminal."""

import json
import sys

from retenu.system.errors import ADVICE, Failure
from retenu.system.text import printable


def say(text: str = "") -> None:
    sys.stdout.write(printable(text) + "\n")


def say_json(value: object) -> None:
    sys.stdout.write(json.dumps(value) + "\n")


def warn(text: str) -> None:
    sys.stderr.write(printable(text) + "\n")


def complain(failure: Failure, about: str = "retenu", *, advise: bool = True) -> None:
    warn(f"{about}: {failure}")
    if advise and (advice := ADVICE.get(failure.code)):
        warn(f"  {advice}")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
