"""Turn an HTTP error into a failure that says whether, and when, to try again."""

import email.utils
import re
import time
from datetime import UTC

import httpx

from retenu.system.errors import Code, Failure

_WIKIMEDIA = re.compile(
    r"(?:^|\.)(?:wiki(?:pedia|media|books|data|functions|news|quote|source|versity|voyage)"
    r"|wiktionary|mediawiki)\.org\.?$"
)
_SET_A_CONTACT = (
    "Wikimedia asks programs for a contact: set CONTACT in reader.toml to your e-mail address or "
    "your site, then retry. Pages are fetched with it, from any site"
)


def check_status(response: httpx.Response, contact: str | None) -> None:
    status = response.status_code
    if response.is_success:
        return
    message = f"HTTP {status} {response.reason_phrase} from {response.url.host}"
    if status in (403, 429) and not contact and _WIKIMEDIA.search(response.url.host):
        message += f". {_SET_A_CONTACT}"
    if status in (401, 402, 403, 407, 451) or response.headers.get("cf-mitigated") == "challenge":
        raise Failure(Code.BLOCKED, message)
    if status < 500 and status not in (408, 425, 429):
        raise Failure(Code.FETCH_FAILED, message)
    wait = _retry_after(response.headers.get("retry-after", ""))
    if status == 429 and not wait:
        wait = 1  # the site asked for a pause without saying how long
    raise Failure(Code.FETCH_FAILED, message, temporary=True, retry_after=float(wait))


def _retry_after(header: str) -> float:
    try:
        if header.strip().isdecimal():
            return float(header)
        when = email.utils.parsedate_to_datetime(header)
        return max(0, when.replace(tzinfo=when.tzinfo or UTC).timestamp() - time.time())
    except (ValueError, OverflowError):
        return 0
