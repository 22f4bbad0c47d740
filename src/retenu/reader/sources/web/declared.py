"""What a page declares about itself, in its meta tags and its JSON-LD."""

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from lxml.html import HtmlElement

from retenu.reader.sources.clean_text import collapse_spaces

Node = dict[str, Any]

_WORK = re.compile(r"Article|Posting|Report|Recipe|Review|HowTo|Question|Book|Episode|CreativeWork")
_PAGE = re.compile(r"Page\b")
_WRAPPER = re.compile(r"^\s*(?://|/\*)?\s*<!\[CDATA\[(?:\s*\*/)?|\]\]>\s*(?:\*/)?\s*$")
_MAX_DEPTH = 4
_MAX_WORKS = 10


class Declared:
    def __init__(self, page: HtmlElement) -> None:
        self._meta: dict[str, list[str]] = defaultdict(list)
        for tag in page.iter("meta"):
            keys = f"{tag.get('name', '')} {tag.get('property', '')}".lower().split()
            for key in keys:
                self._meta[key.replace("dc:", "dc.").replace("dcterms:", "dcterms.")].append(
                    tag.get("content", "")
                )
        self._nodes = [node for script in page.iter("script") for node in _parse(script.text or "")]
        self._by_id = {
            node["@id"]: node
            for node in self._nodes
            if isinstance(node.get("@id"), str) and "name" in node
        }
        # Only these describe the page itself. Comments and lists of other stories are left out.
        self.works = [
            node for kind in (_WORK, _PAGE) for node in self._nodes if kind.search(type_of(node))
        ][:_MAX_WORKS]

    def meta(self, *keys: str) -> list[str]:
        """The contents of the meta tags with these names, in the order of `keys`."""
        values = (_text(value) for key in keys for value in self._meta.get(key, ()))
        return list(dict.fromkeys(filter(None, values)))

    def of_works(self, *keys: str) -> list[str]:
        return [text for key in keys for work in self.works if (text := _text(work.get(key)))]

    def parties(self, value: object) -> list[tuple[str, str]]:
        """The name and type of each person or organisation in a JSON-LD value."""
        found = []
        for party in value if isinstance(value, list) else [value]:
            if isinstance(party, dict):
                node = party if "name" in party else self._by_id.get(str(party.get("@id")), party)
                parts = (_text(node.get(key)) for key in ("givenName", "familyName"))
                found.append((_text(node.get("name")) or " ".join(parts).strip(), type_of(node)))
            else:
                found.append((_text(party), ""))
        return [party for party in found if party[0]]

    def site_names(self) -> list[str]:
        sites = [node for node in self._nodes if type_of(node) == "WebSite"]
        publishers = [p for work in self.works for p in self.parties(work.get("publisher"))]
        return [
            *self.meta("og:site_name", "application-name"),
            *(name for name, kind in self.parties(sites) + publishers if "Person" not in kind),
        ]


def type_of(node: Node) -> str:
    return str(node.get("@type", ""))


def _text(value: object) -> str:
    if isinstance(value, list) and value:
        value = value[0]
    return collapse_spaces(html.unescape(value[:2_000])) if isinstance(value, str) else ""


def _parse(script: str) -> list[Node]:
    if "CDATA" in script[:50]:
        script = _WRAPPER.sub("", script.strip()).removesuffix("//")
    try:
        return list(_nodes(json.loads(script.strip().removesuffix(";"), strict=False), _MAX_DEPTH))
    except (ValueError, RecursionError):
        return []


def _nodes(value: object, depth: int) -> Iterator[Node]:
    if isinstance(value, dict):
        yield value
        value = [value.get("@graph"), value.get("mainEntity")]
    if isinstance(value, list) and depth:
        for item in value:
            yield from _nodes(item, depth - 1)
