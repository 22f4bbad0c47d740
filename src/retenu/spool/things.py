"""Tells whether what the owner typed is a link or a file."""

import os
import re
from pathlib import Path

from retenu.spool.links import as_url, links_in
from retenu.system.errors import Failure


def link_or_path(thing: str) -> str | Path:
    """A file that exists wins over a link with no scheme."""
    if os.path.isfile(thing):
        return Path(thing)
    if os.path.isdir(thing):
        raise Failure("unsupported", "it is a folder: name the files in it")
    if os.path.exists(thing):
        raise Failure("unsupported", "it is not a regular file: pipe it to `-`")
    if url := as_url(thing.strip()):
        return url
    shared = links_in(os.fsencode(thing))  # a phone's "Title https://…"
    if len(shared) > 1:
        raise Failure("unsupported", f"these are {len(shared)} links: give them one by one")
    if re.match(r"https?://\S", thing, re.I) and (url := as_url(thing.strip().replace(" ", "%20"))):
        return url
    if shared and (url := as_url(shared[0])):
        return url
    if re.match(r"(?!https?:)[a-z][a-z0-9+.-]+:(//|\S+$)", thing, re.I):
        raise Failure("address-refused", "only http and https links can be read")
    raise Failure("not-found", "there is no such file, and it is not a web link")
