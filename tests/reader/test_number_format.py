import random
import re

import pytest

from retenu.reader.sources.office.number_format import format_number

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (1234.5, '"$"#,##0.00', "$1,234.50"),
        (-1234.5, "[$£-809]#,##0.00", "-£1,234.50"),
        (1234567, "#,##0\\ [$€-40C]", "1,234,567 €"),
        (-5, ACCOUNTING, "$(5.00)"),
        (0, ACCOUNTING, "$-"),
        (-5, "0.0;[Red]0.0", "-5.0"),
        (-5, "0.0;[Red]\\-0.0", "-5.0"),
        (-0.001, "0.0", "0.0"),
        (2.675, "0.00", "2.68"),
        (12.5, '0.0" m/s"', "12.5 m/s"),
        (12.5, "0.0 m", "12.5 m"),
        (12.5, 'General" kg"', "12.5 kg"),
        (0.0725, "0.0%", "7.3%"),
        (7, '0"%"', "7%"),
        (1500, "00000", "01500"),
        (612345678, "0#\\ ##\\ ##\\ ##\\ ##", "06 12 34 56 78"),
        (5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
        (2_460_000, '0.0,,"M"', "2.5M"),
        (900, '[>=1000000]0.0,,"M";[>=1000]0,"k";0', "900"),
        (-900, '[>=1000000]0.0,,"M";[>=1000]0,"k";0', "-900"),
        (0.5, "#.##", ".5"),
        (0.000123, "0.00E+00", "1.23E-04"),
        (99999, "0.0E+00", "1.0E+05"),
        (12345, "##0.0E+0", "12.3E+3"),
        (2.75, "# ?/?", "2 3/4"),
        (0.5, '# ?/16" in"', "8/16 in"),
        (1, '"Yes";;"No"', "Yes"),
        (42, ";;;", "42"),
        (43864, "dd/mm/yyyy", "03/02/2020"),
        (43864, "mmm\\-yy", "Feb-20"),
        (43864, "[$-409]dddd, mmmm d, yyyy;@", "Monday, February 3, 2020"),
        (43864.75, "yyyy-mm-dd hh:mm", "2020-02-03 18:00"),
        (0.5625, "h:mm AM/PM", "1:30 PM"),
        (1.5, "[h]:mm:ss", "36:00:00"),
        (83.4 / 86400, "mm:ss.0", "01:23.4"),
        (1e12, "yyyy", "1000000000000"),
    ],
)
def test_a_number_is_shown_as_its_format_asks(value, code, shown):
    assert format_number(value, code) == shown


def test_days_may_be_counted_from_1904():
    assert format_number(0, "yyyy-mm-dd", from_1904=True) == "1904-01-01"


def test_any_format_shows_something():
    chance = random.Random(1)
    pieces = [*'0#?.,;%/ "\\_*@-ymdhs1[]', "E+", "[h]", "[>5]", "General", "AM/PM"]
    for _ in range(3_000):
        code = "".join(chance.choices(pieces, k=chance.randint(0, 9)))
        value = chance.choice([0, 1, -1, 0.004, 59.9, 43864.5, -1e300, 1e-300, 2_957_003])
        assert re.search(r"\S", format_number(value, code)), (value, code)
