"""Prints for every command, without the control codes by which a source could drive a terminal.

`say` and `warn` change no word. Text that tells the owner to run a `retenu` command must first go
through `runnable`; a deposit's name, a path or a source's text must not.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from retenu.spool.result_kinds import OutcomeKind, ResultKind
from retenu.system.errors import ADVICE, Failure
from retenu.system.invocation import runnable
from retenu.system.text import strip_controls

if TYPE_CHECKING:
    from retenu.records.outcome import Outcome
    from retenu.spool.drain.lane import Result


def say(text: str = "") -> None:
    sys.stdout.write(strip_controls(text) + "\n")


def say_json(value: object) -> None:
    sys.stdout.write(json.dumps(value) + "\n")


def warn(text: str) -> None:
    sys.stderr.write(strip_controls(text) + "\n")


def warn_of_failure(failure: Failure, subject: str = "retenu", *, advise: bool = True) -> None:
    warn(f"{subject}: {runnable(str(failure))}")
    if advise and (advice := ADVICE.get(failure.code)):
        warn(f"  {runnable(advice)}")


def outcome_detail(outcome: "Outcome", home: Path) -> str:
    """Where the deposit went. A duplicate's remark may advise a command."""
    if outcome.kind is OutcomeKind.DUPLICATE:
        outcome = replace(outcome, remark=runnable(outcome.remark))
    return outcome.detail(home)


def change_detail(outcome: "Outcome", change: str, home: Path) -> str:
    """Where the note is, and what a change did to it. The remark may advise a command."""
    return outcome.change_detail(change, home, runnable)


def result_line(result: "Result") -> str:
    """How an attempt ended. A failure's message or a duplicate's remark may advise a command."""
    if result.failed or result.kind in (OutcomeKind.DUPLICATE, ResultKind.AMENDED):
        result = result._replace(detail=runnable(result.detail))
    return str(result)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
