"""How a deposit ends, and how one attempt at it can end short of that."""

from enum import StrEnum, auto


class OutcomeKind(StrEnum):
    FILED = auto()
    REVISION = auto()
    DUPLICATE = auto()
    DISMISSED = auto()
    FORGOTTEN = auto()  # only its id and date are left
    ASIDE = auto()  # not a deposit: a card or a file of links that is only kept


class ResultKind(StrEnum):
    READ = auto()  # its card is in the exchange, or its text waits for the model
    SUMMARISED = auto()  # by the model, and its card is in the exchange
    DEFERRED = auto()  # handed to the slow lane
    AMENDED = auto()  # a note has a new version, with more of the owner's words
    RESTORED = auto()  # a forgotten deposit is back
    REDONE = auto()  # a note has a new version, read again from the archive
    COMPLETED = auto()  # a note that was filed with excerpts has the model's synthesis
    CANCELLED = auto()  # a synthesis that no note awaits was called off before the model began
    UNCHANGED = auto()  # a change request asked for what was already so
    SKIPPED = auto()  # it changed or went away meanwhile
    WAITING = auto()  # failed, and will be tried again
    HELD = auto()  # failed, and waits for the owner
