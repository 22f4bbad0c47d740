"""The reader's flow. Each of its three deployments works through one lane:

    drain        fetch -> read         files and links, several at a time
    transcribe   fetch -> transcribe   recordings and long scans, which `drain` hands over
    summarise    summarise             texts that wait for the language model, if one is set

A deposit's last stage ends with its card in the exchange. `Pipeline.run` has the order.
"""

import contextlib

from prefect import flow
from prefect.client.schemas.objects import State

from retenu.flows.run_lane import run_lane
from retenu.reader.lane import Reader
from retenu.reader.pipeline import Pipeline
from retenu.settings import load
from retenu.spool.reader_lanes import ReaderLane
from retenu.spool.reschedule import make_waiting_due
from retenu.system.errors import Failure
from retenu.tasks.reader import fetch, read, summarise, transcribe
from retenu.tasks.stage_task import Tasks

# Whenever the pipeline reaches a stage, its task is run in its place.
STAGES: Tasks = {
    Pipeline.fetch: fetch,
    Pipeline.read: read,
    Pipeline.transcribe: transcribe,
    Pipeline.summarise: summarise,
}


def lane(slow: bool = False, model: bool = False) -> Reader:
    which = ReaderLane.MODEL if model else ReaderLane.SLOW if slow else ReaderLane.QUICK
    return Reader(load("reader"), which)


@flow(persist_result=False)
def reader(by_hand: bool = True, slow: bool = False, model: bool = False) -> State[None]:
    """Makes a card for each deposit that is due. A run by hand ignores retry delays."""
    if by_hand and not (slow or model):
        # A run of `drain` by hand also makes failed model calls due now.
        with contextlib.suppress(Failure, OSError):  # the run reports a home that cannot be used
            make_waiting_due(lane().failures, ReaderLane.MODEL)
    return run_lane(lambda: lane(slow, model), STAGES, by_hand=by_hand, shares_lock=True)
