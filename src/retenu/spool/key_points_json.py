"""A synthesis's points and parts as the JSON that commands and the assistant give."""

from collections.abc import Callable
from typing import Any

from retenu.spool.card import Point, Synthesis
from retenu.spool.quote_position import Locator


def points_and_parts(
    synthesis: Synthesis, locator: Locator, clean: Callable[[str], str] = str
) -> dict[str, Any]:
    """`clean` is applied to all that comes from the source."""

    def fields(point: Point) -> dict[str, str]:
        place = locator.place(point.offset).label
        found = {"text": point.text, "quote": point.quote, "locator": place}
        if point.label:
            found["label"] = point.label
        return {name: clean(value) for name, value in found.items()}

    return {
        "points": [fields(point) for point in synthesis.points],
        "parts": [
            {"kind": part.kind, "items": [fields(item) for item in part.items]}
            for part in synthesis.parts
        ],
    }
