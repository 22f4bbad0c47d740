"""Print a note's parts and key points, as `show` and `preview` do."""

from collections.abc import Iterator
from typing import Any

from retenu.text.markdown import plain


def part_blocks(parts: list[dict[str, Any]]) -> Iterator[str]:
    for part in parts:
        lines = [part["kind"].capitalize()]
        for number, item in enumerate(part["items"], 1):
            marker = f"{number}." if part["kind"] == "steps" else "-"
            # The label says where the item is, and a short list needs no places.
            lines.append(f"{marker} {_label(item)}{item['text']}")
        yield "\n".join(lines)


def point_line(point: dict[str, str]) -> str:
    return f"- {_label(point)}{point['text']} ({point['locator']})"


def point_with_quote(point: dict[str, str]) -> str:
    """The quote is given under the point, unless they are the same words."""
    text, quoted = point["text"], plain(point["quote"])
    if not text or _letters(text) == _letters(quoted):
        return point_line(point | {"text": text or quoted})
    return f"- {_label(point)}{text}\n  > {quoted} ({point['locator']})"


def _label(point: dict[str, str]) -> str:
    return f"{point['label']}: " if "label" in point else ""


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
