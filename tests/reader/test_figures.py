"""Which pictures of a file or a page become figures, where they stand, and what is left of them."""

import io
import zlib
from email.message import EmailMessage

import pytest
from PIL import Image, PngImagePlugin

from retenu.reader import sources
from retenu.reader.figures.encode import encode, open_picture
from retenu.reader.sources.input import Raw
from retenu.reader.sources.pictures import picture as found_at
from retenu.reader.sources.pictures import placed
from retenu.system.errors import Failure
from support import office
from support.pdf import build_pdf, column
from support.pictures import data_address, encoded, filed_card, picture, shown
from support.web import page, paragraphs

RED = (255, 0, 0)
BEFORE, AFTER = paragraphs("figures", 2)[0], "Afterwards the bees fly home."
HTML = f'<p>{BEFORE}</p><img alt="A hive" src="{{}}"><p>{AFTER}</p>'
DRAWING = '<p:pic><p:nvPicPr><p:cNvPr descr="A hive"/></p:nvPicPr><a:blip r:embed="a.png"/></p:pic>'
IMAGE_LINK = office.links(("image", "a.png"))


def mail():
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "a@example.org", "b@example.org", "Bees"
    message.set_content(BEFORE)
    message.add_alternative(HTML.format("cid:hive@example.org"), subtype="html")
    message.get_payload()[1].add_related(picture(), "image", "png", cid="<hive@example.org>")
    return bytes(message)


def mhtml():
    message = EmailMessage()
    message["From"], message["Snapshot-Content-Location"] = "<Saved by Blink>", "https://a.example/"
    message.set_content(HTML.format("a b.png"), subtype="html")
    message.add_related(
        picture(), "image", "png", headers=["Content-Location: https://a.example/a%20b.png"]
    )
    return bytes(message)


FILES = {
    "docx": lambda: office.docx(
        f"{office.paragraph(BEFORE)}<w:p><w:r>{DRAWING}</w:r></w:p>{office.paragraph(AFTER)}",
        {"word/_rels/document.xml.rels": IMAGE_LINK, "word/a.png": picture()},
    ),
    "pptx": lambda: office.pptx(
        {"a": office.shape(BEFORE) + DRAWING, "b": office.shape(AFTER)},
        {"ppt/_rels/a.xml.rels": IMAGE_LINK, "ppt/a.png": picture()},
    ),
    "odt": lambda: office.opendocument(
        "text",
        f'<text:p>{BEFORE}</text:p><text:p><frame><image href="Pictures/a.png"/>'
        f"<desc>A hive</desc></frame></text:p><text:p>{AFTER}</text:p>",
        {"Pictures/a.png": picture()},
    ),
    "epub": lambda: office.epub({"one.xhtml": HTML.format("../a b.png")}, {"a b.png": picture()}),
    "html": lambda: "<!doctype html>" + HTML.format(data_address(picture())),
    "eml": mail,
    "mhtml": mhtml,
}


@pytest.mark.parametrize("kind", FILES)
def test_a_picture_inside_a_file_is_kept_at_its_place(owner, kind):
    content = FILES[kind]()
    owner.add(content, f"bees.{kind}")
    card = filed_card(owner)
    assert shown(card) == [(RED, "A hive", AFTER[:12])]
    assert card.document.unread == ()
    assert card.document.text == office.document(content, f"bees.{kind}").text


def test_a_pdfs_drawing_is_kept_if_it_has_a_caption_and_its_picture_in_any_case(owner):
    prose = ["The keeper counts the bees of each hive in the morning,", "and writes it down."]
    drawing, image = "q 1 0 0 rg 100 450 300 150 re f Q", "q 200 0 0 100 72 550 cm /Picture Do Q"
    pages = [
        [*column(prose), drawing, *column(["Figure 1: Bees by hive"], 200, 430)],
        [*column(prose[::-1]), image, *column([AFTER], y=500), "0 0 1 rg 100 100 300 150 re f"],
    ]
    owner.add(build_pdf(pages), "bees.pdf")
    drawn, embedded = shown(filed_card(owner))
    assert drawn == (RED, "Figure 1: Bees by hive", "Figure 1: Be")
    assert embedded[1:] == ("", AFTER[:12])


