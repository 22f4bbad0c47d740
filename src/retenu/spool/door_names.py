"""The ways in. A deposit's record and `retenu log` hold these names."""

from enum import StrEnum, auto


class DoorName(StrEnum):
    INBOX = auto()  # a file dropped in the inbox folder
    ADD = auto()  # the command line
    PAGE = auto()  # the web page's form
    BOOKMARKLET = auto()
    POST = auto()  # the public POST route
    REDO = auto()  # `retenu redo`, which makes no outcome of its own
