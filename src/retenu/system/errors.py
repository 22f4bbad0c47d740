"""The one error type: a stable code, the original message, and what to do."""

import errno
from enum import StrEnum


class Code(StrEnum):
    """Public interface: docs/commands.md says what each one means."""

    QUEUED = "queued"
    UNSUPPORTED = "unsupported"
    CORRUPT = "corrupt"
    ENCRYPTED = "encrypted"
    EMPTY = "empty"
    TOO_LARGE = "too-large"
    FETCH_FAILED = "fetch-failed"
    ADDRESS_REFUSED = "address-refused"
    BLOCKED = "blocked"
    MISSING_TOOL = "missing-tool"
    MODEL_FAILED = "model-failed"
    INVALID_CARD = "invalid-card"
    DESTINATION_ABSENT = "destination-absent"
    DESTINATION_REFUSED = "destination-refused"
    FOLDER_ABSENT = "folder-absent"
    PERMISSION = "permission"
    DISK_FULL = "disk-full"
    IO_ERROR = "io-error"
    CRASHED = "crashed"
    CANCELLED = "cancelled"
    LEDGER_DAMAGED = "ledger-damaged"
    NEWER_FORMAT = "newer-format"
    NOT_FOUND = "not-found"
    UNKNOWN_ID = "unknown-id"
    NOT_IN_SOURCE = "not-in-source"
    UNFINISHED = "unfinished"
    BAD_SETTING = "bad-setting"
    BAD_TEMPLATE = "bad-template"
    UNCONFINED = "unconfined"
    CANNOT_INSTALL = "cannot-install"
    UNSAFE_PROGRAM = "unsafe-program"
    INSTALLED = "installed"
    ALREADY_RUNNING = "already-running"
    PORT_BUSY = "port-busy"
    CANNOT_START = "cannot-start"
    NO_SERVER = "no-server"
    TWO_SERVERS = "two-servers"
    BAD_REQUEST = "bad-request"
    BAD_TOKEN = "bad-token"
    FORBIDDEN = "forbidden"


# Every deposit would meet these, so each waits without using up attempts, under one alert.
WAIT_UNTIL_MENDED = (Code.DESTINATION_ABSENT, Code.BAD_TEMPLATE)

ADVICE: dict[str, str] = {
    Code.UNSUPPORTED: "Save it as PDF, HTML or text and deposit that; dismiss this one.",
    Code.CORRUPT: "Replace it with a sound copy, or dismiss it.",
    Code.ENCRYPTED: "Deposit a copy saved without its password; dismiss this one.",
    Code.EMPTY: "Deposit a copy that has text in it; dismiss this one.",
    Code.NOT_FOUND: "Check the path, or give the whole link.",
    Code.UNKNOWN_ID: "`retenu status` lists the ids of deposits; `retenu search`, of notes.",
    Code.NOT_IN_SOURCE: "Copy the passage from `retenu show ID --source`, or give it as a reason.",
    Code.UNFINISHED: "Retry or dismiss the deposits that are waiting or held, then retry.",
    Code.TOO_LARGE: "Deposit it in smaller parts; dismiss this one.",
    Code.FETCH_FAILED: "Open the link in a browser. If it works, retry; if not, dismiss it.",
    Code.ADDRESS_REFUSED: "If the host is yours, add it to ALLOW_HOSTS in reader.toml and retry.",
    Code.BLOCKED: "Open it in your browser, save the page and deposit that file.",
    Code.MISSING_TOOL: "Install the tool, then retry.",
    Code.MODEL_FAILED: "Check the model's server and the LLM_ settings in reader.toml, then retry.",
    Code.INVALID_CARD: "Retry if its deposit is still in the inbox. If not, dismiss it.",
    Code.PERMISSION: "Give the process that right, then retry. The doctor command checks them all.",
    Code.DESTINATION_ABSENT: "Bring the destination back: filing then resumes by itself.",
    Code.DESTINATION_REFUSED: "Check the destination's settings in filer.toml, then retry.",
    Code.DISK_FULL: "Free some space, then retry.",
    Code.IO_ERROR: "Check the disk or the mount, then retry.",
    Code.CRASHED: "Retry. If it crashes again, dismiss it and report the message as a bug.",
    Code.CANCELLED: "`retenu retry ID` starts it again; `retenu dismiss ID` drops it.",
    Code.FOLDER_ABSENT: "Work resumes by itself once the folder is back.",
    Code.BAD_SETTING: "Correct the setting.",
    Code.BAD_TEMPLATE: "Mend the file that NOTE_TEMPLATE names: filing then resumes by itself.",
    Code.NEWER_FORMAT: "Upgrade retenu: a newer version wrote this.",
    Code.UNCONFINED: "Run retenu on a recent Linux, or turn REQUIRE_CONFINEMENT off.",
    Code.NO_SERVER: "Start one with `retenu up`, or name yours in PREFECT_API_URL.",
    Code.PORT_BUSY: "Stop what uses it, or set another port in filer.toml.",
    Code.UNSAFE_PROGRAM: "Install retenu under /opt, with the system's Python: "
    "see docs/install.md in its repository.",
    Code.LEDGER_DAMAGED: "Run `retenu verify --rebuild`.",
}


class Failure(Exception):
    """An error with a code. A temporary one is tried again; any other waits for the owner."""

    def __init__(
        self, code: Code, message: str, *, temporary: bool = False, retry_after: float = 0
    ) -> None:
        try:
            code = Code(code)
        except ValueError:  # it came from a step, or from a file that another version wrote
            code, message = Code.CRASHED, f"unknown error code {code}: {message}"
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.temporary = temporary
        self.retry_after = retry_after

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


def as_failure(error: Exception) -> Failure:
    """Give any exception a code, keeping its own message."""
    if isinstance(error, Failure):
        return error
    if isinstance(error, MemoryError):
        return Failure(Code.TOO_LARGE, "it needs more memory than one step may use")
    if isinstance(error, OSError):
        if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
            return Failure(Code.PERMISSION, str(error), temporary=True)
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        return Failure(Code.DISK_FULL if full else Code.IO_ERROR, str(error), temporary=True)
    return Failure(Code.CRASHED, f"{type(error).__name__}: {error}")
