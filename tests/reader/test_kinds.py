import io
import unicodedata
import zipfile

import pytest

from retenu.reader.sources import input, read
from retenu.reader.sources.finalise import finish
from retenu.reader.sources.input import Raw
from retenu.reader.sources.office import zip_package
from retenu.spool.card import Document, Mark
from support.office import document, docx, epub, marked, paragraph, refusal, xml, zipped

PROSE = "The bees leave the hive in the morning, and they are back before it is dark. " * 5
JUNK = bytes(range(256)) * 4
COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".ljust(1024, b"\0")


@pytest.mark.parametrize("name", ["", "a.txt", "a.pdf", "a.docx"])
@pytest.mark.parametrize(
    ("data", "suffix"),
    [
        (docx(paragraph(PROSE)), ".docx"),
        (epub({"a.xhtml": PROSE}), ".epub"),
        (f"<!-- saved --><!DOCTYPE html><p>{PROSE}</p>".encode(), ".html"),
        (f"<html><p>{PROSE}</p>".encode("utf-16"), ".html"),
        (rf"{{\rtf1 {PROSE}}}".encode(), ".rtf"),
        (f"From: a@example.org\nMIME-Version: 1.0\n\n{PROSE}".encode(), ".eml"),
        (f"WEBVTT\n\n00:01.000 --> 00:02.000\n{PROSE}".encode(), ".vtt"),
        (f"1\n00:00:01,000 --> 00:00:02,000\n{PROSE}".encode(), ".srt"),
        (PROSE.encode(), ".txt"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_content_decides_the_kind_whatever_the_name(data, suffix, name):
    found, kept_as = read(Raw(io.BytesIO(data), name))
    assert (kept_as, found.text.strip(), found.lang) == (suffix, PROSE.strip(), "en")


@pytest.mark.parametrize(
    "text",
    [
        "Every PDF begins with %PDF-1.4, and so on.",
        "From: Anne\nTo: Paul\nSubject: bees\n\nA memo, typed by hand.",
        "BMW and ID3 are names.",
        "OggS is a signature.",
        '<p align="center">Bees</p>\n\n# Bees\n\nThey **dance**.',
    ],
)
def test_text_that_resembles_another_kind_stays_text(text):
    assert read(Raw(io.BytesIO(text.encode())))[1] == ".txt"


@pytest.mark.parametrize(
    ("data", "name", "code", "words"),
    [
        (b"", "a.pdf", "empty", "empty"),
        (b" \r\n", "a.txt", "empty", "empty"),
        (docx(paragraph(" ")), "a.docx", "empty", "no text"),
        (JUNK, "a.bin", "unsupported", "kind of file"),
        (JUNK, "a.docx", "corrupt", ".docx"),
        (b"Not Found", "a.pdf", "corrupt", ".pdf"),
        (docx(paragraph(PROSE))[:200], "a.docx", "corrupt", "not a zip file"),
        (docx("<w:p>"), "a.docx", "corrupt", "tag mismatch"),
        (zipped({"a.txt": PROSE}), "a.zip", "unsupported", "zip archive"),
        (b"<?xml version='1.0'?><rss><p>a</p></rss>", "feed", "unsupported", "XML"),
        (COMPOUND_FILE, "a.doc", "unsupported", "old binary Office"),
        (COMPOUND_FILE + "EncryptedPackage".encode("utf-16-le"), "a.xlsx", "encrypted", "password"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_its_cause(data, name, code, words):
    failure = refusal(data, name)
    assert failure.code == code
    assert words in failure.message


def test_missing_title_comes_from_a_heading_then_the_name_then_the_link():
    heading = paragraph("Bees", '<w:outlineLvl w:val="0"/>')
    assert document(docx(heading + paragraph(PROSE)), "a.docx").title == "Bees"
    assert document(docx(paragraph(PROSE)), "Hive v1.2.docx").title == "Hive v1.2"
    assert document(PROSE, url="https://example.org/mon%20%C3%A9t%C3%A9.txt?a=1").title == "mon été"


def test_marks_stay_before_the_same_words_when_the_text_is_cleaned():
    first = unicodedata.normalize("NFD", "été\0\r\n")
    marks = (Mark(offset=0, unit="page", value=1), Mark(offset=len(first), unit="page", value=2))
    rough = Document.model_construct(kind="document", text=f"{first}hi\ud800ver", marks=marks)
    found = finish(rough, Raw(io.BytesIO()))
    assert found.text == "été\nhiver"
    assert marked(found, 3) == [(1, "été"), (2, "hiv")]


def test_too_much_text_is_refused(monkeypatch):
    monkeypatch.setattr(input, "MAX_TEXT", 100)
    assert refusal(PROSE).code == refusal(docx(paragraph(PROSE))).code == "too-large"


@pytest.mark.parametrize("limit", ["MAX_GROWTH", "MAX_READ", "MAX_PARTS"])
def test_archive_past_a_limit_is_refused_before_it_is_unpacked(monkeypatch, limit):
    data = docx(paragraph(PROSE * 10))
    monkeypatch.setattr(zip_package, limit, 1)
    monkeypatch.setattr(zipfile.ZipFile, "open", None)
    assert refusal(data).code == "too-large"


def test_archive_that_understates_its_size_is_corrupt():
    data = bytearray(zipped({"word/document.xml": xml("w:document", paragraph(PROSE * 100))}))
    size = data.rindex(b"PK\1\2") + 24
    data[size : size + 4] = (100).to_bytes(4, "little")
    assert refusal(bytes(data)).code == "corrupt"


def test_xml_entities_are_never_expanded(tmp_path):
    (private := tmp_path / "private").write_text("honey")
    for entity in ('"honey"', f'SYSTEM "{private.as_uri()}"'):
        part = f"<!DOCTYPE d [<!ENTITY e {entity}>]>" + xml("w:document", paragraph("a &e;"))
        for name in ("word/document.xml", "xl/workbook.xml"):
            assert "entities" in refusal(zipped({name: part})).message
