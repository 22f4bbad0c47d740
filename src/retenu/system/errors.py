"""The one error type: a stable code, the original message, and what to do."""

import errno

ADVICE = {
    "unsupported": "Save it as PDF, HTML or text and deposit that; dismiss this one.",
    "corrupt": "Replace it with a sound copy, or dismiss it.",
    "encrypted": "Deposit a copy saved without its password; dismiss this one.",
    "empty": "Deposit a copy that has text in it; dismiss this one.",
    "not-found": "Check the path, or give the whole link.",
    "unknown-id": "`retenu status` lists the ids.",
    "too-large": "Deposit it in smaller parts; dismiss this one.",
    "fetch-failed": "Open the link in a browser. If it works, retry; if not, dismiss it.",
    "address-refused": "If the host is yours, add it to ALLOW_HOSTS in reader.toml and retry.",
    "blocked": "Open it in your browser, save the page and deposit that file.",
    "missing-tool": "Install the tool, then retry.",
    "model-failed": "Check the model's server and the LLM_ settings in reader.toml, then retry.",
    "invalid-card": "Retry to have the deposit read again, or dismiss it.",
    "permission": "Give the process that right, then retry. The doctor command checks them all.",
    "destination-absent": "Bring the destination back: filing then resumes by itself.",
    "destination-refused": "Check the destination's settings in filer.toml, then retry.",
    "disk-full": "Free some space, then retry.",
    "io-error": "Check the disk or the mount, then retry.",
    "crashed": "Retry. If it crashes again, dismiss it and report the message as a bug.",
    "cancelled": "`retenu retry ID` starts it again; `retenu dismiss ID` drops it.",
    "folder-absent": "Work resumes by itself once the folder is back.",
    "bad-setting": "Correct the setting.",
    "newer-format": "Upgrade retenu: a newer version wrote this.",
    "unconfined": "Run retenu on a recent Linux, or turn REQUIRE_CONFINEMENT off.",
    "no-server": "Start one with `retenu up`, or name yours in PREFECT_API_URL.",
    "port-busy": "Stop what uses it, or set another port in filer.toml.",
    "unsafe-program": "Install retenu under /opt, with the system's Python: "
    "see docs/install.md in its repository.",
    "ledger-damaged": "Run `retenu verify --rebuild`.",
}


class Failure(Exception):
    """A cause we can name. A temporary one is tried again; any other waits for the owner."""

    def __init__(
        self, code: str, message: str, *, temporary: bool = False, retry_after: float = 0
    ) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.temporary = temporary
        self.retry_after = retry_after

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


def as_failure(error: Exception) -> Failure:
    """Name any exception, keeping its own message."""
    if isinstance(error, Failure):
        return error
    if isinstance(error, MemoryError):
        return Failure("too-large", "it needs more memory than one step may use")
    if isinstance(error, OSError):
        if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
            return Failure("permission", str(error), temporary=True)
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        return Failure("disk-full" if full else "io-error", str(error), temporary=True)
    return Failure("crashed", f"{type(error).__name__}: {error}")
