import codecs
import random
import struct

import pytest

from retenu.reader.sources.charset import decode, is_text

FRENCH = "L’été dernier, le maçon a réparé la fenêtre du grenier à côté du château."
RUSSIAN = "Пчёлы возвращаются в улей вечером и рассказывают танцем, где растут цветы. " * 3
JAPANESE = "ミツバチは夕方に巣へ戻り、花の場所をダンスで仲間に伝えます。" * 3


@pytest.mark.parametrize(
    "encoding",
    ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "mac_roman"],
)
@pytest.mark.parametrize("declared", [None, "ISO-8859-1", "utf-8", "utf-16", "nonsense"])
def test_french_is_read_whatever_is_declared(encoding, declared):
    assert is_text(FRENCH.encode(encoding))
    assert decode(FRENCH.encode(encoding), declared) == FRENCH


@pytest.mark.parametrize(
    "text",
    ["é", "Café", "où ?", "Noël à 5 €", "« Déjà ! »", "cœur", "ÉTÉ", "créée", "Søren, élève"],
)
def test_short_windows_text_is_not_taken_for_something_rarer(text):
    assert decode(text.encode("cp1252")) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (RUSSIAN, "cp1251"),
        (RUSSIAN, "koi8_r"),
        (RUSSIAN, "utf-16-le"),
        (JAPANESE, "shift_jis"),
        (JAPANESE, "euc_jp"),
        (JAPANESE, "iso2022_jp"),
        ("蜜蜂在傍晚回到蜂巢，用舞蹈告诉同伴花在什么地方，这是一个重要的发现。" * 3, "gbk"),
        ("Pszczoły wracają do ula, gdy słońce zachodzi, i tańczą.", "cp1250"),
        ("Včely se večer vracejí do úlu a tančí, aby řekly, kde něco květe.", "cp1250"),
        ("Die Bienen fliegen über die große Wiese zurück.", "mac_roman"),
    ],
)
def test_other_encodings_are_recognised(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_declaration_settles_a_text_too_short_to_guess():
    assert decode("да".encode("cp1251"), "windows-1251") == "да"


@pytest.mark.parametrize("declared", ["unicode_escape", "punycode", "zlib", "utf-7", "a\0b"])
def test_declaration_cannot_choose_a_codec_that_is_no_character_set(declared):
    assert decode(b"caf\xe9 \\x41 +AGE-", declared) == "café \\x41 +AGE-"


def test_one_windows_byte_does_not_spoil_utf8():
    assert decode(FRENCH.encode() + b" Voil\xe0.") == FRENCH + " Voilà."


def test_terminal_colours_leave_nothing_behind():
    assert decode(b"\x1b[1;32mpassed\x1b[0m [1m]") == "passed [1m]"


def test_line_ends_controls_and_accents_are_normalised():
    assert decode("a\r\nb\rc\u2028d\fe\u0301\x00\x1b\x9b\tf".encode()) == "a\nb\nc\nd\né\tf"


@pytest.mark.parametrize(
    "head",
    [
        random.Random(1).randbytes(4096),
        codecs.BOM_UTF16_LE + random.Random(2).randbytes(4096),
        bytes(4096),
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1",
        b"II*\0\x08\0\0\0" + b"\xff" * 4096,
        struct.pack("<500H", *[n % 30 for n in range(500)]),
    ],
    ids=["random", "random after a mark", "zeros", "image", "white image", "small numbers"],
)
def test_binary_is_not_text(head):
    assert not is_text(head)


@pytest.mark.parametrize("head", [b"", b"\x1b[1mbold\x1b[0m\f", JAPANESE.encode()[:-1]])
def test_unusual_text_is_still_text(head):
    assert is_text(head)
