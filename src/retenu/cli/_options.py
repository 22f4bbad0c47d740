"""What several commands share: the owner's home, and the `--since` option."""

import argparse

from retenu.home import Home
from retenu.settings import load_readable
from retenu.text import point_in_time as moments

SINCE_HELP = moments.FORMS


def owner_home() -> Home:
    return Home.of(load_readable()).prepare()


def point_in_time(text: str) -> float:
    """Parse a date, or a length of time before now, into a Unix time."""
    try:
        return moments.parse(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
