"""Figures keep their meaning in office files, and what is left out is named."""

import pytest

from support.office import (
    document,
    docx,
    links,
    opendocument,
    paragraph,
    pptx,
    run,
    xlsx,
    xml,
)

ADDRESS = "https://example.org/a"
RAISED = '<w:vertAlign w:val="superscript"/>'
PROSE = " ".join(f"word{n}" for n in range(60))


def slide(*paragraphs, more=None):
    body = "".join(f"<a:p>{each}</a:p>" for each in paragraphs)
    return pptx({"a": f"<p:sp><p:txBody>{body}</p:txBody></p:sp>"}, more)


def odf_styles(styles):
    return {"styles.xml": xml("office:document-styles", f"<office:styles>{styles}</office:styles>")}


def marked_docx():
    field = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
    return docx(
        f"""<w:p>{run("10")}{run("-", RAISED)}{run("6", '<w:rStyle w:val="Child"/>')}{run(" H")}
        {run("2", '<w:vertAlign w:val="subscript"/>')}{run("O ")}{run("4", "<w:strike/>")}
        {run("0", "<w:dstrike/>")}{run(" 5 ", '<w:strike w:val="0"/>')}
        <w:r><w:sym w:font="Symbol" w:char="F06D"/><w:t>g e</w:t><w:noBreakHyphen/><w:t>ma</w:t>
        <w:softHyphen/><w:t>il </w:t></w:r>{field("begin")}
        <w:r><w:instrText> HYPERLINK "{ADDRESS}" </w:instrText></w:r>
        {field("separate")}{run("here")}{field("end")}{run(".")}</w:p>""",
        styles=f'<w:style w:styleId="Parent"><w:rPr>{RAISED}</w:rPr></w:style>'
        '<w:style w:styleId="Child"><w:basedOn w:val="Parent"/></w:style>',
    )


def marked_odt():
    style = (
        '<style:style style:family="text" style:name="{}"><style:text-properties style:{}="{}"/>'
        "</style:style>"
    ).format
    span = '<text:span text:style-name="{}">{}</text:span>'.format
    return opendocument(
        "text",
        f"<text:p>10{span('up', '-')}{span('up', 6)} H{span('down', 2)}O {span('out', 40)} 5 "
        f"{span('greek', 'm')}g e\u2011ma\xadil "
        f'<text:a xlink:href="{ADDRESS}">here</text:a>.</text:p>',
        odf_styles(
            style("up", "text-position", "33% 58%")
            + style("down", "text-position", "sub 58%")
            + style("out", "text-line-through-style", "solid")
            + style("greek", "font-name", "Symbol")
        ),
    )


def marked_pptx():
    def piece(text, settings="", inner=""):
        return f"<a:r><a:rPr {settings}>{inner}</a:rPr><a:t>{text}</a:t></a:r>"

    pieces = [
        *(piece("10"), piece("-6", 'baseline="30000"'), piece(" H", 'baseline="0"')),
        *(piece("2", 'baseline="-25000"'), piece("O "), piece("40", 'strike="sngStrike"')),
        piece(" 5 \uf06dg e\u2011ma\xadil ", inner='<a:sym typeface="Symbol"/>'),
        *(piece("here", inner=f'<a:hlinkClick r:id="{ADDRESS}"/>'), piece(".")),
    ]
    return slide("".join(pieces), more={"ppt/_rels/a.xml.rels": links(("hyperlink", ADDRESS))})


def marked_rtf():
    return (
        r"{\rtf1{\fonttbl{\f0 Arial;}{\f1\fcharset2{\*\panose 05}Symbol;}}10{\super -}{\up6 6}"
        r" H\sub 2\nosupersub O \strike 40\strike0  5 {\f1 m}g e\_ma\-il "
        r'{\field{\*\fldinst{HYPERLINK "' + ADDRESS + r'"}}{\fldrslt{\plain here}}}.}'
    )


@pytest.mark.parametrize("make", [marked_docx, marked_odt, marked_pptx, marked_rtf])
def test_every_format_writes_the_same_marks(make):
    found = document(make())
    assert found.text == f"10⁻⁶ H₂O ~~40~~ 5 μg e-mail [here]({ADDRESS})."
    assert found.unread == ()


def test_xlsx_keeps_rich_text_formats_links_and_comments():
    area = '<si><r><t>m</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>2</t></r></si>'
    found = document(
        xlsx(
            '<sheetData><row><c t="s"><v>0</v></c><c r="D1" t="inlineStr"><is><t>Shop</t></is></c>'
            '</row><row><c s="1"><v>40</v></c><c s="2"><v>43864</v></c></row></sheetData>'
            f'<hyperlinks><hyperlink ref="D1" r:id="{ADDRESS}"/></hyperlinks>',
            {
                "xl/_rels/sheet.xml.rels": links(("hyperlink", ADDRESS), ("comments", "c.xml")),
                "xl/c.xml": xml("comments", '<comment ref="A2"><text><t>Old</t></text></comment>'),
            },
            sharedStrings=area,
            styles='<numFmts><numFmt numFmtId="164" formatCode="[$£-809]0.00"/></numFmts>'
            "<fonts><font/><font><strike/></font></fonts>"
            '<cellXfs><xf/><xf numFmtId="164" fontId="1"/><xf numFmtId="14"/></cellXfs>',
        )
    )
    assert found.text == (
        f"## May\n\n| m² |  | [Shop]({ADDRESS}) |\n| --- | --- | --- |\n"
        "| ~~£40.00~~ | 2020-02-03 |  |\n\nComment (A2): Old"
    )


