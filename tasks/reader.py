"""The reader's stages. What is costly to redo is kept, so a retry resumes where it failed."""

from retenu.reader.detour import Detour
from retenu.reader.pipeline import Pipeline
from retenu.tasks.stage_task import stage_task


@stage_task
def fetch(pipeline: Pipeline) -> Detour | None:
    """Downloads a link, or a video's captions or sound."""
    return pipeline.fetch()


@stage_task
def read(pipeline: Pipeline) -> Detour | None:
    """Turns a file or a download into text, and chooses excerpts from it."""
    return pipeline.read()


@stage_task
def transcribe(pipeline: Pipeline) -> Detour | None:
    """Turns a recording or a long scan into text, and chooses excerpts from it."""
    return pipeline.transcribe()


@stage_task
def summarise(pipeline: Pipeline) -> None:
    """Asks the language model for a synthesis of the text."""
    pipeline.summarise()
