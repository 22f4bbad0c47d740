"""Finds the JSON in a page's scripts. No script is run."""

import itertools
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lxml.html import HtmlElement

Json = dict[str, Any]

_ASSIGNMENT = re.compile(r"""=\s{0,9}(?:JSON\.parse\((?=")|(?=\[?\s{0,40}\{\s{0,40}"))""")
# Each failed attempt may cost the length of the script.
_MAX_ASSIGNMENTS = 10
_DECODER = json.JSONDecoder(strict=False)  # sites leave line breaks in their strings


class Scripts:
    """Make it before the scripts are stripped from the page. They are parsed only on demand."""

    def __init__(self, root: HtmlElement) -> None:
        self._scripts = list(root.iter("script"))

    def linked_data(self, *words: str) -> list[Json]:
        """The things that the page describes as its own, in JSON-LD that has one of `words`."""
        found: list[Json] = []
        for script in self._scripts:
            if "ld+json" in script.get("type", "").lower():
                text = script.text or ""
                if any(word in text for word in words):
                    found += objects(_decode_whole(text))
        # Lists of other pages, under `itemListElement` or `hasPart`, are not entered.
        for key in ("@graph", "mainEntity"):
            found += [inner for each in found for inner in objects(each.get(key))]
        return found

    def application_data(self, word: str = "") -> Iterator[Any]:
        """JSON scripts such as `__NEXT_DATA__`, and JSON assigned to a variable."""
        for script in self._scripts:
            kind, text = script.get("type", "").lower(), script.text or ""
            if "ld+json" in kind or word not in text:
                continue
            if "json" in kind:
                yield _decode_whole(text)
                continue
            for match in itertools.islice(_ASSIGNMENT.finditer(text), _MAX_ASSIGNMENTS):
                value = _decode(text, match.end())
                yield _decode_whole(value) if isinstance(value, str) else value


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def objects(value: Any) -> list[Json]:
    return [each for each in as_list(value) if isinstance(each, dict)]


def has_type(thing: Json, *types: str) -> bool:
    names = (each for each in as_list(thing.get("@type")) if isinstance(each, str))
    return any(name.rpartition("/")[2] in types for name in names)


def string(thing: Any, *keys: str) -> str:
    """The first of `keys` that has a text or a number. A bare string stands for itself."""
    thing = next(iter(as_list(thing)), None)
    for value in map(thing.get, keys) if isinstance(thing, dict) else [thing]:
        if type(value) in (str, int, float) and str(value).strip():
            return str(value).strip()
    return ""


def _decode_whole(text: str) -> Any:
    """The value may be wrapped in a comment or in CDATA."""
    start = re.search(r'\{|\[(?=\s{0,99}[{["])', text)
    return _decode(text, start.start()) if start else None


def _decode(text: str, start: int) -> Any:
    with suppress(ValueError, RecursionError):
        return _DECODER.raw_decode(text, start)[0]
    return None
