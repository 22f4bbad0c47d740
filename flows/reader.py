"""The reader's flow."""

from prefect import flow
from prefect.client.schemas.objects import State

from retenu.flows.run_lane import drain_and_report
from retenu.reader.lane import Reader
from retenu.settings import load
from retenu.tasks.reader import read


def lane(slow: bool = False) -> Reader:
    return Reader(load("reader"), slow=slow)


@flow(persist_result=False)
def reader(by_hand: bool = True, slow: bool = False) -> State[None]:
    """Makes a card for each deposit that is due. By hand, all that are waiting are due."""
    return drain_and_report(lambda: lane(slow), read, by_hand)
