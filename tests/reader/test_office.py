import io
from datetime import date, datetime

from openpyxl import Workbook

from support.office import (
    document,
    docx,
    epub,
    links,
    marked,
    opendocument,
    paragraph,
    pptx,
    refusal,
    shape,
    xml,
)


def test_docx_keeps_headings_lists_and_tables():
    item = '<w:numPr><w:ilvl w:val="{}"/><w:numId w:val="7"/></w:numPr>'
    rows = (("Hive", "kg"), ("A|B", "12"))
    table = "".join(
        f"<w:tr>{''.join(f'<w:tc>{paragraph(cell)}</w:tc>' for cell in row)}</w:tr>" for row in rows
    )
    data = docx(
        paragraph("Récolte", '<w:pStyle w:val="Titre2"/>')
        + paragraph("Smoke", item.format(0))
        + paragraph("gently", item.format(1))
        + paragraph("Open", item.format(0))
        + f"<w:tbl>{table}</w:tbl>"
        + paragraph("# of frames"),
        styles='<w:style w:styleId="Titre2"><w:name w:val="heading 2"/></w:style>',
        numbering='<w:abstractNum w:abstractNumId="1"><w:lvl w:ilvl="0"><w:numFmt w:val="decimal"/>'
        '</w:lvl></w:abstractNum><w:num w:numId="7"><w:abstractNumId w:val="1"/></w:num>',
    )
    assert document(data).text == (
        "## Récolte\n\n1. Smoke\n    - gently\n2. Open\n\n"
        "| Hive | kg |\n| --- | --- |\n| A\\|B | 12 |\n\n\\# of frames"
    )


def test_docx_keeps_its_notes_and_names_a_missing_one():
    found = document(
        docx(
            '<w:p><w:r><w:t>Bees</w:t><w:footnoteReference w:id="5"/><w:endnoteReference w:id="5"/>'
            '<w:footnoteReference w:id="6"/></w:r></w:p>',
            footnotes=f'<w:footnote w:id="5">{paragraph("Apis.")}</w:footnote>',
            endnotes=f'<w:endnote w:id="5">{paragraph("See Frisch.")}</w:endnote>',
            comments=f'<w:comment w:author="Anne">{paragraph("Sure?")}</w:comment>',
        )
    )
    assert found.text == (
        "Bees[^1][^2][^3]\n\n[^1]: Apis.\n\n[^2]: See Frisch.\n\nComment (Anne): Sure?"
    )
    assert found.unread == ("note 3, which is missing from the file",)


def test_docx_reads_as_its_author_sees_it():
    box = f"<w:txbxContent>{paragraph('In a box')}</w:txbxContent>"
    body = (
        "<w:sdt><w:sdtContent><w:p><w:del><w:r><w:t>Wasps</w:t></w:r></w:del>"
        "<w:ins><w:r><w:t>Bees</w:t></w:r></w:ins><w:r><w:instrText>PAGE</w:instrText></w:r>"
        "<w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r><w:r><w:tab/></w:r>"
        "<m:f><m:num><m:t>1</m:t></m:num><m:den><m:t>2</m:t></m:den></m:f>"
        f"<w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
        "</mc:AlternateContent></w:r></w:p></w:sdtContent></w:sdt><w:altChunk/>"
    )
    found = document(docx(body))
    assert found.text == "Bees $\\frac{1}{2}$\n\nIn a box"
    assert found.unread == ("1 tracked deletion", "1 hidden passage", "1 embedded document")


def test_pptx_gives_slides_in_the_order_shown_with_their_speaker_notes():
    found = document(
        pptx(
            {
                "z": shape("They dance.") + shape("Bees", "title") + shape("1", "sldNum"),
                "m": "<p:pic/>",
                "a": f"<p:grpSp>{shape('Thank you.')}</p:grpSp>",
                "b": "<p:sp>",
            },
            {
                "ppt/_rels/z.xml.rels": links(("notesSlide", "notes.xml")),
                "ppt/notes.xml": xml("p:notes", shape("Mime it.") + shape("1", "sldNum")),
            },
        )
    )
    assert found.text == "## Bees\n\nThey dance.\n\nSpeaker notes: Mime it.\n\nThank you."
    assert marked(found, 7) == [(1, "## Bees"), (3, "Thank y")]
    assert found.unread == ("slide 2, which is only a picture", "slide 4, which is damaged")


def test_chart_gives_its_figures():
    point = '<c:{0}><c:ref><c:pt idx="0"><c:v>{1}</c:v></c:pt></c:ref></c:{0}>'.format
    series = f"<c:ser>{point('tx', 'kg')}{point('cat', 'May')}{point('val', 12)}</c:ser>"
    data = pptx(
        {"a": '<p:graphicFrame><c:chart r:id="c.xml"/></p:graphicFrame>'},
        {"ppt/_rels/a.xml.rels": links(("chart", "c.xml")), "ppt/c.xml": xml("c:chart", series)},
    )
    assert document(data).text == "|  | kg |\n| --- | --- |\n| May | 12 |"


