"""Figures, tables and forms mean in the text what they mean on the page."""

import pytest

from retenu.reader.sources.pdf import read
from retenu.reader.sources.pdf.headings import scanned_title
from retenu.reader.sources.pdf.line import Line, Page
from retenu.reader.sources.pdf.paragraphs import group_paragraphs
from support.office import document
from support.pdf import Annotation, Text, build_pdf, column, rule, table, widget

BODY = column(["A honey bee that has found flowers dances to tell the hive where"] * 6, y=500)
LEDGER = [["Item", "In", "Out"], ["Fees", "900", ""], ["Diesel", "", "340"], ["Hire", "7", "125"]]
LEDGER_TEXT = (
    "| Item | In | Out |\n| --- | --- | --- |\n"
    "| Fees | 900 |  |\n| Diesel |  | 340 |\n| Hire | 7 | 125 |"
)
XS = (72, 200, 300)


def text_of(*pages, **options):
    return document(build_pdf(pages, **options)).text


def shifted(before, mark, after, rise=4, size=7, y=700):
    return (
        f"BT /R 11 Tf 72 {y} Td ({before}) Tj /R {size} Tf {rise} Ts ({mark}) Tj"
        f" /R 11 Tf 0 Ts ({after}) Tj ET"
    )


@pytest.mark.parametrize(
    ("drawn", "text"),
    [
        (shifted("We grew 10", "6", " cells."), "We grew 10⁶ cells."),
        (shifted("We grew 10", "6", " cells.", size=11), "We grew 10⁶ cells."),
        (shifted("10", "-12", ""), "10⁻¹²"),
        (shifted("H", "2", "O", rise=-2), "H₂O"),
        (shifted("It takes 2", "n+1", " steps."), "It takes 2^(n+1) steps."),
        (shifted("On the 4", "th", " day."), "On the 4th day."),
        (shifted("Small ", "CAPITALS", " stay.", rise=0), "Small CAPITALS stay."),
    ],
)
def test_exponents_and_indices(drawn, text):
    assert text_of([drawn]) == text


def test_footnote_is_linked_and_an_exponent_of_the_same_number_is_not():
    page = [
        shifted("The hive covers 5 m", "2", " of ground."),
        shifted("It was built in 1944.", "2", "", y=660),
        *BODY,
        Text("2 By the owner.", y=100, size=8),
    ]
    text = text_of(page, [shifted("It fell.", "2", ""), Text("2 In a storm.", y=120, size=8)])
    for part in ("5 m² of", "1944.[^2]", "\n[^2]: By the owner.", "fell.[^2-2]", "\n[^2-2]: In a"):
        assert part in text


@pytest.mark.parametrize(
    ("over", "text"),
    [
        (rule(72, 703, 91, 703), "~~$49~~ $29"),
        ("72 703 19 0.7 re f", "~~$49~~ $29"),
        (Annotation("/Subtype /StrikeOut", (72, 697, 91, 710)), "~~$49~~ $29"),
        (rule(72, 698, 91, 698), "$49 $29"),  # an underline
        (rule(20, 703, 500, 703), "$49 $29"),  # a line of a chart
    ],
)
def test_struck_out_text(over, text):
    assert text_of([Text("$49 $29"), over]) == text


def test_soft_hyphen_that_is_drawn_is_a_hyphen():
    data = build_pdf([[Text("La F\xadmesure, vis\xadà\xadvis du reste.")]])
    assert document(data).text == "La F-mesure, vis-à-vis du reste."


@pytest.mark.parametrize(("dash", "kept"), [("-", "-"), ("\xad", "-"), ("–", "–")])
def test_range_broken_at_the_end_of_a_line(dash, kept):
    lines = [f"The hive was studied in the years 1990{dash}", "1995, and again some time later."]
    assert f"1990{kept}1995" in text_of(column(lines))


