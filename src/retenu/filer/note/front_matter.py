"""A note's properties, as flat YAML in which a source's text cannot act as markup."""

import json
import re
from collections.abc import Mapping
from datetime import date, datetime

from retenu.filer.note.value_types import Scalar, Value, Yaml
from retenu.system.text import one_line

# The start of an HTML tag, a link or a template. YAML escapes are undone when a property is read,
# so these are disabled by inserting a space.
_MARKUP_START = re.compile(r"<(?=[^\s\d=])|\[(?=\[)|\](?=\()|:(?=//)|\{(?=[{%])")
# A word that YAML reads as a string even without quotes.
_PLAIN_WORD = re.compile(r"(?!(?:y|n|yes|no|on|off|true|false|null)$)[^\W\d_][\w/-]*", re.I)
_RISKY_IN_A_LINK = re.compile(r"[<>`\s]|\[(?=\[)|\](?=\()|\{(?=[{%])")


def escape_property(text: str) -> str:
    return _MARKUP_START.sub(r"\g<0> ", one_line(text)).replace("`", "ˋ")


def escape_property_link(link: str) -> str:
    """Percent-encode the few characters of a URL that could start markup, and keep the rest."""
    return _RISKY_IN_A_LINK.sub(lambda found: f"%{ord(found[0]):02X}", one_line(link))


def front_matter(properties: Mapping[str, Value]) -> str:
    lines = [
        f"{_quote_if_needed(key)}: {_yaml_value(key, value)}".rstrip()
        for key, value in properties.items()
        if value is not None
    ]
    return "\n".join(["---", *lines, "---", ""])


def _yaml_value(key: str, value: Scalar | list[Scalar]) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_list_item, value))}]"
    if isinstance(value, Yaml):
        return value
    if isinstance(value, str):
        return _quote_if_needed(value) if key == "lang" else _quoted(value)
    if isinstance(value, datetime):
        return value.replace(tzinfo=None).isoformat(timespec="seconds")
    return value.isoformat() if isinstance(value, date) else json.dumps(value)


def _list_item(item: Scalar) -> str:
    if isinstance(item, Yaml) and item.isalnum():  # other plain text may hold a comma
        return item
    return _quote_if_needed(item) if isinstance(item, str) else _yaml_value("", item)


def _quote_if_needed(word: str) -> str:
    return word if _PLAIN_WORD.fullmatch(word) else _quoted(word)


def _quoted(text: str) -> str:
    """Between single quotes, YAML needs no backslash before a double quote or a backslash."""
    if text.isprintable() and ('"' in text or "\\" in text):
        return "'" + text.replace("'", "''") + "'"
    return json.dumps(text, ensure_ascii=False)
