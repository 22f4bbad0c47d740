"""Show a spreadsheet's count of days as the date, time or duration that its format asks for."""

import re
from datetime import datetime, timedelta

_FIELD = re.compile(r"y+|m+|d+|h+|s+|\[\w+\]")
_SECONDS_IN = {"d": 86_400, "h": 3_600, "m": 60, "s": 1}
_MARCH_1900 = 61  # Excel counts a 29 February 1900, so the days before this one are shifted
_LAST_DAY = 2_957_003  # the end of the year 9999, counted from 1904


def is_date_code(codes: list[str]) -> bool:
    # Programs other than Excel let a unit go unquoted, as in "0.0 m".
    first = next((code for code in codes if code in "0#?" or _FIELD.fullmatch(code)), "0")
    return first not in "0#?"


def format_date(days: float, codes: list[str], texts: list[str], from_1904: bool) -> str:
    """`codes` are the format's tokens in lower case, and `texts` what its literals print."""
    fields = [n for n, code in enumerate(codes) if _FIELD.fullmatch(code)]
    units = [codes[n].lstrip("[")[0] for n in fields]
    has_date = "y" in units or "d" in units
    if abs(days) > _LAST_DAY or (days < 0 and has_date):
        return ""
    decimals = min(codes.count("0"), 3)
    seconds = round(abs(days) * _SECONDS_IN["d"], decimals)
    epoch = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30 + (days < _MARCH_1900))
    moment = epoch + timedelta(seconds=seconds)
    twelve_hours = "am/pm" in codes or "a/p" in codes
    for rank, n in enumerate(fields):
        code, unit = codes[n], units[rank]
        is_by_time = units[rank - 1 : rank] == ["h"] or units[rank + 1 : rank + 2] == ["s"]
        if code.startswith("["):
            texts[n] = str(int(seconds // _SECONDS_IN[unit])).zfill(len(code) - 2)
        elif code in ("m", "mm") and is_by_time:
            texts[n] = str(moment.minute).zfill(len(code))
        else:
            texts[n] = _field(moment, code, twelve_hours)
    fraction = list(f"{moment.microsecond:06}")
    for n, code in enumerate(codes):
        if code == "0":
            texts[n] = fraction.pop(0) if fraction else "0"
        elif code in ("am/pm", "a/p"):
            texts[n] = texts[n].split("/")[moment.hour >= 12]
    # Libraries give every date a format with a time, which is then midnight.
    if has_date and days == int(days) and "h" in units[1:] and units[-1] in "ms":
        return "".join(texts[: fields[units.index("h", 1) - 1] + 1])
    return "-" * (days < 0) + "".join(texts)


def _field(moment: datetime, code: str, twelve_hours: bool) -> str:
    match code[0], len(code):
        case "y", length:
            return f"{moment:%Y}" if length > 2 else f"{moment:%y}"
        case "m", length if length > 2:
            return f"{moment:%b}" if length == 3 else f"{moment:%B}"
        case "d", length if length > 2:
            return f"{moment:%a}" if length == 3 else f"{moment:%A}"
    hour = (moment.hour % 12 or 12) if twelve_hours else moment.hour
    values = {"m": moment.month, "d": moment.day, "h": hour, "s": moment.second}
    return str(values[code[0]]).zfill(min(len(code), 2))
