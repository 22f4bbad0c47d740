"""The filer's flow."""

from prefect import flow
from prefect.client.schemas.objects import State

from retenu.filer.lane import Filer
from retenu.flows.run_lane import drain_and_report
from retenu.settings import load
from retenu.tasks.filer import file


def lane() -> Filer:
    return Filer(load("filer"))


@flow(persist_result=False)
def filer(by_hand: bool = True) -> State[None]:
    """Files each card that is due. By hand, all that are waiting are due."""
    return drain_and_report(lane, file, by_hand)
