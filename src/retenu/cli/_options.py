"""What several commands share: the owner's home, and the `--since` option."""

import argparse
import re
import time
from datetime import datetime

from retenu.home import Home
from retenu.settings import load_readable

SINCE_HELP = "a length of time (30m, 12h, 7d, 2w, 1y) or a date (2026-11-02)"
_SECONDS_PER_UNIT = {"m": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "y": 365 * 86400}


def owner_home() -> Home:
    return Home.of(load_readable()).prepare()


def point_in_time(text: str) -> float:
    """Parse a date, or a length of time before now, into a Unix time."""
    if length := re.fullmatch(r"(\d{1,9}) ?([mhdwy])", text.strip().lower()):
        return max(0, time.time() - int(length[1]) * _SECONDS_PER_UNIT[length[2]])
    try:
        return datetime.fromisoformat(text.strip()).timestamp()
    except (ValueError, OverflowError):
        raise argparse.ArgumentTypeError(f"give {SINCE_HELP}") from None
