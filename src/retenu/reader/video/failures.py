"""Turn yt-dlp's errors and warnings into failures with the right code."""

import re

from yt_dlp.networking.exceptions import (  # type: ignore[import-untyped]
    HTTPError,
    TransportError,
)

from retenu.reader.extras import install_command
from retenu.system.errors import Code, Failure

_NO_VIDEO = re.compile(r"unsupported url|no (?:\w+ )?(?:video|media)|not a video", re.I)
_REFUSAL = re.compile(
    r"sign(?:ed)?[ -]in|log(?:ged)?[ -]?in|cookies|private|member|subscri|password|\bbot\b|captcha"
    r"|\bDRM\b|PO token|your (?:country|location|region)|geo.?restrict|blocked|age.restrict"
    r"|registered users|impersonat\w+ (?:target|is required)",
    re.I,
)
_TEMPORARY = re.compile(r"time(?:d )?out|try again later|rate.limit|will begin|premieres", re.I)
# yt-dlp's advice for its command line, which does not apply here.
_ADVICE = re.compile(r"^ERROR: |(?:; please report| Use --| See +https:| \(caused by).*", re.S)
_CAPTION_WARNING = re.compile(r"(?:unable|failed|missing).*(?:subtitle|caption)", re.I)


class Log:
    """Collect yt-dlp's warnings, often the only sign that a site withheld part of a video."""

    def __init__(self) -> None:
        self.warnings: list[str] = []

    def debug(self, message: str) -> None:
        pass

    def warning(self, message: str) -> None:
        self.warnings.append(message)

    error = debug  # errors are raised too

    def withheld_captions(self) -> Failure | None:
        causes = _causes([line for line in self.warnings if _CAPTION_WARNING.search(line)])
        return causes[0] if causes else None

    def withheld_video(self) -> Failure:
        if causes := _causes(self.warnings):
            return causes[-1]
        if gone := [line for line in self.warnings if re.search("unavailable|removed", line)]:
            return Failure(Code.FETCH_FAILED, _ADVICE.sub("", gone[-1]))
        return Failure(Code.UNSUPPORTED, "no video with sound or captions was found on the page")


def explain(error: BaseException) -> Failure:
    message = _ADVICE.sub("", str(error))
    cause: BaseException | None = error
    for _ in range(10):
        if isinstance(cause, Failure):
            return cause
        if isinstance(cause, HTTPError):
            return _from_status(cause.status, message, cause.response.get_header("Retry-After", ""))
        if isinstance(cause, TransportError):
            return Failure(Code.FETCH_FAILED, message, temporary="CERTIFICATE" not in message)
        cause = cause and (getattr(cause, "cause", None) or cause.__cause__ or cause.__context__)
    upgrade = install_command("video", upgrade="yt-dlp")
    unknown = f"{message} (sites change often: `{upgrade}` may help)"
    return _from_message(message) or Failure(Code.FETCH_FAILED, unknown)


def _causes(warnings: list[str]) -> list[Failure]:
    failures = map(_from_message, warnings)
    return [failure for failure in failures if failure and failure.code != Code.UNSUPPORTED]


def _from_status(status: int, message: str, retry_after: str = "") -> Failure:
    if status in (401, 402, 403, 412, 451):
        return Failure(Code.BLOCKED, message)
    return Failure(
        Code.FETCH_FAILED,
        message,
        temporary=status in (408, 429) or status >= 500,
        retry_after=int(retry_after[:9]) if retry_after.isdecimal() else 0,
    )


def _from_message(line: str) -> Failure | None:
    message = _ADVICE.sub("", line)
    if status := re.search(r"HTTP Error (\d{3})", message):
        return _from_status(int(status[1]), message)
    words = re.sub(r"https?://\S+", "", message)
    if _TEMPORARY.search(words):
        return Failure(Code.FETCH_FAILED, message, temporary=True)
    if _REFUSAL.search(words):
        return Failure(Code.BLOCKED, message)
    return Failure(Code.UNSUPPORTED, message) if _NO_VIDEO.search(words) else None