def test_docx_numbers_its_clauses_as_word_does():
    def level(depth, numerals, text, more=""):
        return (
            f'<w:lvl w:ilvl="{depth}"><w:numFmt w:val="{numerals}"/><w:lvlText w:val="{text}"/>'
            f"{more}</w:lvl>"
        )

    def clause(depth, list_id=1):
        return paragraph(
            "x", f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>'
        )

    article = paragraph("Rent", '<w:pStyle w:val="Heading1"/>')
    listing = '<w:num w:numId="{}"><w:abstractNumId w:val="0"/>{}</w:num>'.format
    restart = '<w:lvlOverride w:ilvl="2"><w:startOverride w:val="26"/></w:lvlOverride>'
    data = docx(
        "".join([article, clause(1), clause(2), clause(1, 2), clause(2), article, clause(1)])
        + clause(2, 3) * 2
        + f"<w:tbl><w:tr><w:tc>{clause(1)}</w:tc></w:tr></w:tbl>",
        styles='<w:style w:styleId="Heading1"><w:name w:val="heading 1"/>'
        '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>',
        numbering='<w:abstractNum w:abstractNumId="0">'
        + level(0, "upperRoman", "Article %1", '<w:start w:val="4"/><w:pStyle w:val="Heading1"/>')
        + level(1, "decimal", "%1.%2", "<w:isLgl/>")
        + level(2, "lowerLetter", "(%3)")
        + f"</w:abstractNum>{listing(1, '')}{listing(2, '')}{listing(3, restart)}",
    )
    assert document(data).text == (
        "# Article IV Rent\n\n- 4.1 x\n    - (a) x\n- 4.2 x\n    - (a) x\n\n"
        "# Article V Rent\n\n- 5.1 x\n    - (z) x\n    - (aa) x\n\n5.2 x"
    )


def test_odt_numbers_its_headings_and_continues_its_lists():
    level = (
        '<text:{} text:level="{}" style:num-format="{}" text:display-levels="2" '
        'style:num-suffix="."/>'
    ).format
    styles = (
        f"<text:outline-style>{level('outline-level-style', 1, 'I')}</text:outline-style>"
        f'<text:list-style style:name="L">{level("list-level-style-number", 1, "1")}'
        f"{level('list-level-style-number', 2, 'a')}</text:list-style>"
    )
    item = "<text:list-item><text:p>x</text:p>{}</text:list-item>".format
    listing = '<text:list text:style-name="L" text:continue-numbering="{}">{}</text:list>'.format
    heading = "<text:h>Rent</text:h>"
    body = heading + listing("false", item(f"<text:list>{item('') * 2}</text:list>")) + heading
    body += listing("true", item("")) + listing("false", item(""))
    assert document(opendocument("text", body, odf_styles(styles))).text == (
        "# I. Rent\n\n1. x\n    - 1.a. x\n    - 1.b. x\n\n# II. Rent\n\n2. x\n1. x"
    )


def test_pptx_and_rtf_keep_their_numbers():
    item = (
        '<a:pPr><a:buAutoNum type="romanLcParenBoth" startAt="3"/></a:pPr><a:r><a:t>x</a:t></a:r>'
    )
    assert document(slide(item, item)).text == "- (iii) x\n- (iv) x"
    rtf = r"{\rtf1{\listtext 2.\tab}x\par{\listtext 2.1\tab}\ilvl1 y\par{\listtext o\tab}z}"
    assert document(rtf).text == "2. x\n    - 2.1 y\n    - z"


def test_equations_come_out_once_as_tex():
    text = "<m:r><m:t>{}</m:t></m:r>".format
    square = (
        f"<m:sSup><m:e><m:d><m:e>{text('a+b')}</m:e></m:d></m:e><m:sup>{text(2)}</m:sup></m:sSup>"
    )
    total = (
        f'<m:nary><m:naryPr><m:chr m:val="∑"/></m:naryPr><m:sub>{text("i")}</m:sub><m:sup/>'
        f"<m:e><m:rad><m:deg/><m:e>{text('x')}</m:e></m:rad></m:e></m:nary>"
    )
    body = f"<w:p><m:oMath>{square}</m:oMath><m:oMathPara><m:oMath>{total}</m:oMath></m:oMathPara>"
    assert document(docx(f"{body}</w:p>")).text == "$(a+b)^{2}$\n\n$$\\sum_{i} \\sqrt{x}$$"

    rtf = (
        r"{\rtf1 Half {\mmath{\*\moMath{\mf{\mfPr{\mctrlPr\f1}}{\mnum{\f1{\mr\mscr0 1}}}"
        r"{\mden{\mr 2}}}}{\mmathPict{\pict 00}}}.}"
    )
    frame = '<draw:frame><draw:object xlink:href="./Object 1"/><draw:image/></draw:frame>'
    formula = {"Object 1/content.xml": "<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>"}
    for data in (rtf, opendocument("text", f"<text:p>Half {frame}.</text:p>", formula)):
        found = document(data)
        assert (found.text, found.unread) == ("Half $\\frac{1}{2}$.", ())


