"""Reduces the many addresses of one page or video to one key."""

import contextlib
import re
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

_TRACKING = re.compile(
    r"utm_.*|mtm_.*|pk_(campaign|kwd|source|medium)|at_(medium|campaign|platform|format)|xtor"
    r"|(fb|g|d|ms|y|tw|tt)clid|[gw]braid|gad_source|mc_[ce]id|igsh(id)?|_hs(enc|mi)|_ga|_gl"
    r"|mkt_tok|ref_(src|url)|srsltid|oly_(anon|enc)_id|vero_id|ocid|smid",
    re.I,
)
_YOUTUBE = re.compile(
    r"(?:youtu\.be/|(?:\w+\.)?youtube(?:-nocookie)?\.com/"
    r"(?:(?:shorts|embed|live|v)/|watch/?\?(?:.*&)?v=))([\w-]{6,})"
)
_ARXIV = re.compile(r"(?:export\.)?arxiv\.org/(?:abs|pdf|html)/([^?]+?)(?:v\d+)?(?:\.pdf)?(?:\?|$)")
_ALIASES = {
    "youtube": _YOUTUBE,
    "vimeo": re.compile(r"(?:player\.)?vimeo\.com/(?:video/)?(\d+)"),
    "dailymotion": re.compile(r"(?:dai\.ly/|dailymotion\.com/(?:embed/)?video/)([a-z0-9]+)"),
    "arxiv": _ARXIV,
}


def link_key(url: str) -> str:
    try:
        parts = urlsplit(url)
        port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    except ValueError:
        return url
    host = (parts.hostname or "").rstrip(".").removeprefix("www.")
    with contextlib.suppress(UnicodeError):
        host = host.encode("idna").decode()
    pairs = parse_qsl(parts.query, keep_blank_values=True, errors="backslashreplace")
    query = urlencode(sorted(pair for pair in pairs if not _TRACKING.fullmatch(pair[0])))
    path = quote(unquote(parts.path, errors="backslashreplace")).rstrip("/")
    key = f"{host}{port}{path}" + (f"?{query}" if query else "")
    for site, pattern in _ALIASES.items():
        if match := pattern.match(key):
            return f"{site}:{match[1]}"
    # In an application that routes by fragment, the fragment is the page.
    is_route = parts.fragment.startswith(("/", "!/"))
    return f"{key}#{parts.fragment}" if is_route else key


def at_second(url: str, second: int) -> str:
    """The link to one moment of the video at `url`."""
    key = link_key(url)
    parts = urlsplit(url)
    if key.startswith("youtube:"):
        kept = [pair for pair in parts.query.split("&") if pair and not pair.startswith("t=")]
        return parts._replace(query="&".join([*kept, f"t={second}"]), fragment="").geturl()
    return parts._replace(fragment=f"t={second}").geturl()
