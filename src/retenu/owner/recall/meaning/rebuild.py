"""What `retenu search --rebuild` does for search by meaning, which is also how it is turned on."""

from collections.abc import Callable

from retenu.owner.recall.meaning.embedder import Embedder
from retenu.owner.recall.meaning.indexer import Progress, index
from retenu.owner.recall.meaning.model import Model
from retenu.owner.recall.meaning.store import drop_store_if_damaged
from retenu.system.errors import Code, Failure


def rebuild(model: Model, tell: Callable[[str], None], progress: Progress) -> None:
    """Fetch the model if it is missing or damaged, and index each note that is not yet."""
    embedder = Embedder(model, low_priority=True)
    if model.folder.exists():
        try:
            embedder.embed(["a trial"])
        except Failure as failure:
            if failure.code != Code.MODEL_FAILED or failure.temporary or model.is_owners_own:
                raise
            tell(f"Replacing the model: {failure.message}.")
            model.discard()
    if not model.folder.exists():
        tell(f"Getting the model {model.source}, once, to search by meaning.")
        model.fetch()
    drop_store_if_damaged(model.home)
    index(model, embedder.embed, progress)
