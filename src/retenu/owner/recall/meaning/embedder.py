"""Turns texts into vectors, in a confined process that holds the model while it is in use."""

from collections.abc import Callable, Sequence

from retenu.owner.recall.meaning import steps
from retenu.owner.recall.meaning.idle import ReleasedWhenIdle
from retenu.owner.recall.meaning.model import Model, step_server
from retenu.owner.recall.meaning.model_files import Manifest
from retenu.sandbox.step import Child, Step
from retenu.system.errors import Code, Failure

Embed = Callable[[Sequence[str]], bytes]

IDLE_SECONDS = 60
_TEXTS_PER_CALL = 16
# Generous, because at low priority a busy machine gives it little time.
_SECONDS_PER_CALL = 600


class Embedder:
    def __init__(
        self, model: Model, *, low_priority: bool = False, idle_seconds: float = IDLE_SECONDS
    ) -> None:
        self._model, self._low_priority = model, low_priority
        self._child: Child | None = None
        self._child_has: Manifest | None = None
        self._in_use = ReleasedWhenIdle(idle_seconds, self._end_child)

    def embed(self, texts: Sequence[str]) -> bytes:
        """The vectors one after the other, with a signed byte for each dimension."""
        starts = range(0, len(texts), _TEXTS_PER_CALL)
        with self._in_use.use():
            try:
                return b"".join(self._call(texts[at : at + _TEXTS_PER_CALL]) for at in starts)
            except BaseException:  # even if interrupted: its next reply would be the wrong one
                self._end_child()
                raise

    def _end_child(self) -> None:
        if self._child:
            self._child.close()
        self._child = self._child_has = None

    def _call(self, texts: Sequence[str]) -> bytes:
        folder, manifest = self._model.folder, self._model.manifest()
        if not self._child or manifest != self._child_has:
            self._end_child()
            self._child_has = manifest
            late = Failure(Code.MODEL_FAILED, "the model did not answer", temporary=True)
            self._child = Child(step_server(), Step(_SECONDS_PER_CALL, late, read=(folder,)))
        reply = self._child.call(
            steps.embed, folder=str(folder), texts=list(texts), low_priority=self._low_priority
        )
        try:
            vectors = bytes.fromhex(reply)
        except (TypeError, ValueError):
            vectors = b""
        if len(vectors) != manifest.dimensions * len(texts):
            raise Failure(Code.MODEL_FAILED, "the model's process returned no vectors")
        return vectors