def test_xlsx_shows_values_as_a_person_reads_them_and_names_what_it_leaves():
    book = Workbook()
    sheet = book.active
    sheet.title = "Harvest"
    sheet["B2"] = "Year 2020"
    sheet.append([None, "Day", "Share", "kg"])
    sheet.append([None, datetime(2020, 2, 3), 0.07, 0.1 + 0.2, "=D4*2"])
    sheet["C4"].number_format = "0%"
    book.create_sheet("Draft").sheet_state = "hidden"
    book.save(file := io.BytesIO())
    found = document(file.getvalue(), "honey.xlsx")
    assert found.text == (
        "## Harvest\n\nYear 2020\n\n"
        "| Day | Share | kg |\n| --- | --- | --- |\n| 2020-02-03 | 7% | 0.3 |"
    )
    assert (found.title, found.author) == ("honey", None)
    assert found.unread == ("1 uncomputed formula", "the hidden sheet Draft")


def test_odt_keeps_headings_lists_and_notes_but_not_deletions():
    body = (
        "<text:tracked-changes><text:p>Wasps</text:p></text:tracked-changes>"
        '<text:h text:outline-level="2">Bees</text:h><text:p>They<text:s/><text:span>dance'
        "</text:span><text:note><text:note-citation>i</text:note-citation><text:note-body>"
        "<text:p>In the dark.</text:p></text:note-body></text:note>.</text:p>"
        "<text:list><text:list-item><text:p>Round</text:p></text:list-item></text:list>"
    )
    about = xml("office:meta", "<dc:title>The Hive</dc:title><dc:creator>Anne</dc:creator>")
    found = document(opendocument("text", body, {"meta.xml": about}))
    assert found.text == "## Bees\n\nThey dance[^1].\n\n- Round\n\n[^1]: In the dark."
    assert (found.title, found.author) == ("The Hive", "Anne")


def test_ods_repeats_cells_but_not_the_blank_rest_of_the_sheet():
    row = '<table:table-row table:number-rows-repeated="{}">{}</table:table-row>'.format
    cell = '<table:table-cell table:number-columns-repeated="{}">{}</table:table-cell>'.format
    rows = row(2, cell(2, "<text:p>7</text:p>") + cell(16000, "")) + row(10**6, cell(16000, ""))
    data = opendocument("spreadsheet", f'<table:table table:name="May">{rows}</table:table>')
    assert document(data).text == "## May\n\n| 7 | 7 |\n| --- | --- |\n| 7 | 7 |"


def test_odp_marks_its_slides():
    slide = "<draw:page><draw:frame><text:p>{}</text:p></draw:frame></draw:page>".format
    found = document(opendocument("presentation", slide("One") + slide("Two")))
    assert marked(found, 3) == [(1, "One"), (2, "Two")]


def test_odt_with_a_password_is_encrypted():
    manifest = {"META-INF/manifest.xml": "<manifest><encryption-data/></manifest>"}
    assert refusal(opendocument("text", "", manifest)).code == "encrypted"


def test_epub_follows_its_spine_and_names_what_it_lacks():
    found = document(
        epub(
            {
                "z 1.xhtml": "<h1>Spring</h1><p><a id='a'/>L&eacute;a waits.</p>",
                "plate.xhtml": "<img src='a.png'/>",
                "lost.xhtml": None,
                "a.xhtml": "<svg><text>The</text><text>end.</text></svg>",
            }
        )
    )
    assert found.text == "# Spring\n\nLéa waits.\n\nThe end."
    assert (found.title, found.author, found.published) == (
        "The Hive",
        "Anne Roy",
        date(2020, 2, 3),
    )
    assert found.unread == ("lost.xhtml, which is missing from the file", "1 picture-only page")


def test_epub_is_encrypted_only_if_its_chapters_are():
    def book(locked):
        listing = f'<encryption><CipherReference URI="{locked}"/></encryption>'
        return epub({"a.xhtml": "Bees."}, {"META-INF/encryption.xml": listing})

    assert document(book("OPS/font.otf")).text == "Bees."
    assert refusal(book("OPS/a.xhtml")).code == "encrypted"


def test_rtf_decodes_code_pages_fonts_and_unicode():
    data = (
        r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}{\f1\fcharset204 Arial;}{\f2\fcharset128 M;}}"
        r"{\*\generator Word;}"
        r"caf\'e9 {\f1\'ec\'b8\'e4} {\f2\'96I} \u339\'3fuf \u-10179?\u-9187? \{a\}}"
    )
    assert document(data).text == "café мёд 蜂 œuf 🐝 {a}"


def test_rtf_keeps_its_structure_and_drops_what_is_not_text():
    found = document(
        r"{\rtf1{\info{\title The Hive}{\author Anne}}{\header Page}\outlinelevel0 Bees\par"
        r"\pard They {\v never }dance{\footnote\pard In the dark.}{\pict\bin2 }}}.\par"
        r"{\listtext\'b7\tab}{\field{\*\fldinst HYPERLINK x}{\fldrslt Round}}\par"
        r"\intbl Hive\cell kg\cell\row A\cell 12\cell\row\pard End}"
    )
    assert found.text == (
        "# Bees\n\nThey dance[^1].\n\n- Round\n\n| Hive | kg |\n| --- | --- |\n| A | 12 |\n\n"
        "End\n\n[^1]: In the dark."
    )
    assert (found.title, found.author, found.unread) == (
        "The Hive",
        "Anne",
        ("1 hidden passage", "1 picture"),
    )


def test_rtf_that_stops_short_says_so():
    assert document(r"{\rtf1 Bees da").unread == ("the end of the file, which is cut off",)
