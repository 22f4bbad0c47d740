"""How every format writes raised, lowered and struck-out text, so that no figure is changed."""

import re

_SIGNS = "0123456789+-−–=()"
_RAISED = str.maketrans(_SIGNS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾")
_LOWERED = str.maketrans(_SIGNS, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
# Endings of ordinals and abbreviations, and signs, that mean the same on the line.
_SAME_ON_THE_LINE = re.compile(
    r"st|nd|rd|th|(?:e|è|er|re|ère|ème|eme|nde?|me|lle|gr)s?|[®™©*†‡°ºª′″‴]+"
)


def superscript(text: str) -> str:
    """`10⁶` where Unicode has the signs, and `2^(n+1)` where it does not."""
    return text if _SAME_ON_THE_LINE.fullmatch(text.strip()) else _shifted(text, _RAISED, "^")


def subscript(text: str) -> str:
    return _shifted(text, _LOWERED, "_")


def struck_out(text: str) -> str:
    words = text.strip()
    return text.replace(words, f"~~{words}~~") if words else text


def footnote_mark(label: str) -> str:
    """The note itself is a paragraph that begins with this mark and a colon."""
    return f"[^{label}]"


def _shifted(text: str, table: dict[int, int], mark: str) -> str:
    words = text.strip()
    if all(sign in _SIGNS for sign in words):
        return text.translate(table)
    return text.replace(words, f"{mark}({words})")