@pytest.mark.parametrize("by_column", [False, True])
def test_table_without_rules(by_column):
    cells = table(LEDGER, XS)
    if by_column:
        cells.sort(key=lambda cell: cell.x)
    text = text_of([Text("Table 1:", y=618), Text("May", 200, 618), *cells, *BODY])
    assert text.split("\n\n")[:2] == ["Table 1: May", LEDGER_TEXT]


def test_ruled_table_keeps_a_cell_of_two_lines_whole():
    grid = [rule(70, y, 400, y) for y in (615, 595, 560)]
    grid += [rule(x, 615, x, 560) for x in (70, 195, 400)]
    cells = table([["Term", "Meaning"], ["Drone", "A male bee,"], ["", "with no sting"]], XS[:2])
    assert text_of(grid + cells).endswith("| --- |\n| Drone | A male bee, with no sting |")


def test_cell_that_spans_rows_is_in_the_first_of_them():
    grid = [rule(70, y, 400, y) for y in (615, 595, 555)] + [rule(195, 575, 400, 575)]
    grid += [rule(x, 615, x, 555) for x in (70, 195, 400)]
    cells = table([["Area", "Hives"], ["", "12"], ["North", "7"]], XS[:2], step=20)
    assert text_of(grid + cells).endswith("| North | 12 |\n|  | 7 |")


def test_centred_header_stays_over_its_cells():
    cells = table(LEDGER[:1], (130, 200, 300)) + table(LEDGER[1:], XS, y=582)
    assert text_of(cells) == LEDGER_TEXT


def test_table_runs_on_across_pages():
    more = table([["Rope", "1", "2"], ["Tar", "", "3"], ["Oil", "4", ""]], XS, y=740)
    assert text_of(table(LEDGER, XS, y=120), more).startswith(f"{LEDGER_TEXT}\n| Rope | 1 | 2 |\n")


@pytest.mark.parametrize(
    "rows",
    [
        [["1.", "Clover"], ["2.", "Lime"], ["3.", "Heather"]],
        [["Name:", "Anne"], ["Town:", "Leeds"], ["Hives:", "12"]],
        [
            ["the bee flies", "and it tells"],
            ["to the hive", "the others of"],
            ["at dusk", "its find"],
        ],
    ],
)
def test_lists_labels_and_narrow_columns_are_not_tables(rows):
    assert "|" not in text_of(table(rows, XS[:2]))


def test_narrow_columns_drawn_one_after_the_other_are_not_a_table():
    lines = ["Die Biene tanzt", "Richtung und", "Entfernung der"]
    assert "|" not in text_of([line for x in XS for line in column(lines, x=x)])


def tick(name, state, x, y, flags=0):
    look = "/AP << /N << /Yes 3 0 R /Off 3 0 R >> >>"
    return widget(f"/FT /Btn /Ff {flags} /T ({name}) /V /{state} /AS /{state} {look}", x, y, 12)


def test_form_keeps_its_values_beside_their_labels():
    options = "/Opt [[(n) (North quay)] [(s) (South quay)]]"
    page = [
        *(
            Text("Boat: ____________ Length: ______"),
            widget("/FT /Tx /T (a) /V (Dunlin)", 100, 700, 70),
        ),
        widget("/FT /Tx /T (b) /V (9.40)", 218, 700, 40),
        *(Text("Power", 90, 660), tick("c", "Yes", 72, 660)),
        *(Text("Water", 90, 640), tick("d", "Off", 72, 640)),
        *(Text("Stay", y=600), Text("Week", 168, 600), Text("Year", 268, 600)),
        *(tick("e", "Off", 150, 600, flags=1 << 15), tick("f", "Yes", 250, 600, flags=1 << 15)),
        *(Text("Berth", y=540), widget(f"/FT /Ch /Ff 131072 /T (g) /V (s) {options}", 150, 540)),
        *(Text("Remarks", y=480), widget("/FT /Tx /T (h) /V (Arrives late)", 72, 462)),
        widget("/FT /Tx /T (i) /TU (Reference) /V (B-12)", 400, 400),
        *(Text("PIN", y=340), widget("/FT /Tx /Ff 8192 /T (j) /V (1234)", 150, 340)),
        *(
            Text("Signed", y=280),
            Annotation("/Subtype /FreeText /Contents (Roy)", (150, 276, 250, 292)),
        ),
    ]
    assert text_of(page).split("\n\n") == [
        *("Boat: Dunlin Length: 9.40", "[x] Power", "[ ] Water", "Stay [ ] Week [x] Year"),
        *("Berth South quay", "Remarks Arrives late", "Reference: B-12", "PIN", "Signed Roy"),
    ]