def test_merged_cells_keep_their_columns():
    def cell(text, span=1):
        return f'<w:tc><w:tcPr><w:gridSpan w:val="{span}"/></w:tcPr>{paragraph(text)}</w:tc>'

    word = docx(
        f"<w:tbl><w:tr>{cell('a')}{cell('b')}{cell('c')}</w:tr><w:tr>{cell('d', 2)}{cell(1)}</w:tr>"
        f'<w:tr><w:trPr><w:gridBefore w:val="1"/></w:trPr>{cell(2)}</w:tr></w:tbl>'
    )
    rtf = (
        r"{\rtf1\trowd\cellx100\cellx200\cellx300\intbl a\cell b\cell c\cell\row"
        r"\trowd\cellx200\cellx300 d\cell 1\cell\row\trowd\cellx100\cellx300\cell 2\cell\row}"
    )
    table = "| a | b | c |\n| --- | --- | --- |\n| d |  | 1 |\n|  | 2 |  |"
    assert document(word).text == document(rtf).text == table


def test_rtf_reads_past_a_stray_brace_and_sets_its_text_boxes_apart():
    found = document(
        r"{\rtf1 One}\par Two{\shp{\*\shpinst{\sp{\sn a}}{\shptxt Box\par}}}{\deleted 9}\par}" "\0"
    )
    assert (found.text, found.unread) == ("One\n\nTwo\n\nBox", ("1 tracked deletion",))


@pytest.mark.parametrize(("rows", "unread"), [(365, ()), (10_002, ("2 more repeated rows",))])
def test_ods_repeats_a_row_in_full_or_says_so(rows, unread):
    cell = '<table:table-cell table:number-columns-repeated="{}">{}</table:table-cell>'.format
    row = '<table:table-row table:number-rows-repeated="{}">{}</table:table-row>'.format
    body = row(1, cell(365, "<text:p>h</text:p>")) if rows == 365 else ""
    body += row(rows, cell(364, "") + cell(2, "<text:p>7</text:p>"))
    found = document(opendocument("spreadsheet", f"<table:table>{body}</table:table>"))
    assert (found.text.count("| 7 | 7 |"), found.unread) == (min(rows, 10_000), unread)
    assert found.text.count("h") == (365 if rows == 365 else 0)


def test_ods_names_a_hidden_sheet():
    sheet = (
        '<table:table table:name="{0}" table:style-name="{0}"><table:table-row><table:table-cell>'
        "<text:p>{1}</text:p></table:table-cell></table:table-row></table:table>"
    ).format
    hidden = odf_styles(
        '<style:style style:family="table" style:name="Draft">'
        '<style:table-properties table:display="false"/></style:style>'
    )
    found = document(opendocument("spreadsheet", sheet("May", 7) + sheet("Draft", PROSE), hidden))
    assert (found.text, found.unread) == ("## May\n\n7", ("the hidden sheet Draft",))


@pytest.mark.parametrize(
    "data",
    [
        docx(paragraph("Bees") + run(PROSE)),
        pptx({"a": f"<p:sp><a:p><a:r><a:t>Bees</a:t></a:r></a:p></p:sp><a:t>{PROSE}</a:t>"}),
        opendocument("text", f"<text:p>Bees</text:p><text:span>{PROSE}</text:span>"),
        xlsx('<row><c t="str"><v>Bees</v></c></row>', sharedStrings=f"<si><t>{PROSE}</t></si>"),
        rf"{{\rtf1 Bees{{\*\unknown {PROSE}}}}}",
    ],
    ids=["docx", "pptx", "odt", "xlsx", "rtf"],
)
def test_text_in_an_unexpected_place_is_reported(data):
    (line,) = document(data).unread
    assert line.endswith("words, which were not extracted")


def test_many_exponents_are_not_taken_for_missing_words():
    text = (run(" x") + run("n", RAISED) + run(" 10") + run("6", RAISED)) * 50
    assert document(docx(f"<w:p>{text}</w:p>")).unread == ()


@pytest.mark.parametrize("name", ["User", "Microsoft Office User", "Windows User", "Owner"])
def test_a_placeholder_author_and_a_creation_date_are_absent(name):
    about = xml("core", f"<dc:creator>{name}</dc:creator><created>2020-02-03</created>")
    for data in (
        docx(paragraph("Bees"), {"docProps/core.xml": about}),
        rf"{{\rtf1{{\info{{\author {name}}}}}Bees}}",
    ):
        found = document(data)
        assert (found.author, found.published) == (None, None)
