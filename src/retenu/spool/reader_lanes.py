"""The names of the reader's three lanes."""

from enum import StrEnum, auto


class ReaderLane(StrEnum):
    QUICK = auto()
    SLOW = auto()  # recordings and long scans
    MODEL = auto()  # texts that wait for the language model