def test_widgets_that_lost_their_form_are_read():
    page = [Text("Boat:"), widget("/FT /Tx /T (a) /V (Dunlin)", 150, 700)]
    assert text_of(page, has_form=False) == "Boat: Dunlin"


def test_fields_in_a_table_stay_in_their_columns():
    page = table([LEDGER[0], *([row[0], "", ""] for row in LEDGER[1:])], XS)
    for cell in table([["", "", ""], *(["", *row[1:]] for row in LEDGER[1:])], XS):
        page.append(widget(f"/FT /Tx /T ({cell.text}) /V ({cell.text})", cell.x, cell.y, 80))
    assert text_of(page) == LEDGER_TEXT


@pytest.mark.parametrize(
    "feet",
    [["2450"], ["12", "340", "7"], ["Total 20", "Total 151", "Total 282"], ["Fee: $5"] * 3, ["1%"]],
)
def test_figures_at_the_foot_of_a_page_are_kept(feet):
    text = text_of(*([*BODY, Text(foot, y=40)] for foot in feet))
    assert [part for part in text.split("\n\n") if part in feet] == feet


@pytest.mark.parametrize("form", ["{}", "- {} -", "Insects 12 (2020), {}"])
def test_page_numbers_that_start_anywhere_are_removed(form):
    assert "21" not in text_of(*([*BODY, Text(form.format(n), y=40)] for n in (211, 212, 213)))


def test_text_that_a_step_loses_is_reported(monkeypatch):
    assert not document(build_pdf([BODY])).unread
    monkeypatch.setattr(read, "to_lines", lambda pieces: pieces[:1])
    assert "65 of the source's 78 words" in document(build_pdf([BODY])).unread[0]


@pytest.mark.parametrize(
    ("under_title", "author"),
    [
        ([shifted("Anne Roy", "1", " and J. de Vries", y=660)], "Anne Roy, J. de Vries"),
        ([Text("Anne Roy", y=660), Text("Li Wei", 300, 660)], "Anne Roy, Li Wei"),
        (column(["A Field Study", "Anne Roy", "Google Brain"], y=660), "Anne Roy"),
        ([Text("Leeds University", y=660)], None),
    ],
)
def test_authors_of_a_paper_are_under_its_title(under_title, author):
    page = [Text("Why bees dance", size=20), *under_title, Text("Abstract", y=540), *BODY]
    assert document(build_pdf([page])).author == author


@pytest.mark.parametrize("login", ["jsmith", "JSmith", "John.Smith", "CORP\\js", "js@example.org"])
def test_login_is_not_an_author(login):
    assert document(build_pdf([BODY], {"Author": login})).author is None


@pytest.mark.parametrize(
    ("lines", "title"),
    [
        ([("Leeds", 20), ("Notice of works", 40), ("We dig.", 20)], "Notice of works"),
        ([("Notice of works", 20), ("We dig.", 20)], "Notice of works"),
        ([("We dig.", 20), ("Yours truly", 20)], ""),
    ],
)
def test_title_of_a_scan(lines, title):
    scanned = [
        Line(text, 0, 300, 100 * n, size, scanned_paragraph=n)
        for n, (text, size) in enumerate(lines)
    ]
    assert scanned_title(group_paragraphs([Page(1, 1000, scanned)])) == title
