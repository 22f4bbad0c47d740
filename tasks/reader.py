"""The reader's stages. Each keeps its result, so a retry resumes at the one that failed."""

from retenu.reader.detour import Detour
from retenu.reader.pipeline import Pipeline
from retenu.tasks.stage_task import stage_task


@stage_task
def fetch(deposit: Pipeline) -> Detour | None:
    """Downloads a link, or a video's captions or sound."""
    return deposit.fetch()


@stage_task
def read(deposit: Pipeline) -> Detour | None:
    """Turns a file or a download into text, and chooses excerpts from it."""
    return deposit.read()


@stage_task
def transcribe(deposit: Pipeline) -> Detour | None:
    """Turns a recording or a long scan into text, and chooses excerpts from it."""
    return deposit.transcribe()


@stage_task
def summarise(deposit: Pipeline) -> None:
    """Asks the language model for a synthesis of the text."""
    deposit.summarise()
