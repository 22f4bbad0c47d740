"""What a step returns in place of its result, when the source needs another route."""

from enum import StrEnum, auto

from retenu.spool.card import Line, Strict


class Need(StrEnum):
    TIME = auto()  # work of many minutes, which belongs in the slow lane
    SPEECH_MODEL = auto()
    VIDEO = auto()  # the page is chiefly a player, so its video is the source


class Detour(Strict):
    need: Need
    why: Line = ""


def takes_long(work: str) -> Detour:
    return Detour(need=Need.TIME, why=work)
