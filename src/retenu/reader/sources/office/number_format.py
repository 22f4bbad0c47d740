"""Show a number as a spreadsheet does, given its cell's format code (ECMA-376, 18.8.31)."""

import operator
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from retenu.reader.sources.office.date_format import format_date, is_date_code

_TOKEN = re.compile(
    r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.', re.I | re.S
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">": operator.gt,
    ">=": operator.ge,
    "<>": operator.ne,
}
_FRACTION = re.compile(r"(?:([0#?,]+)L+)?([0#?]+)L*/L*([0#?]+|[1-9]\d*)")
_DIGITS = ("0", "#", "?")
_MAX_CODE_LENGTH = 255  # Excel's own limit
_ROUNDING = Context(prec=1_000, rounding=ROUND_HALF_UP)


class _Section(NamedTuple):
    """`codes` has the tokens in lower case, with "L" for each literal; `texts` what they print."""

    codes: tuple[str, ...]
    texts: tuple[str, ...]
    condition: tuple[str, float] | None


def format_number(value: float, code: str, from_1904: bool = False) -> str:
    """A value that its format hides, or cannot show, is given in full."""
    section, sign = _choose_section(_parse(code), value)
    codes, texts = list(section.codes), list(section.texts)
    if "general" in codes or "@" in codes:
        pairs = zip(codes, texts, strict=True)
        shown = sign + "".join(
            _general(abs(value)) if c in ("general", "@") else t for c, t in pairs
        )
    elif is_date_code(codes):
        shown = format_date(value, codes, texts, from_1904)
    else:
        amount = Decimal(_general(abs(value))).scaleb(2 * codes.count("%"))
        shape = "".join(code if len(code) == 1 else "L" for code in codes)
        if fraction := _FRACTION.search(shape):
            shown = _fraction(amount, fraction, texts)
        elif "e+" in codes or "e-" in codes:
            shown = _scientific(amount, codes, texts)
        else:
            shown = _decimal(amount, codes, texts)
        shown = (sign if re.search("[1-9]", shown) else "") + shown.strip()
    return shown.strip() or _general(value)


def _general(value: float) -> str:
    return f"{value:.15g}"


@lru_cache(maxsize=1_000)
def _parse(code: str) -> list[_Section]:
    sections = [_Section((), (), None)]
    for token in _TOKEN.findall(code if 0 < len(code) <= _MAX_CODE_LENGTH else "General"):
        codes, texts, condition = sections[-1]
        if token == ";":
            sections.append(_Section((), (), None))
        elif found := _CONDITION.fullmatch(token):
            sections[-1] = _Section(codes, texts, (found[1], float(found[2])))
        elif (literal := _literal(token)) is not None:
            sections[-1] = _Section((*codes, "L"), (*texts, literal), condition)
        else:
            sections[-1] = _Section((*codes, token.lower()), (*texts, token), condition)
    # The section for text is the fourth, or an earlier last one with "@".
    return sections[:-1][:3] if len(sections) > 1 and "@" in sections[-1].codes else sections[:3]


def _literal(token: str) -> str | None:
    match token[0]:
        case '"':
            return token.strip('"')
        case "\\" | " ":
            return token[-1]
        case "_" | "*":  # padding
            return ""
        case "[" if token.startswith("[$"):  # a currency and a locale
            return token[2:-1].partition("-")[0]
        case "[" if not re.fullmatch(r"\[(?:h+|m+|s+)\]", token, re.I):  # a colour
            return ""
    return None


def _choose_section(sections: list[_Section], value: float) -> tuple[_Section, str]:
    """The section, and the minus sign unless the section is for negative numbers alone."""
    has_conditions = any(section.condition for section in sections)
    defaults = [(">" if len(sections) > 2 else ">=", 0.0), ("<", 0.0)]
    for position, section in enumerate(sections):
        is_last = position == len(sections) - 1
        if is_last and not section.condition and (has_conditions or position != 1):
            return section, "-" * (value < 0 and not (position and "-" in section.texts))
        comparison, limit = section.condition or defaults[position]
        if _COMPARISONS[comparison](value, limit):
            # Red is lost in text, so a number that is negative only by its colour gets a sign.
            has_own_sign = re.search(r"[-−(▲△▼↓]|\b[CD]R\b", "".join(section.texts), re.I)
            return section, "-" * (value < 0 and not has_own_sign)
    return _parse("General")[0], "-" * (value < 0)


def _decimal(amount: Decimal, codes: list[str], texts: list[str]) -> str:
    places = [n for n, code in enumerate(codes) if code in _DIGITS]
    if not places:
        return "".join(texts)
    point = codes.index(".") if "." in codes else len(codes)
    whole, decimals = [n for n in places if n < point], [n for n in places if n > point]
    grouped = False
    for n, code in enumerate(codes):
        if code == "," and n and codes[n - 1] in (*_DIGITS, ",", "."):
            texts[n] = ""
            if whole and n < whole[-1]:
                grouped = True
            else:  # a comma after the digits means thousands
                amount = amount.scaleb(-3)
    rounded = amount.quantize(Decimal(1).scaleb(-len(decimals)), context=_ROUNDING)
    integer, _, fraction = f"{rounded:f}".partition(".")
    fraction = fraction.rstrip("0")
    for rank, n in enumerate(decimals):
        texts[n] = fraction[rank : rank + 1] or ("0" if codes[n] == "0" else "")
    if point < len(codes) and not any(texts[n] for n in decimals):
        texts[point] = ""
    width = next((len(whole) - rank for rank, n in enumerate(whole) if codes[n] == "0"), 0)
    digits = list(integer.lstrip("0").zfill(width))
    if grouped:
        for rank in range(len(digits) - 4, -1, -3):
            digits[rank] += ","
    for n in reversed(whole):
        texts[n] = digits.pop() if digits else ""
    first = whole[0] if whole else point
    texts[first] = "".join(digits) + texts[first]
    return "".join(texts)


def _scientific(amount: Decimal, codes: list[str], texts: list[str]) -> str:
    at = codes.index("e+" if "e+" in codes else "e-")
    whole, _, decimals = "".join(c for c in codes[:at] if c in (*_DIGITS, ".")).partition(".")
    step = max(1, len(whole))  # "##0.0E+0" has exponents that are multiples of three
    exponent = amount.adjusted() // step * step if amount else 0
    last_place = Decimal(1).scaleb(-len(decimals))
    if amount.scaleb(-exponent).quantize(last_place, context=_ROUNDING) >= 10**step:
        exponent += step
    sign = "-" if exponent < 0 else "+" * (codes[at] == "e+")
    mantissa = _decimal(amount.scaleb(-exponent), codes[:at], texts[:at])
    power = _decimal(Decimal(abs(exponent)), codes[at + 1 :], texts[at + 1 :])
    return f"{mantissa}{texts[at][0]}{sign}{power or 0}"


def _fraction(amount: Decimal, shape: re.Match[str], texts: list[str]) -> str:
    if shape[3][0] in _DIGITS:
        nearest = Fraction(amount).limit_denominator(10 ** len(shape[3]) - 1)
        numerator, denominator = nearest.as_integer_ratio()
    else:
        denominator = int(shape[3])
        numerator = int((amount * denominator).to_integral_value(ROUND_HALF_UP))
    whole, numerator = divmod(numerator, denominator) if shape[1] else (0, numerator)
    shown = f"{whole or ''} {numerator}/{denominator}".strip() if numerator else str(whole)
    return "".join([*texts[: shape.start()], shown, *texts[shape.end() :]])
