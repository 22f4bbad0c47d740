"""Tells a web address from anything else."""

import re
from urllib.parse import urlsplit

from retenu.system.errors import Code, Failure

WEB = re.compile(r"https?://\S+", re.I)
# With no scheme, no www and no path, only these tell `site.org` from `notes.txt`.
ENDINGS = ("com", "org", "net", "edu", "gov", "io", "dev", "info", "eu", "fr", "be", "ch", "ca")

_SIMPLE_URL = re.compile(r"https?://[a-z0-9.-]{1,253}(?:/[!-~]*)?")
_NO_SCHEME = re.compile(r"(?P<host>(?:[\w-]+\.)+\w+|localhost)(?P<port>:\d+)?(?P<path>[/?#]\S*)?")
_LOCAL = re.compile(r"localhost|(\d+\.){3}\d+")
# `urlsplit` normalises the host, which takes quadratic time on a long run of accents.
_OVERLONG_HOST = re.compile(r"https?://[^/?#]{1000}", re.I)


def without_password(address: str) -> str:
    """Also without its user name. Use it on any address that is shown or shared."""
    return re.sub(r"(?<=://)[^/]*@", "", address)


def as_url(text: str) -> str | None:
    """The address to fetch, if `text` is a web link, with or without its scheme."""
    if _SIMPLE_URL.fullmatch(text):  # saves most of the time of a long list
        return text
    if not WEB.fullmatch(text):
        bare = _NO_SCHEME.fullmatch(text)
        if not bare:
            return None
        host, ending = bare["host"], bare["host"].rpartition(".")[2].lower()
        if _LOCAL.fullmatch(host) and (bare["port"] or bare["path"]):
            text = f"http://{text}"
        elif ending.isalpha() and (bare["path"] or host[:4] == "www." or ending in ENDINGS):
            text = f"https://{text}"
        else:
            return None
    if _OVERLONG_HOST.match(text):
        return None
    try:
        parts = urlsplit(text)
        return text if parts.hostname and parts.port != 0 and text.isprintable() else None
    except ValueError:
        return None


def not_a_web_link() -> Failure:
    return Failure(Code.UNSUPPORTED, "it is not a valid http or https link")
