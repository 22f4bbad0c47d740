"""The address that a file says it was saved from. It is shown in the note, and never trusted."""

import re
from urllib.parse import quote, urlsplit

from retenu.spool.card import ADDRESS_PATTERN, MAX_ADDRESS_LENGTH

# SingleFile; Chrome, Edge and Internet Explorer; Save Page WE; WebScrapBook.
_SAVED_FROM = re.compile(
    rb"Page saved with SingleFile\s+url: (\S+)|<!-- saved from url=\(\d+\)(\S+?)\s*-->"
    rb'|name="savepage-url" content="([^"]+)"|data-scrapbook-source="([^"]+)"'
)


def web_address(claim: str) -> str | None:
    """The claim in the strict form that a card accepts, or None if it is not a web address."""
    claim = claim.strip()
    if len(claim) > MAX_ADDRESS_LENGTH or not claim.isprintable():
        return None
    try:
        parts = urlsplit(claim)
        # In ASCII, a host cannot imitate another with letters that look the same.
        host = parts.netloc.encode("idna").decode().lower()
    except ValueError:
        return None
    address = quote(parts._replace(netloc=host).geturl(), safe=":/?#@!$&'()*+,;=%~")
    is_valid = len(address) <= MAX_ADDRESS_LENGTH and re.fullmatch(ADDRESS_PATTERN, address)
    return address if is_valid else None


def address_in_comment(head: bytes) -> str | None:
    """What the browser or its extension wrote at the top of the page when saving it."""
    match = _SAVED_FROM.search(head)
    return web_address(match[match.lastindex or 0].decode(errors="replace")) if match else None
