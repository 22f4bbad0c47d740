"""The filer's one stage."""

from retenu.filer.lane import CardToFile
from retenu.spool.drain.lane import Result
from retenu.tasks.stage_task import stage_task


@stage_task
def file(card: CardToFile) -> Result:
    """Checks one card, writes its note, and archives its deposit."""
    return card.file()
