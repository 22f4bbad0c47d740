"""Where the embedding model is, and how it is fetched and converted, once."""

import hashlib
import shutil
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock

from retenu.home import Home
from retenu.owner.private_folder import private_folder
from retenu.owner.recall.meaning import steps
from retenu.owner.recall.meaning.model_files import MANIFEST_FILE, Manifest
from retenu.sandbox import confine, network_gate
from retenu.sandbox.forkserver import ForkServer
from retenu.sandbox.step import Step, call, fork_server
from retenu.settings import Settings
from retenu.system import model_hub
from retenu.system.errors import Code, Failure

_PACKAGES = ("ctranslate2", "huggingface_hub", "numpy", "tokenizers")
_FETCH_SECONDS = 3600


def has_packages() -> bool:
    return all(map(find_spec, _PACKAGES))


def step_server() -> ForkServer:
    """It outlives the model, so it preloads next to nothing and stays small."""
    return fork_server("retenu.system.errors")


@dataclass(frozen=True)
class Model:
    home: Home
    source: str | Path  # a name on the hub, or the owner's folder
    folder: Path  # where it is once converted

    @classmethod
    def of(cls, settings: Settings) -> "Model | None":
        """None if the owner wants no model."""
        home, name = Home.of(settings), settings.embedding_model
        models = home.state("owner") / "models"
        if name.lower() == "none":
            return None
        if not name.startswith(("/", "~", ".")):
            return cls(home, name, models / model_hub.folder_name("EMBEDDING_MODEL", name))
        source = (home.root / Path(name).expanduser()).resolve()
        confine.refuse_if_exposed([home.root, Path.home()], [source])
        if (source / MANIFEST_FILE).exists():
            return cls(home, source, source)
        return cls(home, source, models / hashlib.sha256(bytes(source)).hexdigest()[:16])

    def manifest(self) -> Manifest:
        try:
            return Manifest.read(self.folder)
        except (OSError, ValueError, TypeError) as error:
            state = f"damaged ({error})" if self.folder.exists() else "missing"
            raise Failure(Code.MODEL_FAILED, f"the model {self.source} is {state}") from None

    @property
    def is_owners_own(self) -> bool:
        """It was converted elsewhere, and is used where it lies."""
        return self.folder == self.source

    def discard(self) -> None:
        """Remove a damaged model, unless it is in the owner's own folder."""
        if not self.is_owners_own:
            shutil.rmtree(self.folder, ignore_errors=True)

    def fetch(self) -> None:
        """Download and convert it, unless that is done. Neither step sees any note."""
        if isinstance(self.source, Path) and not self.source.is_dir():
            raise Failure(Code.BAD_SETTING, f"EMBEDDING_MODEL: there is no folder {self.source}")
        models = private_folder(self.home) / "models"
        models.mkdir(exist_ok=True)
        with FileLock(models / "fetch.lock"):
            if self.folder.exists():
                return
            download = models / f"{self.folder.name}.download"
            if isinstance(self.source, str):
                _download(self.source, download)
            try:
                _convert(self.source if isinstance(self.source, Path) else download, self.folder)
            finally:
                shutil.rmtree(download, ignore_errors=True)


def _download(name: str, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    late = Failure(Code.FETCH_FAILED, "the model's download timed out")
    # A hub's mirror may well have a private address.
    step = Step(_FETCH_SECONDS, late, network_gate.anywhere, write=(folder,), links=True)
    call(step_server(), step, steps.download, name=name, folder=str(folder))


def _convert(source: Path, target: Path) -> None:
    # Convert under a temporary name, so that an interrupted conversion is never used.
    partial = target.with_name(f"{target.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    late = Failure(Code.MODEL_FAILED, "the model's conversion timed out")
    readable = (source, *model_hub.linked_folders(source))
    step = Step(_FETCH_SECONDS, late, read=readable, write=(partial,))
    call(step_server(), step, steps.convert, source=str(source), target=str(partial))
    partial.rename(target)
