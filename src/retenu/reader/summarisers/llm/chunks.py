"""Split a long text into chunks that fit the model's context."""

import math
import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from retenu.reader.summarisers.llm.call import TooLong

Result = TypeVar("Result")

_INSTRUCTION_TOKENS = 400  # tokens, with the title and the chat template
_MAX_REPLY_TOKENS = 2_048
_DIGIT_OR_SIGN = re.compile(r"[\d!-/:-@\[-`{-~]")


def in_chunks(lines: Sequence[str], context: int, ask: Callable[[range], Result]) -> list[Result]:
    """Call `ask` on consecutive chunks of lines, with smaller chunks after a `TooLong`."""
    costs = [_estimate_tokens(line) for line in lines]
    budget = context - _INSTRUCTION_TOKENS - min(context // 4, _MAX_REPLY_TOKENS)
    results = []
    start = 0
    while start < len(lines):
        chunk = _next_chunk(costs, start, max(budget, 1))
        try:
            results.append(ask(chunk))
            start = chunk.stop
        except TooLong:
            if len(chunk) == 1:
                raise
            budget = sum(costs[chunk.start : chunk.stop]) * 3 // 5
    return results


def _next_chunk(costs: list[int], start: int, budget: int) -> range:
    """Keep chunks about equal, so that a tiny last one does not get as much weight."""
    remaining = sum(costs[start:])
    even_size = remaining / math.ceil(remaining / budget)
    stop, used = start + 1, costs[start]
    while stop < len(costs) and used < even_size and used + costs[stop] <= budget:
        used += costs[stop]
        stop += 1
    return range(start, stop)


def _estimate_tokens(line: str) -> int:
    """Overestimate the line's tokens, since each model counts them differently."""
    symbols = len(_DIGIT_OR_SIGN.findall(line))
    return 1 + symbols + math.ceil((len(line.encode()) - symbols) / 3.5)
