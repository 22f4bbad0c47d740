"""The filer's flow. It has one deployment, `drain`, and one stage: file."""

from prefect import flow
from prefect.client.schemas.objects import State

from retenu.filer.lane import CardToFile, Filer
from retenu.flows.run_lane import run_lane
from retenu.settings import load
from retenu.tasks.filer import file
from retenu.tasks.stage_task import Tasks

STAGES: Tasks = {CardToFile.file: file}


def lane() -> Filer:
    return Filer(load("filer"))


@flow(persist_result=False)
def filer(by_hand: bool = True) -> State[None]:
    """Files each card that is due. A run by hand ignores retry delays."""
    return run_lane(lane, STAGES, by_hand=by_hand)
