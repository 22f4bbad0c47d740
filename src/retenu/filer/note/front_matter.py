"""A note's properties, as flat YAML in which nothing from a source is active."""

import json
import re
from collections.abc import Mapping
from datetime import date, datetime

from retenu.system.text import one_line

Value = str | date | list[str] | None

# Properties have no escapes that survive reading, so what would act is parted by a space.
_ACTIVE = re.compile(r"<(?=[^\s\d])|\[(?=\[)|\](?=[(\[])|:(?=//)|\{(?=[{%])")
_PLAIN = re.compile(r"(?!(?:y|n|yes|no|on|off|true|false|null)$)[^\W\d_][\w/-]*", re.I)
_RISKY_IN_A_LINK = re.compile(r"[<>`\s]|\[(?=\[)|\](?=\()|\{(?=[{%])")


def escape_property(text: str) -> str:
    return _ACTIVE.sub(r"\g<0> ", one_line(text)).replace("`", "ˋ")


def escape_property_link(link: str) -> str:
    """As given, but for the few signs that no real address needs in the clear."""
    return _RISKY_IN_A_LINK.sub(lambda found: f"%{ord(found[0]):02X}", one_line(link))


def front_matter(properties: Mapping[str, Value]) -> str:
    lines = [
        f"{key}: {_yaml(key, value)}" for key, value in properties.items() if value is not None
    ]
    return "\n".join(["---", *lines, "---", ""])


def _yaml(key: str, value: Value) -> str:
    if isinstance(value, datetime):
        return value.replace(tzinfo=None).isoformat(timespec="seconds")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, list):
        return f"[{', '.join(map(_word, value))}]"
    return _word(value or "") if key == "lang" else json.dumps(value, ensure_ascii=False)


def _word(word: str) -> str:
    return word if _PLAIN.fullmatch(word) else json.dumps(word, ensure_ascii=False)
