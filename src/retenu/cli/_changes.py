"""For the commands that change a note: follows a request until the filer has carried it out."""

import time
from enum import Enum, auto

from retenu.cli._output import say, warn
from retenu.cli.status import describe
from retenu.home import Home
from retenu.owner.status import State, change_status
from retenu.spool.change_requests import ChangeRequest
from retenu.system.invocation import runnable

_POLL_SECONDS = 0.05
_MAX_SECONDS = 30  # the filer may be busy with a long batch
_NOT_REACHED = (
    "The filer has not reached it yet; `retenu status` lists it until then. "
    "If you have just upgraded retenu, restart the service."
)


class Followed(Enum):
    DONE = auto()  # the request has left the queue
    QUEUED = auto()
    FAILED = auto()


def follow(home: Home, request: ChangeRequest) -> Followed:
    """Wait a little if the service is running. Unless it is then done, print where it stands."""
    deadline = time.monotonic() + _MAX_SECONDS
    while item := next((each for each in change_status(home) if each.id == request.id), None):
        if item.state is not State.QUEUED:
            say(describe(item))
            return Followed.FAILED
        is_served = home.is_served()
        if not is_served or item.waits_for_failed or time.monotonic() > deadline:
            say(f"will {item.name} (request {item.id})")
            if item.waits_for_failed:
                advice = f"It waits for {item.waits_for_failed}, which failed: see `retenu status`."
            elif is_served:
                advice = _NOT_REACHED
            else:
                advice = "The service is not running. `retenu up` or `retenu run` will do it."
            warn(runnable(advice))
            return Followed.QUEUED
        time.sleep(_POLL_SECONDS)
    return Followed.DONE
