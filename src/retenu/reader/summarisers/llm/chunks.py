"""Asks about a long text in parts that fit the model's context."""

import math
import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from retenu.reader.summarisers.llm.call import TooLong

Result = TypeVar("Result")

_INSTRUCTIONS = 300  # tokens, with the title and the chat template
_LONGEST_REPLY = 2_048
_DIGIT_OR_SIGN = re.compile(r"[\d!-/:-@\[-`{-~]")


def in_parts(lines: Sequence[str], context: int, ask: Callable[[range], Result]) -> list[Result]:
    """Calls `ask` on consecutive runs of lines, until each line was in a run that fitted."""
    costs = [_tokens(line) for line in lines]
    room = context - _INSTRUCTIONS - min(context // 4, _LONGEST_REPLY)
    results = []
    start = 0
    while start < len(lines):
        part = _next_part(costs, start, max(room, 1))
        try:
            results.append(ask(part))
            start = part.stop
        except TooLong:
            if len(part) == 1:
                raise
            room = sum(costs[part.start : part.stop]) * 3 // 5
    return results


def _next_part(costs: list[int], start: int, room: int) -> range:
    """Parts are of about one size, so that no scrap at the end weighs as much as the others."""
    left = sum(costs[start:])
    fair = left / math.ceil(left / room)
    stop, used = start + 1, costs[start]
    while stop < len(costs) and used < fair and used + costs[stop] <= room:
        used += costs[stop]
        stop += 1
    return range(start, stop)


def _tokens(line: str) -> int:
    """A high guess, since each model counts in its own way."""
    signs = len(_DIGIT_OR_SIGN.findall(line))
    return 1 + signs + math.ceil((len(line.encode()) - signs) / 3.5)
