"""Compares notes with a query, or with each other. A server keeps one of these for its life."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from retenu.owner.recall.meaning import store
from retenu.owner.recall.meaning.embedder import IDLE_SECONDS, Embed, Embedder
from retenu.owner.recall.meaning.idle import ReleasedWhenIdle
from retenu.owner.recall.meaning.indexer import Incomplete, Progress, file_versions, index
from retenu.owner.recall.meaning.model import Model, has_packages
from retenu.owner.recall.scope import Scope
from retenu.records.outcome import Outcome
from retenu.settings import Settings
from retenu.system.errors import Code, Failure, as_failure
from retenu.system.extras import install_command

if TYPE_CHECKING:
    from retenu.owner.recall.meaning.snapshot import Snapshot

REBUILD = "`retenu search --rebuild`"
MAX_RELATED = 5
_GIBBERISH = ("xqjvz", "wkfh pzmtr", "glorbu snavik", "hjklm tuvrax qoz")
# A search first embeds a few new notes itself: about ten seconds' work, or two in a server.
COMMAND_MAX_TEXTS, SERVER_MAX_TEXTS = 400, 60


class Comparison(NamedTuple):
    cosines: dict[str, list[float]]  # by note id: one for each of its `texts_of`
    with_gibberish: float


class Unavailable(Exception):
    """Search must do with words. The message says why, and what to do."""


class NotTurnedOn(Unavailable):
    """The owner has not asked for it, so it is worth a mention only when words fall short."""


class Meaning:
    def __init__(
        self,
        model: Model,
        embed: Embed | None = None,
        *,
        is_asked_for: bool = False,
        progress: Progress | None = None,
    ) -> None:
        self._model, self._embed = model, embed or Embedder(model).embed
        self._is_asked_for, self._progress = is_asked_for, progress
        self._snapshot: Snapshot | None = None
        self._versions: list[object] | None = None
        self._gibberish = b""
        self._in_use = ReleasedWhenIdle(IDLE_SECONDS, self._release)

    @classmethod
    def of(cls, settings: Settings, progress: Progress | None = None) -> "Meaning | None":
        """None if the owner wants no model."""
        try:
            model = Model.of(settings)
        except Failure as failure:
            return _Misconfigured(failure)
        is_set = "EMBEDDING_MODEL" in settings.given
        return cls(model, is_asked_for=is_set, progress=progress) if model else None

    def compare(self, query: str, scope: Scope, ids: Iterable[str]) -> Comparison:
        """Compare the query with these notes, and with the nearest ones in the scope."""
        with self._current() as snapshot:
            if not snapshot:
                return Comparison({}, 0)
            vector = self._embed([query])
            self._gibberish = self._gibberish or self._embed(_GIBBERISH)
            return Comparison(
                snapshot.cosines(vector, scope, ids), _cosine(vector, self._gibberish)
            )

    def related(self, id: str, scope: Scope) -> list[Outcome]:
        """Empty also while search by meaning is unavailable."""
        with contextlib.suppress(Unavailable), self._current() as snapshot:
            return snapshot.related(id, scope)[:MAX_RELATED] if snapshot else []
        return []

    @contextlib.contextmanager
    def _current(self) -> Iterator["Snapshot | None"]:
        """The vectors of all the notes, or None if there is no note."""
        self._check_turned_on()
        home = self._model.home
        try:
            with self._in_use.use():
                versions = file_versions(home.ledger, self._model.folder, store.path_in(home))
                if versions != self._versions:
                    self._release()
                    self._snapshot, self._versions = self._load(), versions
                yield self._snapshot
        except Incomplete as incomplete:
            advice = f"The service, or {REBUILD}, does the rest"
            raise Unavailable(f"Searched by words only: {incomplete}. {advice}.") from None
        except (Failure, OSError) as error:
            why = as_failure(error).message
            raise Unavailable(f"Searched by words only: {why}. Run {REBUILD}.") from None

    def _load(self) -> "Snapshot | None":
        from retenu.owner.recall.meaning.snapshot import Snapshot  # it needs the extra

        model = self._model
        max_texts = COMMAND_MAX_TEXTS if self._progress else SERVER_MAX_TEXTS
        notes = index(model, self._embed, self._progress, max_texts)
        try:
            return Snapshot.read(model, notes) if notes else None
        except Failure as failure:
            if failure.code == Code.LEDGER_DAMAGED:
                store.drop_store(model.home)
            raise

    def _release(self) -> None:
        self._snapshot, self._versions, self._gibberish = None, None, b""

    def _check_turned_on(self) -> None:
        if self._model.folder.exists() and has_packages():
            return
        advice = f"run {REBUILD}"
        if not has_packages():
            advice = f"install its extra ({install_command('meaning')}), then {advice}"
        if self._is_asked_for or store.path_in(self._model.home).exists():
            what = f"the model {self._model.source}" if has_packages() else "the model's extra"
            raise Unavailable(f"Searched by words only: {what} is missing. To get it, {advice}.")
        raise NotTurnedOn(
            "Search by meaning finds notes in other words or another language. "
            f"To turn it on, which downloads a model, {advice}."
        )


class _Misconfigured(Meaning):
    """A mistake in EMBEDDING_MODEL must stop neither the page nor search by words."""

    def __init__(self, failure: Failure) -> None:
        self._failure = failure

    def _check_turned_on(self) -> None:
        raise Unavailable(f"Searched by words only: {self._failure.message}.")


def _cosine(vector: bytes, others: bytes) -> float:
    from retenu.owner.recall.meaning.matrix import cosine_with_mean

    return cosine_with_mean(vector, others)
