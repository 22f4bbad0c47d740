"""Turns texts into vectors, in a confined process that holds the model until it is closed."""

from collections.abc import Sequence

from retenu.owner.recall.meaning import steps
from retenu.owner.recall.meaning.model import Model, step_server
from retenu.sandbox.step import Child, Step
from retenu.system.errors import Code, Failure

_TEXTS_PER_CALL = 16
# Generous, because at the lowest priority a busy machine gives it little time.
_SECONDS_PER_CALL = 600


class Embedder:
    """For one thread at a time."""

    def __init__(self, model: Model, *, low_priority: bool = False) -> None:
        self._model, self._low_priority = model, low_priority
        self._child: Child | None = None

    def embed(self, texts: Sequence[str]) -> bytes:
        """The vectors one after the other, with a signed byte for each dimension."""
        try:
            starts = range(0, len(texts), _TEXTS_PER_CALL)
            return b"".join(self._call(texts[at : at + _TEXTS_PER_CALL]) for at in starts)
        except BaseException:  # after an interruption too, its next reply would be the wrong one
            self.close()
            raise

    def close(self) -> None:
        if self._child:
            self._child.close()
        self._child = None

    def _call(self, texts: Sequence[str]) -> bytes:
        folder, size = self._model.folder, self._model.manifest().dimensions * len(texts)
        if not self._child:
            late = Failure(Code.MODEL_FAILED, "the model did not answer", temporary=True)
            self._child = Child(step_server(), Step(_SECONDS_PER_CALL, late, read=(folder,)))
        reply = self._child.call(
            steps.embed, folder=str(folder), texts=list(texts), low_priority=self._low_priority
        )
        try:
            vectors = bytes.fromhex(reply)
        except (TypeError, ValueError):
            vectors = b""
        if len(vectors) != size:
            raise Failure(Code.MODEL_FAILED, "the model's process returned no vectors")
        return vectors
