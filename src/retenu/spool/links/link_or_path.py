"""Tells whether what the owner typed is a link or a file."""

import os
import re
from pathlib import Path

from retenu.spool.links.lists import Link, read_links
from retenu.spool.links.recognise_url import as_url
from retenu.system.errors import Code, Failure


def link_or_path(source: str) -> Link | Path:
    """A file that exists wins over a link with no scheme. `as_url` accepts the link returned."""
    if os.path.isfile(source):
        return Path(source)
    if os.path.isdir(source):
        raise Failure(Code.UNSUPPORTED, "it is a folder: name the files in it")
    if os.path.exists(source):
        raise Failure(Code.UNSUPPORTED, "it is not a regular file: pipe it to `-`")
    if as_url(source.strip()):
        return Link(source.strip())
    links = read_links(os.fsencode(source)).links  # a link with a title or a remark
    if len(links) > 1:
        raise Failure(Code.UNSUPPORTED, f"these are {len(links)} links: give them one by one")
    if links and as_url(links[0].typed):
        return links[0]
    if len(source.split()) > 1 and re.search(r"https?://\S", source, re.I):
        advice = "give the link alone, with --why, or pipe the text to `-`"
        raise Failure(Code.NOT_FOUND, f"it is a text that mentions a link: {advice}")
    if re.match(r"(?!https?:)[a-z][a-z0-9+.-]+:(//|\S+$)", source, re.I):
        raise Failure(Code.ADDRESS_REFUSED, "only http and https links can be read")
    raise Failure(Code.NOT_FOUND, "there is no such file, and it is not a web link")
