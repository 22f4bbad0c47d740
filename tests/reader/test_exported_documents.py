"""What word processors and TeX write in ways of their own."""

import pytest

from support.office import document, docx, epub, opendocument, paragraph
from support.pdf import build_pdf

CODE = '<w:pPr><w:pStyle w:val="SourceCode"/></w:pPr>'
PREFORMATTED = '<text:p text:style-name="Preformatted_20_Text">{}</text:p>'


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        ("font-size: 0.58em; position: relative; top: -0.33em; vertical-align: baseline", "10⁶"),
        ("font-size: 0.58em; position: relative; top: 0.33em; vertical-align: baseline", "10₆"),
        ("position: relative;\n top: -0.33em;\n vertical-align: baseline;", "10⁶"),
        ("vertical-align: 0.4em; color: black; font-size: 70%", "10⁶"),
        ("vertical-align:  super", "10⁶"),
        ("font-size: 70%; vertical-align: baseline", "10 6"),
    ],
)
def test_a_book_shifts_text_by_a_class(css, expected):
    page = '<link href="a.css" rel="stylesheet"/><p>Of 10<span class="s2">6</span> cells</p>'
    book = epub({"a.xhtml": page}, {"OPS/a.css": f".s1 {{}} .s2 {{ {css} }}"})
    assert document(book).text == f"Of {expected} cells"


def test_word_code_keeps_its_lines_and_indentation():
    lines = ("<w:t>if a:</w:t>", "", "<w:tab/><w:t># b</w:t><w:br/><w:t>```</w:t>")
    code = "".join(f"<w:p>{CODE}<w:r>{line}</w:r></w:p>" for line in lines)
    found = document(docx(paragraph("Run:") + code + paragraph("Done.")))
    assert found.text == "Run:\n\n```\nif a:\n\n\t# b\n    ```\n```\n\nDone."


def test_opendocument_code_keeps_its_indentation():
    code = PREFORMATTED.format("if a:") + PREFORMATTED.format('<text:s text:c="4"/>b')
    found = document(opendocument("text", f"<text:p>Run:</text:p>{code}"))
    assert found.text == "Run:\n\n```\nif a:\n    b\n```"


def test_a_file_that_is_all_preformatted_is_prose():
    assert document(opendocument("text", PREFORMATTED.format("Dear Ann,"))).text == "Dear Ann,"
    assert document(docx(f"<w:p>{CODE}<w:r><w:t>Dear Ann,</w:t></w:r></w:p>")).text == "Dear Ann,"


def test_a_value_that_its_format_hides_is_read():
    cells = "<table:table-cell><text:p>Rate</text:p></table:table-cell>"
    cells += '<table:table-cell office:value="55"><text:p/></table:table-cell>'
    sheet = f"<table:table><table:table-row>{cells}</table:table-row></table:table>"
    assert "| Rate | 55 |" in document(opendocument("spreadsheet", sheet)).text


def test_hidden_rtf_text_is_named():
    found = document(rb"{\rtf1 Shown{\v secret} text.\par}", "a.rtf")
    assert (found.text, found.unread) == ("Shown text.", ("1 hidden passage",))


def test_signs_of_an_old_tex_font_are_not_digits():
    line = (
        "BT /R 11 Tf 72 700 Td (Let m) Tj /B 7 Tf 4 Ts (0) Tj /R 11 Tf 0 Ts ( be 10 if n ) Tj"
        " /B 11 Tf (6) Tj /R 11 Tf (= ) Tj /B 11 Tf (1) Tj ET"
    )
    # The name keeps its length, so that the file's offsets hold.
    pdf = build_pdf([[line]]).replace(b"Helvetica-Bold", b"ABCDEFG+CMSY10")
    assert document(pdf).text == "Let m′ be 10 if n ≠ ∞"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_rtf_with_unescaped_characters(encoding):
    source = r"{\rtf1\ansi\ansicpg1252 Caf\'e9: 18 µm² for 5 €\par}"
    assert document(source.encode(encoding), "a.rtf").text == "Café: 18 µm² for 5 €"
