"""What the downloads of the speech model and of the embedding model share."""

import contextlib
import os
import re
import ssl
from collections.abc import Iterator
from pathlib import Path

import certifi

from retenu.system.errors import Code, Failure

_NAME = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)?")
_SYSTEM_CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"


def folder_name(setting: str, name: str) -> str:
    """The name of the folder that holds the hub's model `name`."""
    if not _NAME.fullmatch(name):
        raise Failure(Code.BAD_SETTING, f"{setting}: {name} is neither a folder nor a model's name")
    return name.replace("/", "--")


@contextlib.contextmanager
def downloading(setting: str, name: str, folder: Path) -> Iterator[None]:
    """Set up the hub's client, which must be imported inside this block, and explain its errors."""
    # Xet is turned off because it opens its own sockets, which the network gate would not see.
    os.environ.update(
        HF_HOME=str(folder / ".cache"), HF_HUB_DISABLE_XET="1", HF_HUB_DISABLE_TELEMETRY="1"
    )
    if not (os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")):
        os.environ["SSL_CERT_FILE"] = _readable_certificates()
    try:
        yield
    # The client's exception types differ between versions.
    except Exception as error:
        if isinstance(error, Failure) or (isinstance(error, OSError) and error.errno):
            raise
        raise _explain(setting, name, error) from error


def linked_folders(model: Path) -> tuple[Path, ...]:
    """In a hub's cache, the files of `snapshots/X` are links into `blobs`."""
    return (model.parent.parent / "blobs",) if model.parent.name == "snapshots" else ()


def _readable_certificates() -> str:
    """The hub's client would load OpenSSL's own, which under conda lie outside the sandbox.

    The system's come first where they can be read, since they may hold a company's own root.
    """
    for path in (ssl.get_default_verify_paths().cafile, _SYSTEM_CERTIFICATES):
        with contextlib.suppress(OSError), open(path or "", "rb"):
            return str(path)
    return certifi.where()


def _explain(setting: str, name: str, error: Exception) -> Failure:
    responses = (getattr(cause, "response", None) for cause in (error, error.__cause__))
    status = next((response.status_code for response in responses if response is not None), None)
    reason = " ".join(str(error.__cause__ or error).split())
    if status in (401, 403, 404):
        return Failure(Code.BAD_SETTING, f"{setting}: the hub does not give {name}: {reason}")
    return Failure(
        Code.FETCH_FAILED, f"the model {name} did not download: {reason}", temporary=True
    )
