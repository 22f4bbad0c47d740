"""Cut RTF into braces, control words and decoded text."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}\r\n]+)", re.S
)
_SYMBOL_CHARSET = 2
_FONT_CODE_PAGES = {
    _SYMBOL_CHARSET: 28591,
    77: 10000,
    128: 932,
    129: 949,
    134: 936,
    136: 950,
    161: 1253,
    162: 1254,
    163: 1258,
    177: 1255,
    178: 1256,
    186: 1257,
    204: 1251,
    222: 874,
    238: 1250,
}
_FILE_CODE_PAGES = {"mac": 10000, "pc": 437, "pca": 850}
_CODECS = {10000: "mac_roman", 28591: "latin-1"}

# A brace or a control word with its argument, or else "text" and the text itself.
Token = tuple[str, int, str]


@dataclass
class _Encoding:
    font: int = 0
    # Each Unicode character is followed by a substitute for old readers, of this many bytes.
    substitute_size: int = 1


def tokens(data: bytes) -> Iterator[Token]:
    encodings, undecoded = [_Encoding()], bytearray()  # one character may take several bytes
    code_page, fonts = 1252, dict[int, int]()
    position = bytes_to_skip = default_font = 0
    # Scripts put UTF-8 into RTF as it is, whatever code page the file declares.
    is_utf8 = not data.isascii() and data.decode(errors="ignore").encode() == data
    while token := _TOKEN.search(data, position):
        position, encoding = token.end(), encodings[-1]
        name, argument, code, symbol, brace, text = token.groups()
        if is_utf8 and text and not text.isascii():
            if undecoded:
                yield _decode(undecoded, fonts.get(encoding.font, code_page))
            characters = text.decode(errors="ignore")
            yield "text", 0, characters[bytes_to_skip:]
            bytes_to_skip = max(0, bytes_to_skip - len(characters))
            continue
        if code or text or symbol in (b"\\", b"{", b"}"):
            run = bytes([int(code, 16)]) if code else text or symbol
            undecoded += run[bytes_to_skip:]
            bytes_to_skip = max(0, bytes_to_skip - len(run))
            continue
        if undecoded:
            yield _decode(undecoded, fonts.get(encoding.font, code_page))
        word, value = (name or symbol or brace).decode("latin-1"), int(argument or 1)
        bytes_to_skip = 0
        match word:
            case "{":
                encodings.append(replace(encoding))
            case "}" if len(encodings) > 1:
                encodings.pop()
            case "bin":
                position += max(0, int(argument or 0))
            case "u":
                bytes_to_skip = encoding.substitute_size
            case "uc":
                encoding.substitute_size = max(0, value)
            case "f":
                encoding.font = value
            case "deff":
                default_font = encoding.font = value
            case "plain":
                encoding.font = default_font
            case "fcharset" if value in _FONT_CODE_PAGES:
                fonts[encoding.font] = _FONT_CODE_PAGES[value]
            case "ansicpg" | "mac" | "pc" | "pca":
                code_page = _FILE_CODE_PAGES.get(word, value)
        yield ("text", 0, chr(value % 0x10000)) if word == "u" else (word, value, "")
    if undecoded:
        yield _decode(undecoded, fonts.get(encodings[-1].font, code_page))


def join_surrogates(text: str) -> str:
    """An emoji is stored as two halves."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _decode(undecoded: bytearray, code_page: int) -> Token:
    """Also empties `undecoded`."""
    try:
        codec = codecs.lookup(_CODECS.get(code_page, f"cp{code_page}")).name
    except LookupError:
        codec = "cp1252"
    text = undecoded.decode(codec, "replace")
    undecoded.clear()
    return "text", 0, text
