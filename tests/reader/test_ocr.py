import io

import pypdfium2
import pytest
from PIL import Image, ImageOps

from retenu.reader.detour import Need
from support.office import document, marked, need, refusal
from support.pdf import PICTURE, Text, build_pdf, column

LINES = [
    "Une abeille qui a trouvé des fleurs danse dans la ruche,",
    "et les autres la suivent de près pour apprendre où aller.",
    "La durée de la danse donne la distance de la récolte.",
]
TEXT = " ".join(LINES)


def picture():
    page = pypdfium2.PdfDocument(build_pdf([column(LINES, size=14)]))[0]
    return page.render(scale=2.5, crop=(0, 560, 100, 0), grayscale=True).to_pil().copy()


def saved(image, kind, pages=1, **options):
    if pages > 1:
        options |= {"save_all": True, "append_images": [image] * (pages - 1)}
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


@pytest.fixture
def tools(tmp_path, monkeypatch):
    """An empty folder, which is the whole PATH."""
    monkeypatch.setenv("PATH", str(tmp_path))
    return tmp_path


def test_text_too_unclear_to_keep_is_reported(tools):
    words = [(1, 90, "Bees"), (1, 90, "dance."), *[(2, 20, "wnrds")] * 6]
    rows = "".join(
        f"5\t1\t{block}\t1\t1\t1\t0\t{block * 50}\t90\t20\t{confidence}\t{word}\n"
        for block, confidence, word in words
    )
    script = f'[ "$1" = --list-langs ] && printf "List\\neng\\n" && exit\nprintf "{rows}"'
    (tools / "tesseract").write_text(f"#!/bin/sh\n{script}\n")
    (tools / "tesseract").chmod(0o755)
    for data in (saved(picture(), "PNG"), saved(picture(), "PDF", resolution=300)):
        found = document(data)
        assert found.text == "Bees dance."
        assert found.unread == ("page 1, where some text was too unclear to recognise",)


@pytest.fixture
def failing_tesseract(tools):
    script = '[ "$1" = --list-langs ] && printf "List\\neng\\n" && exit\necho no memory >&2; exit 3'
    (tools / "tesseract").write_text(f"#!/bin/sh\n{script}\n")
    (tools / "tesseract").chmod(0o755)


@pytest.mark.parametrize("kind", ["PDF", "PNG"])
def test_scan_without_tesseract_names_the_command_that_installs_it(tools, kind):
    failure = refusal(saved(picture(), kind))
    assert failure.code == "missing-tool"
    assert "apt install tesseract-ocr" in failure.message


def test_stamp_over_a_scan_does_not_pass_for_its_text(tools):
    page = [PICTURE, Text("Scanned by the library", y=30)]
    assert refusal(build_pdf([page])).code == "missing-tool"


def test_scanned_pages_left_unread_are_named(tools):
    found = document(build_pdf([column(LINES), [PICTURE], [PICTURE], [], [PICTURE]]))
    assert found.text == TEXT
    assert found.unread[0].startswith("pages 2-3, 5, scanned")


@pytest.mark.parametrize("kind", ["PDF", "TIFF"])
def test_more_than_three_scanned_pages_take_the_slow_route(failing_tesseract, kind):
    assert need(saved(picture(), kind, pages=4)) is Need.TIME
    assert refusal(saved(picture(), kind, pages=3)).code == "crashed"
    assert refusal(saved(picture(), kind, pages=4), may_take_long=True).code == "crashed"


def test_failure_on_one_page_is_shown_in_tesseracts_words(failing_tesseract):
    found = document(build_pdf([column(LINES), [PICTURE]]))
    assert found.unread == ("page 2, Tesseract ended with status 3: no memory",)


def test_half_copied_picture_is_corrupt(failing_tesseract):
    assert refusal(saved(picture(), "PNG")[:2_000]).code == "corrupt"


def test_picture_with_too_many_pixels_is_refused(failing_tesseract):
    assert refusal(saved(Image.new("1", (9_000, 9_000)), "PNG")).code == "too-large"


def test_picture_in_a_format_that_is_not_read_is_not_called_corrupt():
    failure = refusal(b"\0\0\0\x18ftypheic" + bytes(200), "photo.heic")
    assert failure.code == "unsupported"
    assert "JPEG" in failure.message


@pytest.mark.real
@pytest.mark.parametrize(
    "kind", ["PDF", "PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF", "AVIF", "JPEG2000"]
)
def test_scan_is_read(kind):
    found = document(saved(picture(), kind, resolution=180))
    assert (found.text, found.lang) == (TEXT, "fr")


@pytest.mark.real
def test_photograph_is_turned_as_its_camera_says():
    exif = Image.Exif()
    exif[0x0112] = 6
    assert document(saved(picture().rotate(90, expand=True), "JPEG", exif=exif)).text == TEXT


@pytest.mark.real
@pytest.mark.parametrize("angle", [90, 180, 270])
def test_scan_fed_the_wrong_way_is_read(angle):
    assert document(saved(picture().rotate(angle, expand=True), "PNG")).text == TEXT


@pytest.mark.real
def test_black_letters_on_a_transparent_ground_are_read():
    image = Image.new("RGBA", picture().size)
    image.putalpha(ImageOps.invert(picture()))
    assert document(saved(image, "PNG")).text == TEXT


@pytest.mark.real
def test_scanned_page_takes_its_place_among_the_others():
    pdf = pypdfium2.PdfDocument(build_pdf([[Text("Avant.")], [Text("Après.")]]))
    pdf.import_pages(pypdfium2.PdfDocument(saved(picture(), "PDF", resolution=180)), index=1)
    pdf.save(file := io.BytesIO())
    found = document(file.getvalue())
    assert found.text == f"Avant.\n\n{TEXT}\n\nAprès."
    assert marked(found, 3) == [(1, "Ava"), (2, "Une"), (3, "Apr")]


@pytest.mark.real
def test_picture_with_no_text_is_empty():
    assert refusal(saved(Image.linear_gradient("L"), "PNG")).code == "empty"
