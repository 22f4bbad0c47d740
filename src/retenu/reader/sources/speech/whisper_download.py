"""Download a Whisper model from the hub, once."""

import contextlib
import os
import re
import ssl
from pathlib import Path

import certifi

from retenu.reader.sources.speech.transcribe import MODEL_FILES, require_whisper
from retenu.system.errors import Code, Failure

_NAME = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)?")
_SYSTEM_CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"


def download_model(name: str, folder: str) -> str:
    """The model's own folder, under `folder`. `name` is a size or a repository's `owner/name`."""
    if not _NAME.fullmatch(name):
        raise Failure(
            Code.BAD_SETTING, f"WHISPER_MODEL: {name} is neither a folder nor a model's name"
        )
    model = Path(folder, name.replace("/", "--"))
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
    # The hub's client reads these on import. Xet is turned off because it opens its own sockets,
    # which the network gate would not see.
    os.environ.update(
        HF_HOME=str(folder / ".cache"), HF_HUB_DISABLE_XET="1", HF_HUB_DISABLE_TELEMETRY="1"
    )
    if not (os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")):
        os.environ["SSL_CERT_FILE"] = _readable_certificates()
    import faster_whisper  # type: ignore[import-untyped]

    if "/" not in name and name not in (sizes := faster_whisper.available_models()):
        raise Failure(Code.BAD_SETTING, f"WHISPER_MODEL: {name} is not one of {', '.join(sizes)}")
    try:
        faster_whisper.download_model(name, output_dir=str(folder), use_auth_token=False)
    # The client's exception types differ between versions.
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise _explain(name, error) from error


def _readable_certificates() -> str:
    """The hub's client would load OpenSSL's own, which under conda lie outside the sandbox.

    The system's come first where they can be read, since they may hold a company's own root.
    """
    for path in (ssl.get_default_verify_paths().cafile, _SYSTEM_CERTIFICATES):
        with contextlib.suppress(OSError), open(path or "", "rb"):
            return str(path)
    return certifi.where()


def _explain(name: str, error: Exception) -> Failure:
    responses = (getattr(cause, "response", None) for cause in (error, error.__cause__))
    status = next((response.status_code for response in responses if response is not None), None)
    reason = " ".join(str(error.__cause__ or error).split())
    if status in (401, 403, 404):
        return Failure(Code.BAD_SETTING, f"WHISPER_MODEL: the hub does not give {name}: {reason}")
    return Failure(
        Code.FETCH_FAILED, f"the model {name} did not download: {reason}", temporary=True
    )
