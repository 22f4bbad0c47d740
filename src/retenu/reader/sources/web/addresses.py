"""Turn a page's links into absolute addresses."""

import re
from urllib.parse import quote, urljoin

from lxml.html import HtmlElement

_KEPT = re.compile(r"https?://[^/]|mailto:.", re.I)
_BREAKS_MARKDOWN = re.compile(r"""[\s\x00-\x1f\x7f()<>\[\]\\|`"$]""")
_MAX_LENGTH = 2_000
_OWN_ADDRESS = "head/link[@rel='canonical']/@href | head/meta[@property='og:url']/@content"


def set_base(root: HtmlElement, url: str | None) -> None:
    """Record in the tree what its links are relative to. A saved page may name its address."""
    address = url or next(filter(_KEPT.match, root.xpath(_OWN_ADDRESS)), "")
    for base in root.xpath("head/base/@href")[:1]:
        address = _join(address, base)
    root.getroottree().docinfo.URL = _quoted(address.partition("#")[0]) or None


def resolve(element: HtmlElement, href: str) -> str:
    base = element.getroottree().docinfo.URL or ""
    return base + href if href.startswith("#") else _join(base, href)


def link_target(link: HtmlElement) -> str:
    """The address to write in Markdown, or "" if the link leads nowhere outside the page."""
    href = link.get("href", "").strip()
    if href[:1] in ("", "#") or len(href) > _MAX_LENGTH:
        return ""
    address = href if _KEPT.match(href) else resolve(link, href)
    address = f"https:{address}" if address.startswith("//") else address
    return _quoted(address) if _KEPT.match(address) else ""


def _join(base: str, href: str) -> str:
    try:
        return urljoin(base, re.sub(r"[\t\n\r]", "", href.strip()))
    except ValueError:  # such as "http://[name]"
        return ""


def _quoted(address: str) -> str:
    return _BREAKS_MARKDOWN.sub(lambda match: quote(match[0]), address)
