"""Turn yt-dlp's errors and warnings into failures with the right code."""

import re

from yt_dlp.networking.exceptions import (  # type: ignore[import-untyped]
    HTTPError,
    TransportError,
)

from retenu.system.errors import Code, Failure
from retenu.system.extras import install_command

_NO_VIDEO = re.compile(r"unsupported url|no (?:\w+ )?(?:video|media)|not a video", re.I)
_REFUSAL = re.compile(
    r"sign(?:ed)?[ -]in|log(?:ged)?[ -]?in|cookies|private|member|subscri|password|\bbot\b|captcha"
    r"|\bDRM\b|PO token|your (?:country|location|region)|geo.?restrict|blocked|age.restrict"
    r"|registered users",
    re.I,
)
_TEMPORARY = re.compile(r"time(?:d )?out|try again later|rate.limit|will begin|premieres", re.I)
_NOT_READY = re.compile(
    r"processing this video|(?:being|still) process|live (?:event|stream) has ended", re.I
)
_NOT_READY_SECONDS = 3600
_GONE = re.compile(r"unavailable|(?:not|n['’]t|no longer) available|removed|deleted", re.I)
_BROWSERS_ONLY = re.compile(r"impersonat(?:e target|ion is required)|TLS fingerprint", re.I)
# yt-dlp gives this warning before it asks the site, so it says nothing of the site's answer.
_MAY_NEED_A_BROWSER = re.compile(r"impersonat.*If you encounter errors", re.S)
# yt-dlp puts the extractor's name before a site's words, and nothing before its own.
_FROM_A_SITE = re.compile(r"\[(?!generic\])[\w:.-]+\] ")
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
        if not _MAY_NEED_A_BROWSER.search(message):
            self.warnings.append(message)

    error = debug  # errors are raised too

    def captions_need_a_token(self) -> bool:
        """No retry brings such captions, unlike those that a site failed to send."""
        return any("po token" in line.lower() for line in self._caption_warnings())

    def withheld_captions(self) -> Failure | None:
        causes = _causes(self._caption_warnings())
        return causes[0] if causes else None

    def withheld_video(self) -> Failure:
        said = [_ADVICE.sub("", line) for line in self.warnings if _FROM_A_SITE.match(line)]
        if causes := _causes(self.warnings):
            cause = causes[-1]
            # A side request may have failed before the site gave its own reason.
            if not said or _from_message(said[-1]):
                return cause
            message = f"{said[-1]} (after: {cause.message})"
            return Failure(
                cause.code, message, temporary=cause.temporary, retry_after=cause.retry_after
            )
        if gone := [line for line in said if _GONE.search(line)]:
            return Failure(Code.FETCH_FAILED, gone[-1])
        nothing = "no video with sound or captions was found on the page"
        return Failure(Code.UNSUPPORTED, f"{nothing}: {said[-1]}" if said else nothing)

    def _caption_warnings(self) -> list[str]:
        return [line for line in self.warnings if _CAPTION_WARNING.search(line)]


def explain(error: BaseException, log: Log) -> Failure:
    message = _ADVICE.sub("", str(error))
    if _BROWSERS_ONLY.search(message):
        return _browsers_only()
    cause: BaseException | None = error
    for _ in range(10):
        if isinstance(cause, Failure):
            return cause
        if isinstance(cause, HTTPError):
            return _from_status(cause.status, message, cause.response.get_header("Retry-After", ""))
        if isinstance(cause, TransportError):
            return Failure(Code.FETCH_FAILED, message, temporary="CERTIFICATE" not in message)
        cause = cause and (getattr(cause, "cause", None) or cause.__cause__ or cause.__context__)
    if known := _from_message(message):
        return known
    # After a 429, YouTube's extractor warns of it, and then fails with a message of its own.
    if causes := _causes(log.warnings):
        return next((failure for failure in causes if failure.temporary), causes[-1])
    upgrade = install_command("video", upgrade="yt-dlp")
    return Failure(Code.FETCH_FAILED, f"{message} (sites change often: `{upgrade}` may help)")


def _browsers_only() -> Failure:
    """yt-dlp advises a library that imitates a browser, but that one would bypass the gate."""
    message = "the site gives this video only to a browser; deposit its captions or its file"
    return Failure(Code.BLOCKED, message)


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
    if _BROWSERS_ONLY.search(words):
        return _browsers_only()
    if _NOT_READY.search(words):
        return Failure(Code.FETCH_FAILED, message, temporary=True, retry_after=_NOT_READY_SECONDS)
    if _TEMPORARY.search(words):
        return Failure(Code.FETCH_FAILED, message, temporary=True)
    if _REFUSAL.search(words):
        return Failure(Code.BLOCKED, message)
    return Failure(Code.UNSUPPORTED, message) if _NO_VIDEO.search(words) else None
