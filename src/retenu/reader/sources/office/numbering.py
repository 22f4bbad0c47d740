"""Count the items of a multi-level list, and write their labels: "2.1", "(b)", "Article IV"."""

import re
from collections.abc import Mapping
from typing import NamedTuple

_ROMAN_DIGITS = (
    ("", "M", "MM", "MMM"),
    ("", "C", "CC", "CCC", "CD", "D", "DC", "DCC", "DCCC", "CM"),
    ("", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX", "XC"),
    ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"),
)
_MAX_ROMAN = 3_999
_MAX_LETTERS = 780  # Word's own limit, at which the label is thirty times "z"
_PLACEHOLDER = re.compile(r"%(10|[1-9])")


class Level(NamedTuple):
    """Numerals go by Word's names. In `template`, "%2" is the number of the second level."""

    numerals: str = "decimal"
    template: str = ""
    start: int = 1
    # Only an item less deep than this restarts the level. By default, any less deep item does.
    restart_above: int | None = None
    # Legal numbering writes "1.2" under a parent that is labelled "I".
    all_decimal: bool = False


class ListCounter:
    def __init__(self) -> None:
        self._values: dict[int, int] = {}

    def restart(self, depth: int, start: int) -> None:
        self._values[depth] = start - 1

    def next_label(self, levels: Mapping[int, Level], depth: int) -> str:
        """Count an item. Its label is empty if it has a bullet."""
        level = levels.get(depth, Level())
        self._values[depth] = self._values.get(depth, level.start - 1) + 1
        for other_depth, other in levels.items():
            if other_depth < depth:
                self._values.setdefault(other_depth, other.start)
            elif other_depth > depth and (
                other.restart_above is None or depth < other.restart_above
            ):
                self._values.pop(other_depth, None)

        def fill(placeholder: re.Match[str]) -> str:
            shown_depth = int(placeholder[1]) - 1
            shown = levels.get(shown_depth, Level())
            as_decimal = level.all_decimal and shown.numerals != "decimalZero"
            value = self._values.get(shown_depth, shown.start)
            return _numeral(value, "decimal" if as_decimal else shown.numerals)

        return "" if level.numerals == "bullet" else _PLACEHOLDER.sub(fill, level.template).strip()


def _numeral(value: int, numerals: str) -> str:
    match numerals:
        case "none" | "bullet":
            return ""
        case "decimalZero":
            return f"{value:02}"
        case "ordinal":
            endings = {} if value % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
            return f"{value}{endings.get(value % 10, 'th')}"
        case "lowerLetter" | "upperLetter" if 0 < value <= _MAX_LETTERS:
            rounds, letter = divmod(value - 1, 26)
            text = chr(ord("A") + letter) * (rounds + 1)
        case "lowerAlphabetic" | "upperAlphabetic" if value > 0:  # after z: aa, ab, ac
            rounds, letter = divmod(value - 1, 26)
            text = (_numeral(rounds, "upperAlphabetic") if rounds else "") + chr(ord("A") + letter)
        case "lowerRoman" | "upperRoman" if 0 < value <= _MAX_ROMAN:
            places = zip(_ROMAN_DIGITS, f"{value:04}", strict=True)
            text = "".join(signs[int(digit)] for signs, digit in places)
        case _:
            return str(value)
    return text.lower() if numerals.startswith("lower") else text
