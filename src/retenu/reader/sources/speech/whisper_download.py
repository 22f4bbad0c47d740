"""Download a Whisper model from the hub, once."""

from pathlib import Path

from retenu.reader.sources.speech.transcribe import MODEL_FILES, require_whisper
from retenu.system import model_hub
from retenu.system.errors import Code, Failure


def download_model(name: str, folder: str) -> str:
    """The model's own folder, under `folder`. `name` is a size or a repository's `owner/name`."""
    model = Path(folder, model_hub.folder_name("WHISPER_MODEL", name))
    if not model.is_dir():
        require_whisper()
        # Download under a temporary name, so that an interrupted download is never used.
        partial = model.with_name(f"{model.name}.partial")
        _download(name, partial)
        if missing := [file for file in MODEL_FILES if not (partial / file).is_file()]:
            message = f"{name} is not a model for faster-whisper: it has no {missing[0]}"
            raise Failure(Code.BAD_SETTING, f"WHISPER_MODEL: {message}")
        partial.rename(model)
    return str(model)


def _download(name: str, folder: Path) -> None:
    with model_hub.downloading("WHISPER_MODEL", name, folder):
        import faster_whisper  # type: ignore[import-untyped]

        if "/" not in name and name not in (sizes := faster_whisper.available_models()):
            message = f"WHISPER_MODEL: {name} is not one of {', '.join(sizes)}"
            raise Failure(Code.BAD_SETTING, message)
        faster_whisper.download_model(name, output_dir=str(folder), use_auth_token=False)
