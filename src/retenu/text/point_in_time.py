"""Reads a moment as people type it: a date, or a length of time before now."""

import re
import time
from datetime import datetime

FORMS = "a length of time (30m, 12h, 7d, 2w, 1y) or a date (2026-11-02)"
_SECONDS_PER_UNIT = {"m": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "y": 365 * 86400}


def parse(text: str) -> float:
    """A Unix time. Raises a ValueError that says what to give instead."""
    if length := re.fullmatch(r"(\d{1,9}) ?([mhdwy])", text.strip().lower()):
        return max(0, time.time() - int(length[1]) * _SECONDS_PER_UNIT[length[2]])
    try:
        return datetime.fromisoformat(text.strip()).timestamp()
    except (ValueError, OverflowError):
        raise ValueError(f"give {FORMS}") from None