def addresses(markup):
    html = page("Bees", extra=f"{markup}<p>{BEFORE}</p>")
    html = html.replace("<body>", '<body><header><a href="/">Home</a><img src="top.png"></header>')
    raw = Raw(io.BytesIO(html.encode()), url="https://a.example/", wants_pictures=True)
    sources.read(raw)
    return [each.origin.removeprefix("https://a.example/") for each in raw.pictures]


@pytest.mark.parametrize(
    "markup",
    [
        '<img src="a.jpg">',
        '<img src="data:image/gif;base64,R0lGOD" data-src="a.jpg" width="1">',
        '<img src="s.jpg" srcset="s.jpg 300w, a.jpg 1400w,huge.jpg 4000w">',
        '<img srcset="s.jpg, a.jpg 2x">',
        '<picture><source srcset="a.jpg 900w"><img src="s.jpg"></picture>',
        '<img data-src=\'{"default": "x"}\' src="a.jpg">',
        '<figure><a href="big.jpg"><img src="a.jpg"></a></figure><img src="a.jpg">',
    ],
)
def test_the_address_of_a_picture_is_found(markup):
    assert addresses(markup) == ["a.jpg"]


@pytest.mark.parametrize(
    "markup",
    [
        '<img src="a.gif" width="1" height="1">',
        '<img src="a.jpg" class="avatar">',
        '<img src="/emoji/a.png">',
        '<img src="a.jpg" style="display:none">',
        '<div class="related"><img src="a.jpg"></div>',
        '<div><a href="/other-story"><img src="a.jpg"></a></div>',
        '<img src="file:///a.png"><img src="zip:a.png"><img src="#">',
    ],
)
def test_what_does_not_illustrate_the_article_is_left(markup):
    assert addresses(markup) == []


def test_a_figure_keeps_its_line_when_the_text_is_normalised():
    read, final = "e\u0301e\u0301\n\nsecond\n\nthird", "éé\n\nsecond\n\nthird"
    found = [found_at(offset, f"zip:{offset}") for offset in (0, 4, 8, len(read))]
    rests = [final[each.offset :][:3] for each in placed(found, read, final)]
    assert rests == ["éé\n", "sec", "thi", ""]


def anew(content):
    return encode(open_picture(io.BytesIO(content)))


def test_only_the_upright_pixels_are_left():
    exif, notes = Image.Exif(), PngImagePlugin.PngInfo()
    exif[0x0112], exif[0x010E] = 6, "SECRET"  # the orientation and the description
    notes.add_text("Comment", "SECRET")
    jpeg = picture(format="JPEG", exif=exif, comment="SECRET", icc_profile=b"SECRET")
    for content in (jpeg, picture(pnginfo=notes, exif=exif)):
        result = anew(content + b"<script>SECRET")
        assert b"SECRET" not in result
        assert Image.open(io.BytesIO(result)).size == (120, 200)


@pytest.mark.parametrize(
    ("mode", "format"),
    [
        ("P", "GIF"),
        ("CMYK", "JPEG"),
        ("I;16", "PNG"),
        ("LA", "PNG"),
        ("RGB", "WEBP"),
        ("1", "TIFF"),
    ],
)
def test_any_kind_of_picture_becomes_rgb_of_a_bounded_size(mode, format):
    result = Image.open(io.BytesIO(anew(encoded(Image.new(mode, (4000, 100)), format))))
    assert (result.mode, result.size) == ("RGB", (2000, 50))


@pytest.mark.parametrize("side", [9_000, 60_000])
def test_a_bomb_is_refused_before_it_is_decoded(side):
    png = picture()
    header = b"IHDR" + side.to_bytes(4) * 2 + png[24:29]
    with pytest.raises(Failure, match="more than 80,000,000 pixels"):
        anew(png[:12] + header + zlib.crc32(header).to_bytes(4) + png[33:])
