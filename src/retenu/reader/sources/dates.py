"""Find a day that is written in full. A year or a month alone is not a date."""

import re
from datetime import date, timedelta

# English, French, German, Spanish, Italian, Portuguese and Dutch.
_MONTH_NAMES = (
    "january jan janvier janv januar jänner enero gennaio janeiro januari",
    "february feb février fevrier févr fév februar febrero febbraio fevereiro februari",
    "march mar mars märz mär marzo março maart",
    "april apr avril avr abril aprile",
    "may mai mayo maggio maio mei",
    "june jun juin juni junio giugno junho",
    "july jul juillet juil juli julio luglio julho",
    "august aug août aout agosto augustus",
    "september sep sept septembre septiembre settembre setembro",
    "october oct octobre oktober okt octubre ottobre outubro",
    "november nov novembre noviembre novembro",
    "december dec décembre decembre déc dezember dez diciembre dicembre dezembro",
)
_MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|\.)?"
_YEAR = r"(?P<year>[12]\d{3})"
_FORMS = tuple(
    re.compile(rf"(?<!\d){form}(?!\d)", re.I)
    for form in (
        rf"{_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)",
        rf"{_DAY}[ -]?(?:de |of )?{_MONTH},?[ -](?:de )?{_YEAR}",
        # Two elements side by side may leave no space, as in "Anne RoyMay 3, 2021".
        rf"(?:(?<![a-z])|(?-i:(?=[A-Z]))){_MONTH} {_DAY}(?:, ?| ){_YEAR}",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"(?P<first>\d\d?)[/-](?P<second>\d\d?)[/-]{_YEAR}",
    )
)
_COMPACT = re.compile(r"([12]\d{3})([01]\d)([0-3]\d)(?:T?\d{4,6}Z?)?")
_HAS_YEAR = re.compile(r"[12]\d{3}")
_WEEKDAY = re.compile(r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day),? *$", re.I)
# What programs write when they have no date.
_EPOCHS = (date(1601, 1, 1), date(1899, 12, 30), date(1970, 1, 1), date(1980, 1, 1))
_MAX_LENGTH = 300


def find_date(text: str, lang: str | None = None) -> date | None:
    """The first date in a short text. 03/04/2020 is read only if `lang` puts the day first."""
    text = " ".join(text[:_MAX_LENGTH].split())
    if compact := _COMPACT.fullmatch(text):
        text = "-".join(compact.groups())
    if not (match := _first_match(text)):
        return None
    parts = match.groupdict()
    if "first" in parts:
        day, month = int(parts["first"]), int(parts["second"])
        if month > 12:
            day, month = month, day
        elif day <= 12 and day != month and lang in (None, "en"):
            return None
    else:
        name = parts["month"].lower()
        day, month = int(parts["day"]), int(name) if name.isdigit() else _MONTHS.get(name, 0)
    try:
        found = date(int(parts["year"]), month, day)
    except ValueError:
        return None
    return found if is_plausible(found) else None


def without_date(text: str) -> str:
    """The text before its first date."""
    match = _first_match(text)
    return _WEEKDAY.sub("", text[: match.start()]) if match else text


def is_plausible(published: date) -> bool:
    tomorrow = date.today() + timedelta(days=1)  # it is already that day in some time zone
    return date(1000, 1, 1) < published <= tomorrow and published not in _EPOCHS


def _first_match(text: str) -> re.Match[str] | None:
    if not _HAS_YEAR.search(text):
        return None
    matches = filter(None, (form.search(text) for form in _FORMS))
    return min(matches, key=lambda match: match.start(), default=None)
