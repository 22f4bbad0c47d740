"""Decode bytes to text, even when their encoding is missing or wrongly declared."""

import codecs
import re
import unicodedata
from collections import Counter
from itertools import islice

import charset_normalizer

_SAMPLE_BYTES = 65_536
_HEADER_LENGTH = 64
_BOMS = (  # UTF-32's little-endian mark begins with UTF-16's, so it comes first
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_LINE_END = re.compile("\r\n?|\v|\f|\x85|\u2028|\u2029")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")  # colours, in a saved log
_BINARY = re.compile("[\x00-\x06\x0e-\x19\x1c-\x1f\ufffd]")  # text may hold a bell or an escape
_INVALID_BYTE = re.compile("[\udc80-\udcff]")
_VERY_LOW_BYTES = bytes(range(7))
_HIGH_BYTE = re.compile(rb"[\x80-\xff]")
_HIGH_RUN = re.compile(rb"[\x80-\xff]+")

# Only real character sets: Python also has codecs, such as punycode, that no source may choose.
_CHARSET_NAME = re.compile(r"cp\d|iso(8859|2022)|mac-|koi8|euc_|shift_jis|gb|big5|tis-")
# Text declared in one of these encodings is often in its superset.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949"}
# Servers and editors declare these by default, so they are not evidence.
_DEFAULT_LABELS = ("iso8859-1", "cp1252")

# Each Latin encoding has a penalty, so that a rarer one wins only if it reads clearly better.
_LATIN_PENALTIES = {
    "cp1252": 0,
    "mac_roman": 1,
    "iso8859_15": 1,
    "cp1250": 2,
    "iso8859_2": 2,
    "cp1254": 2,
}
_ALPHABETS = (
    "àâæçéèêëîïôœùûü",  # French
    "äöüßé",  # German
    "áéíñóúü",  # Spanish
    "áàâãçéêíóôõú",  # Portuguese
    "àèéìòù",  # Italian
    "åäæöøé",  # Scandinavian
    "ąćęłńóśźż",  # Polish
    "áčďéěíňóřšťúůýž",  # Czech
    "áéíóöőúüű",  # Hungarian
    "ăâîşţ",  # Romanian
    "çğıİöşü",  # Turkish
)
_COMMON_SYMBOLS = "\xa0\xad«»‘’“”„…–—•·€£¥§©®™°ºª²³µ±×½¼¾¡¿"
_MISSPELT = re.compile(
    r"(?<=[a-z])[À-ÖØ-ÞŒŠŽŸ]"  # a capital inside a word
    r"|(?<=[a-zA-Z])[^\x00-\x7fÀ-ž’‘\xa0\xad–—…·](?=[a-zA-Z])"  # a sign inside a word
    r"|(?<=[À-ž]{2})[À-ž]"  # accents in a row, which is how other scripts look in a Latin set
)


def decode(data: bytes, declared: str | None = None) -> str:
    """The text in NFC, with `\\n` line ends and no other control character but the tab."""
    text = _TERMINAL_CODE.sub("", characters(data, declared))
    text = _CONTROL.sub("", _LINE_END.sub("\n", text))
    return unicodedata.normalize("NFC", text)


def is_text(head: bytes) -> bool:
    """Whether the first few kilobytes of a file are text."""
    wide = _wide_encoding(head)
    text = head.decode(wide or "latin-1", "replace").rstrip("\0")
    if head and not text:
        return head.startswith(tuple(bom for bom, _ in _BOMS))
    # A white bitmap is nearly all one printable byte, so check the header separately.
    if len(_BINARY.findall(text, 0, _HEADER_LENGTH)) > 2:
        return False
    # Allow one bad character, since the sample may end in the middle of one, plus 1 %.
    allowed = (1 if len(text) > 20 else 0) + len(text) // 100
    return len(_BINARY.findall(text)) <= allowed


def characters(data: bytes, declared: str | None) -> str:
    """Decode without cleaning: control characters and line ends are kept."""
    if wide := _wide_encoding(data[:_SAMPLE_BYTES]):
        return data.decode(wide, "replace")
    if data.isascii() and b"\x1b$B" in data:
        return data.decode("iso2022_jp_ext", "replace")
    if (text := _as_utf8(data)) is not None:
        return text
    sample = _sample(data)
    return data.decode(_plausible_declared(declared, sample) or _guess(sample), "replace")


def _wide_encoding(head: bytes) -> str | None:
    for bom, encoding in _BOMS:
        if head.startswith(bom):
            return encoding
    # With no mark, UTF-16 shows as very low bytes on one side of the pairs only.
    sides = head[::2], head[1::2]
    even, odd = (len(side) - len(side.translate(None, _VERY_LOW_BYTES)) for side in sides)
    if max(even, odd) < max(2, len(head) // 8) or min(even, odd) * 4 > max(even, odd):
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def _as_utf8(data: bytes) -> str | None:
    """Decode as UTF-8 if it nearly all is.

    Other encodings are almost never valid UTF-8, so this takes priority over any declaration.
    """
    try:
        return data.decode()
    except UnicodeDecodeError:
        text = data.decode(errors="surrogateescape")
    invalid_bytes = len(data) - len(text.encode(errors="ignore"))
    valid_non_ascii = len(text) - len(text.encode("ascii", "ignore")) - invalid_bytes
    if valid_non_ascii < 2 * invalid_bytes and not data.startswith(codecs.BOM_UTF8):
        return None
    # UTF-8 with a few bytes pasted in from Windows.
    return _INVALID_BYTE.sub(lambda m: bytes([ord(m[0]) & 0xFF]).decode("cp1252", "replace"), text)


def _sample(data: bytes) -> bytes:
    """Whole lines from around the first non-ASCII byte, since ASCII shows no encoding."""
    first = _HIGH_BYTE.search(data)
    start = max(0, first.start() - 200) if first else 0
    sample = data[start : start + _SAMPLE_BYTES]
    return (
        sample if len(sample) < _SAMPLE_BYTES else sample[: sample.rfind(b"\n", 200) + 1] or sample
    )


def _plausible_declared(declared: str | None, sample: bytes) -> str | None:
    """The declared encoding, if it is a real one that decodes nearly all of the sample."""
    try:
        name = codecs.lookup((declared or "").strip("\"' ").lower().removeprefix("x-")).name
    except (LookupError, ValueError):
        return None
    if name in _DEFAULT_LABELS or not _CHARSET_NAME.match(name):
        return None
    name = _SUPERSETS.get(name, name)
    undecodable = sample.decode(name, "replace").count("\ufffd")
    return name if undecodable * 20 <= len(_HIGH_BYTE.findall(sample)) else None


def _guess(sample: bytes) -> str:
    """Choose among Latin encodings by spelling, since charset_normalizer errs on short texts."""
    runs = islice(_HIGH_RUN.finditer(sample), 300)
    accents = b" ".join(sample[max(0, run.start() - 1) : run.end() + 1] for run in runs)[:3_000]
    errors = {name: _spelling_errors(accents.decode(name, "replace")) for name in _LATIN_PENALTIES}
    best = min(_LATIN_PENALTIES, key=lambda name: errors[name] + _LATIN_PENALTIES[name])
    if errors[best] <= max(2, len(_HIGH_BYTE.findall(accents)) // 3):
        return best
    match = charset_normalizer.from_bytes(sample, preemptive_behaviour=False).best()
    return match.encoding if match and not match.encoding.startswith("utf") else "cp1252"


def _spelling_errors(text: str) -> int:
    """Count the characters that do not fit the spelling of the closest language."""
    counts = Counter(c for c in text if not c.isascii() and c not in _COMMON_SYMBOLS)
    foreign = min(
        sum(n for c, n in counts.items() if c not in alphabet and c.lower() not in alphabet)
        for alphabet in _ALPHABETS
    )
    return foreign + 2 * len(_MISSPELT.findall(text))
